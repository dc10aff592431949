"""What corrections do for other sentences, whether they hold, and what they cost.

python -m benchmarks.corrections test
python -m benchmarks.corrections development own_share=0.5

The bundled table learns every annotation of half of MASC's documents. The test scores it on the
other half and on SemEval-2007, and development on a tenth of MASC that is in neither half, and on
held-out SemCor. Then single errors are corrected one at a time.
"""

import random
from collections import defaultdict
from collections.abc import Sequence
from statistics import fmean, median
from time import perf_counter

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
from benchmarks.plain_text import Plain, plain
from lmms_pl import SenseTagger
from lmms_pl.senses.scorer import Scorer
from lmms_pl.senses.taught import Taught

CORRECTIONS = 300
MOST_USES = 40  # of a word, around a single correction
SIMILAR = 0.7  # a cosine between two uses


def accuracy(scorer: Scorer, words: Sequence[Annotated]) -> float:
    found = chosen(scorer, words, [word.candidates for word in words])
    return fmean(100 * (best in word.gold) for best, word in zip(found, words, strict=True))


def correction_of(word: Annotated, table: Scorer) -> int:
    """Of several gold senses it is the table's likeliest, as a user would confirm that one."""
    if len(word.gold) == 1:
        return word.gold[0]
    return word.gold[int(table.scores(states_of([word]), [word.gold]).argmax())]


def after_one(scorer: Taught, words: Sequence[Annotated]) -> list[float]:
    """The percentages of other uses that one correction changes: of similar errors that it
    mends, of all errors in its sense, and of the right uses of other senses that it spoils."""
    by_word, table = defaultdict(list), scorer.base
    for word, best in zip(words, chosen(table, words, [w.candidates for w in words]), strict=True):
        by_word[tuple(word.candidates)].append((word, best in word.gold))
    similar, all_errors, spoiled = [], [], []
    for senses, uses in by_word.items():
        if len(uses := uses[:MOST_USES]) < 2 or all(right for _, right in uses):
            continue
        place = [right for _, right in uses].index(False)
        sense, states = correction_of(uses[place][0], table), states_of([w for w, _ in uses])
        queries = scorer.queries(states)
        scorer.add_use(sense, query := queries[place])
        found = scorer.disambiguate(states, [senses] * len(uses))
        scorer.remove_use(sense, query)
        for other, ((word, right), best) in enumerate(zip(uses, found, strict=True)):
            if other != place and sense in word.gold and not right:
                all_errors.append(best == sense)
                similar += [best == sense] if queries[other] @ query >= SIMILAR else []
            elif right and sense not in word.gold:
                spoiled.append(best == sense)
    return [100 * fmean(outcomes) for outcomes in (similar, all_errors, spoiled)]


def hold_and_cost(sentences: list[Plain]) -> tuple[float, float]:
    """Correct wrong words through the API. The cost is in taggings of the same sentence."""
    tagger, made, costs = SenseTagger(), [], []
    for text, gold in random.Random(0).sample(sentences, len(sentences)):
        start = perf_counter()
        words = tagger.tag(text)
        tagging = perf_counter() - start
        for word in words:
            if right := [
                o.key for o in word.others if o.key in gold.get((word.start, word.end), ())
            ]:
                start = perf_counter()
                tagger.learn(text, (word.start, word.end), right[0])
                costs.append((perf_counter() - start) / tagging)
                made.append((text, (word.start, word.end, right[0])))
        if len(made) >= CORRECTIONS:
            break
    again = zip(made, tagger.tag_many(text for text, _ in made), strict=True)
    held = (wanted in [(w.start, w.end, w.key) for w in words] for (_, wanted), words in again)
    return 100 * fmean(held), median(costs)


def main() -> None:
    development, tried = options(__doc__)
    pipeline = bundled()
    table, text = pipeline.scorer_for_text(), masc(pipeline, development=False)
    words = annotated(pipeline, text)
    halved = set(list(dict.fromkeys(word.document for word in words))[::2])
    learned = [word for word in words if word.document in halved]
    uses = [(correction_of(word, table), word) for word in learned]
    if development:
        held_out = pipeline.scanner.training(pipeline.corpus).held_out
        texts = {"a tenth of MASC": masc(pipeline, development=True), "held-out SemCor": held_out}
        sets = {name: annotated(pipeline, own) for name, own in texts.items()}
    else:
        sets = {"the other half": [word for word in words if word.document not in halved]}
        sets["SemEval-2007"] = annotated(pipeline, standard_set(pipeline, "semeval2007"))

    singles = "one mends % of similar errors", "of all in its sense", "and spoils % of other uses"
    print(f"Accuracy after {len(learned):,} corrections", *sets, *singles, sep="\t")
    print("none", *(f"{accuracy(table, own):.1f}" for own in sets.values()), sep="\t")
    for name, teaching in tried.items():
        scorer = Taught(table, pipeline.inventory, teaching=teaching)
        changed = after_one(scorer, next(iter(sets.values())))
        for sense, word in uses:
            scorer.add_use(sense, scorer.queries(states_of([word]))[0])
        figures = [*(accuracy(scorer, own) for own in sets.values()), *changed]
        print(name, *(f"{figure:.1f}" for figure in figures), sep="\t", flush=True)
    if not development:
        held, cost = hold_and_cost(plain(text))
        print(f"Of {CORRECTIONS} corrections, {held:.1f} % hold. Each costs {cost:.1f} taggings.")


if __name__ == "__main__":
    main()
