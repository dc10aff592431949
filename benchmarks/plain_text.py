"""How many annotated words get their span and sense, when only the sentences are given.

python -m benchmarks.plain_text bert-base-uncased ALL --table bundled
python -m benchmarks.plain_text bert-base-uncased development other_pos=2 expression=1

A sentence is its words with spaces between. With penalties, it scores each of them changed in turn.
"""

import argparse
from collections import Counter
from itertools import accumulate
from typing import NamedTuple

from benchmarks.annotated import standard_set
from lmms_pl.building.pipeline import Pipeline, Request
from lmms_pl.corpora.chunks import Chunks
from lmms_pl.encoding.model import Model
from lmms_pl.languages.language import Penalties
from lmms_pl.senses.smoothed import Smoothed
from lmms_pl.senses.taught import Taught
from lmms_pl.tagging.annotator import Annotator
from lmms_pl.tagging.finding import Finder


class Plain(NamedTuple):
    text: str
    gold: dict[tuple[int, int], tuple[str, ...]]  # the keys of each span of characters


def plain(chunks: Chunks) -> list[Plain]:
    found = []
    for sentence in (s for chunk in range(len(chunks)) for s in chunks.sentences(chunk)):
        starts = [0, *accumulate(len(word) + 1 for word in sentence.words)]
        gold = {(starts[t.start], starts[t.end] - 1): t.keys for t in sentence.targets}
        found.append(Plain(" ".join(sentence.words), gold))
    return found


def plain_set(pipeline: Pipeline, name: str) -> list[Plain]:
    return plain(standard_set(pipeline, name))


def scores(annotator: Annotator, sentences: list[Plain]) -> dict[str, float]:
    """In percent of the annotated words."""
    counts = Counter[str]()
    for (_, gold), words in zip(sentences, annotator.tag(s.text for s in sentences), strict=True):
        for word in words:
            if keys := gold.get((word.start, word.end)):
                counts["span"] += 1
                counts["among candidates"] += any(c.key in keys for c in (word, *word.others))
                counts["span and sense"] += word.key in keys
    total = sum(len(sentence.gold) for sentence in sentences)
    return {name: 100 * count / total for name, count in counts.items()}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("model", help="a name, a Hugging Face id, or a folder")
    parser.add_argument("data", choices=["ALL", "development"])
    parser.add_argument("penalties", nargs="*", help="NAME=VALUE, from languages/language.py")
    parser.add_argument("--table", help="a stored table, to score on ALL in place of a new one")
    options = parser.parse_args()

    pipeline = Pipeline(Model(options.model), method=Smoothed(), table=options.table)
    annotator, inventory = Annotator(pipeline), pipeline.inventory
    name = "ALL" if options.data == "ALL" else "semeval2007"
    sets = {name: plain_set(pipeline, name)}
    if options.data == "development":
        sets["held-out SemCor"] = plain(pipeline.validation.test(pipeline.scanner))
        unseeing = pipeline.fit(Request(calibrated=True, for_validation=True))
        annotator.scorer = Taught(unseeing, inventory)

    for setting in ["", *options.penalties]:
        changed = {setting.split("=")[0]: float(setting.split("=")[1])} if setting else {}
        annotator.finder = Finder(inventory, annotator.language, penalties=Penalties(**changed))
        for name, sentences in sets.items():
            cells = (f"{what} {score:.1f}" for what, score in scores(annotator, sentences).items())
            print(setting or "defaults", name, *cells, sep="\t", flush=True)


if __name__ == "__main__":
    main()
