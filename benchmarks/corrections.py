"""What corrections do for other sentences, whether they hold, and what they cost.

python -m benchmarks.corrections test
python -m benchmarks.corrections development own_share=0.7

The bundled table learns every annotation of half of MASC's documents, and is scored on the other
half and on SemEval-2007. The test leaves out the tenth of MASC that serves for development.
"""

import random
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


def accuracy(scorer: Scorer, words: Sequence[Annotated]) -> float:
    found = chosen(scorer, words, [word.candidates for word in words])
    return fmean(100 * (best in word.gold) for best, word in zip(found, words, strict=True))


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
    table, text = pipeline.scorer_for_text(), masc(pipeline, development)
    words = annotated(pipeline, text)
    halved = set(list(dict.fromkeys(word.document for word in words))[::2])
    learned = [word for word in words if word.document in halved]
    sets = {
        "the other half": [word for word in words if word.document not in halved],
        "SemEval-2007": annotated(pipeline, standard_set(pipeline, "semeval2007")),
    }
    print(f"Accuracy after {len(learned):,} corrections", *sets, sep="\t")
    print("none", *(f"{accuracy(table, own):.1f}" for own in sets.values()), sep="\t")
    for name, teaching in tried.items():
        scorer = Taught(table, pipeline.inventory, teaching=teaching)
        for word in learned:
            scorer.add_use(word.gold[0], scorer.queries(states_of([word]))[0])
        print(
            name, *(f"{accuracy(scorer, own):.1f}" for own in sets.values()), sep="\t", flush=True
        )
    if not development:
        held, cost = hold_and_cost(plain(text))
        print(f"Of {CORRECTIONS} corrections, {held:.1f} % hold. Each costs {cost:.1f} taggings.")


if __name__ == "__main__":
    main()
