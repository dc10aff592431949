"""WordNet's senses, hidden one at a time and given back as terms.

python -m benchmarks.terms test
python -m benchmarks.terms development term_prior=1

The test set is ALL, and the development set a tenth of MASC. No hidden sense is among those on
which the bundled table's map from definitions was fitted.
"""

import random
from collections import defaultdict
from collections.abc import Sequence
from statistics import fmean
from typing import NamedTuple

from benchmarks.annotated import (
    Annotated,
    annotated,
    bundled,
    chosen,
    masc,
    options,
    standard_set,
    states_of,
)
from lmms_pl.inventory.inventory import Inventory
from lmms_pl.inventory.own import OwnSynset
from lmms_pl.inventory.terms import Term, with_terms
from lmms_pl.senses.definitions import LARGE_SAMPLE, sample_of
from lmms_pl.senses.taught import Taught
from lmms_pl.storage.records import Record
from lmms_pl.tagging.defining import Definer

MOST_USES = 15  # of each kind, for each hidden sense; or `be` would decide
EXAMPLES = (0, 1, 3)


class Hidden(NamedTuple):
    sense: int
    own: list[Annotated]  # its uses, shuffled
    others: list[Annotated]  # those of its word's other senses


def hidden_senses(words: Sequence[Annotated], inventory: Inventory) -> list[Hidden]:
    fitted, by_word = set(sample_of(inventory, LARGE_SAMPLE).tolist()), defaultdict(list)
    for word in random.Random(0).sample(words, len(words)):
        by_word[tuple(word.candidates)].append(word)
    return [
        Hidden(sense, own, [word for word in uses if sense not in word.gold][:MOST_USES])
        for senses, uses in by_word.items()
        for sense in senses
        if len(senses) > 1 and sense not in fitted
        if (own := [word for word in uses if word.gold == [sense]][:MOST_USES])
    ]


def as_term(sense: int, inventory: Inventory, with_parent: bool) -> Term:
    """Its word and its definition, without its synonyms or its part of speech."""
    synset = int(inventory.synset_of[sense])
    parents = [inventory.synset_names[parent] for parent in inventory.parents(synset)]
    word, gloss = inventory.lemmas[sense], inventory.gloss(synset)
    return Term(OwnSynset(str(sense), [word], gloss, parents * with_parent), [], Record("", 0, {}))


def won(scorer: Taught, uses: Sequence[tuple[Annotated, int, int]]) -> float:
    """The percentage of uses that go to their term. Each has a hidden sense, and that term."""
    candidates = [[*(s for s in use.candidates if s != sense), term] for use, sense, term in uses]
    found = chosen(scorer, [use for use, _, _ in uses], candidates)
    return fmean(100 * (best == term) for best, (_, _, term) in zip(found, uses, strict=True))


def shares(scorer: Taught, cases: dict[int, Hidden], examples: int, skipped: int) -> list[float]:
    """Of their own uses after the first `skipped`, and of the others'. `cases` are by term."""
    for term, case in cases.items() if examples else ():
        for query in scorer.queries(states_of(case.own[:examples])):
            scorer.add_use(term, query)
    own = [(use, case.sense, term) for term, case in cases.items() for use in case.own[skipped:]]
    others = [(use, case.sense, term) for term, case in cases.items() for use in case.others]
    return [won(scorer, own), won(scorer, others)]


def main() -> None:
    development, tried = options(__doc__)
    pipeline = bundled()
    text = masc(pipeline, development=True) if development else standard_set(pipeline, "ALL")
    base, table = pipeline.inventory, pipeline.scorer_for_text()
    definer = Definer(table, pipeline.encoder)
    hidden = hidden_senses(annotated(pipeline, text), base)
    senses = range(len(base.keys), len(base.keys) + len(hidden))
    cases = dict(zip(senses, hidden, strict=True))
    frequent = {term: case for term, case in cases.items() if len(case.own) > max(EXAMPLES)}

    print("constants", "given", "terms", "% of own uses", "% of the others'", sep="\t")
    for name, teaching in tried.items():
        for with_parent in (False, True):
            inventory = with_terms(base, [as_term(h.sense, base, with_parent) for h in hidden])
            terms = definer.table(inventory, senses, teaching)
            rows = [("a definition" + " and a parent" * with_parent, cases, 0, 0)]
            if not with_parent:
                rows += [(f"{n} examples", frequent, n, max(EXAMPLES)) for n in EXAMPLES]
            for given, own, examples, skipped in rows:
                found = shares(Taught(table, inventory, terms, teaching), own, examples, skipped)
                print(name, given, len(own), *(f"{x:.1f}" for x in found), sep="\t", flush=True)


if __name__ == "__main__":
    main()
