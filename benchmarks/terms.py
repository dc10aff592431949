"""WordNet's senses, hidden one at a time and given back as terms.

python -m benchmarks.terms test
python -m benchmarks.terms development term_prior=1

The test set is ALL, and the development set a tenth of MASC. No hidden sense is among those on
which the bundled table's map from definitions was fitted.
"""

import random
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace
from statistics import fmean
from typing import NamedTuple

from benchmarks.annotated import (
    Annotated,
    annotated,
    best_senses,
    masc,
    rankings,
    standard_set,
    states_of,
    teaching_options,
)
from lmms_pl import SenseModel, load
from lmms_pl.disambiguate.corrections import UseStage, UseWeights
from lmms_pl.disambiguate.definitions import LARGE_SAMPLE, sample_of
from lmms_pl.lexicon.inventory import Entry, Inventory

MOST_USES = 15  # of each kind, for each hidden sense; or `be` would decide
EXAMPLES = (0, 1, 3)


class Hidden(NamedTuple):
    sense: int
    uses: list[Annotated]  # shuffled
    other_uses: list[Annotated]  # of its word's other senses


def hidden_senses(words: Sequence[Annotated], inventory: Inventory) -> list[Hidden]:
    fitted, by_word = set(sample_of(inventory, LARGE_SAMPLE).tolist()), defaultdict(list)
    for word in random.Random(0).sample(words, len(words)):
        by_word[tuple(word.candidates)].append(word)
    return [
        Hidden(sense, uses, [word for word in of_word if sense not in word.gold][:MOST_USES])
        for senses, of_word in by_word.items()
        for sense in senses
        if len(senses) > 1 and sense not in fitted
        if (uses := [word for word in of_word if word.gold == [sense]][:MOST_USES])
    ]


def as_term(sense: int, inventory: Inventory, with_parent: bool) -> Entry:
    """Return a term with a sense's lemma and definition, but not its synonyms or part of speech."""
    synset = int(inventory.synset_of[sense])
    parents = [inventory.synset_names[parent] for parent in inventory.parents(synset)]
    word, gloss = inventory.lemmas[sense], inventory.gloss(synset)
    return Entry(str(sense), [word], gloss, parents * with_parent)


def percent_won(model: SenseModel, uses: Sequence[tuple[Annotated, int, int]]) -> float:
    """Return the percentage of uses that get the term, given `(use, hidden sense, term)`."""
    candidates = [[*(s for s in use.candidates if s != sense), term] for use, sense, term in uses]
    found = best_senses(rankings(model, [use for use, _, _ in uses], candidates))
    return fmean(100 * (best == term) for best, (_, _, term) in zip(found, uses, strict=True))


def with_examples(
    model: SenseModel, cases: dict[int, Hidden], examples: int, weights: UseWeights
) -> SenseModel:
    """Return a model that has learned the first uses of each term as its examples."""
    stage = UseStage(weights)
    for term, case in cases.items() if examples else ():
        queries = model.table.space.queries(states_of(case.uses[:examples]))
        stage.queries[model.inventory.label(term)].extend(queries)
    return model.with_stage(stage)


def shares(model: SenseModel, cases: dict[int, Hidden], skipped: int) -> list[float]:
    """Return the percentages that terms win of their senses' uses, and of other senses' uses.

    Args:
        cases: the hidden sense of each term.
        skipped: how many of a sense's first uses to leave out, since they may be examples.
    """
    uses = [(use, case.sense, term) for term, case in cases.items() for use in case.uses[skipped:]]
    others = [(use, case.sense, term) for term, case in cases.items() for use in case.other_uses]
    return [percent_won(model, uses), percent_won(model, others)]


def main() -> None:
    development, tried = teaching_options(__doc__)
    bundled = load()
    text = masc(bundled, development=True) if development else standard_set(bundled, "ALL")
    wordnet = bundled.inventory
    hidden = hidden_senses(annotated(bundled, text), wordnet)
    cases = dict(enumerate(hidden, start=len(wordnet.keys)))
    frequent = {term: case for term, case in cases.items() if len(case.uses) > max(EXAMPLES)}

    print("constants", "given", "terms", "% of own uses", "% of the others'", sep="\t")
    for name, constants in tried.items():
        base = replace(bundled)  # a copy has its own embedder
        vars(base.embedder).update(constants.embedder)
        for with_parent in (False, True):
            model = base.extended([as_term(case.sense, wordnet, with_parent) for case in hidden])
            rows = [("a definition" + " and a parent" * with_parent, cases, 0, 0)]
            if not with_parent:
                rows += [(f"{n} examples", frequent, n, max(EXAMPLES)) for n in EXAMPLES]
            for given, terms, examples, skipped in rows:
                taught = with_examples(model, terms, examples, constants.use_weights)
                cells = (f"{share:.1f}" for share in shares(taught, terms, skipped))
                print(name, given, len(terms), *cells, sep="\t", flush=True)


if __name__ == "__main__":
    main()
