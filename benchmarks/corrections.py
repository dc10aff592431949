"""What corrections do for other sentences, whether they hold, and what they cost.

python -m benchmarks.corrections test
python -m benchmarks.corrections development sense_share=0.5

The bundled table learns every annotation of half of MASC's documents. The test scores it on the
other half and on SemEval-2007, and development on a tenth of MASC that is in neither half, and on
held-out SemCor. Then single errors are corrected one at a time.
"""

import os
import random
from collections import defaultdict
from collections.abc import Sequence
from statistics import fmean, median
from tempfile import TemporaryDirectory
from time import perf_counter
from unittest.mock import patch

from benchmarks.annotated import (
    Annotated,
    annotated,
    best_senses,
    masc,
    rankings,
    scanner_of,
    standard_set,
    states_of,
    teaching_options,
)
from benchmarks.plain_text import Plain, plain
from lmms_pl import SenseModel, SenseTagger, load
from lmms_pl.corpora.all_words import SemCor
from lmms_pl.disambiguate.corrections import UseStage, UseWeights

CORRECTIONS = 300
MOST_USES = 40  # of a word, around a single correction
SIMILAR = 0.7  # a cosine between two uses


def answers(model: SenseModel, words: Sequence[Annotated]) -> list[int | None]:
    return best_senses(rankings(model, words, [word.candidates for word in words]))


def accuracy(model: SenseModel, words: Sequence[Annotated]) -> float:
    pairs = zip(answers(model, words), words, strict=True)
    return fmean(100 * (best in word.gold) for best, word in pairs)


def correction_of(word: Annotated, model: SenseModel) -> int:
    """Return the word's gold sense; of several, the likeliest, which a user would confirm."""
    if len(word.gold) == 1:
        return word.gold[0]
    return rankings(model, [word], [word.gold])[0].senses[0]


def after_one(model: SenseModel, weights: UseWeights, words: Sequence[Annotated]) -> list[float]:
    """Correct one error of each word, and return three percentages of its other uses.

    They are the similar errors that are mended, all errors in the corrected sense that are mended,
    and the right uses of other senses that are spoiled.
    """
    by_word = defaultdict(list)
    for word, best in zip(words, answers(model, words), strict=True):
        by_word[tuple(word.candidates)].append((word, best in word.gold))
    similar, all_errors, spoiled = [], [], []
    for uses in by_word.values():
        if len(uses := uses[:MOST_USES]) < 2 or all(right for _, right in uses):
            continue
        place = [right for _, right in uses].index(False)
        sense, of_word = correction_of(uses[place][0], model), [word for word, _ in uses]
        queries, stage = model.table.space.queries(states_of(of_word)), UseStage(weights)
        stage.queries[model.inventory.label(sense)].append(query := queries[place])
        found = answers(model.with_stage(stage), of_word)
        for other, ((word, right), best) in enumerate(zip(uses, found, strict=True)):
            if other != place and sense in word.gold and not right:
                all_errors.append(best == sense)
                similar += [best == sense] if queries[other] @ query >= SIMILAR else []
            elif right and sense not in word.gold:
                spoiled.append(best == sense)
    return [100 * fmean(outcomes) for outcomes in (similar, all_errors, spoiled)]


def hold_and_cost(sentences: list[Plain]) -> tuple[float, float]:
    """Correct wrong words with `learn`. Return the percentage that hold, and the median cost.

    The cost of a correction is its time divided by that of tagging its sentence.
    """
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
    development, tried = teaching_options(__doc__)
    model = load()
    text = masc(model, development=False)
    words = annotated(model, text)
    halved = set(list(dict.fromkeys(word.document for word in words))[::2])
    learned = [word for word in words if word.document in halved]
    labels = [model.inventory.label(correction_of(word, model)) for word in learned]
    queries = [model.table.space.queries(states_of([word]))[0] for word in learned]
    if development:
        held_out = scanner_of(model).training(SemCor()).held_out
        texts = {"a tenth of MASC": masc(model, development=True), "held-out SemCor": held_out}
        sets = {name: annotated(model, chunks) for name, chunks in texts.items()}
    else:
        sets = {"the other half": [word for word in words if word.document not in halved]}
        sets["SemEval-2007"] = annotated(model, standard_set(model, "semeval2007"))

    singles = "one mends % of similar errors", "of all in its sense", "and spoils % of other uses"
    print(f"Accuracy after {len(learned):,} corrections", *sets, *singles, sep="\t")
    print("none", *(f"{accuracy(model, scored):.1f}" for scored in sets.values()), sep="\t")
    for name, constants in tried.items():
        changed = after_one(model, constants.use_weights, next(iter(sets.values())))
        stage = UseStage(constants.use_weights)
        for label, query in zip(labels, queries, strict=True):
            stage.queries[label].append(query)
        corrected = model.with_stage(stage)
        figures = [*(accuracy(corrected, scored) for scored in sets.values()), *changed]
        print(name, *(f"{figure:.1f}" for figure in figures), sep="\t", flush=True)
    if not development:
        # The cache keeps the vectors of corrections, so a second run would find them nearly free.
        with TemporaryDirectory() as empty, patch.dict(os.environ, LMMS_CACHE=empty):
            held, cost = hold_and_cost(plain(text))
        print(f"Of {CORRECTIONS} corrections, {held:.1f} % hold. Each costs {cost:.1f} taggings.")


if __name__ == "__main__":
    main()
