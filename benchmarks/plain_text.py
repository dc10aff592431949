"""How many annotated words get their span and sense, when only the sentences are given.

python -m benchmarks.plain_text bert-base-uncased ALL --table bundled
python -m benchmarks.plain_text bert-base-uncased development other_pos=2 expression=1

A sentence is its words with spaces between. With penalties, it scores each of them changed in turn.
"""

import argparse
from collections import Counter
from dataclasses import replace
from itertools import accumulate
from typing import NamedTuple

from benchmarks.annotated import scanner_of, standard_set
from lmms_pl import SenseTagger, TableSpec, build
from lmms_pl.builder.spec import BUILD
from lmms_pl.corpora.chunks import Chunks
from lmms_pl.text.languages.language import Penalties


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


def scores(tagger: SenseTagger, sentences: list[Plain]) -> dict[str, float]:
    """Return the percentages of annotated words that get their span, candidates and sense."""
    counts = Counter[str]()
    for (_, gold), words in zip(sentences, tagger.tag_many(s.text for s in sentences), strict=True):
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

    development, table = options.data == "development", options.table or BUILD
    spec = TableSpec(table=table, model=options.model, for_text=True, for_validation=development)
    tagger = SenseTagger(model := build(spec))
    name = "semeval2007" if development else "ALL"
    sets = {name: plain(standard_set(model, name))}
    if development:
        sets["held-out SemCor"] = plain(spec.validation.test(scanner_of(model)))

    for setting in ["", *options.penalties]:
        changed = {setting.split("=")[0]: float(setting.split("=")[1])} if setting else {}
        finder = replace(tagger.finder, penalties=Penalties(**changed))
        tagger.text_tagger = replace(tagger.text_tagger, finder=finder)
        for name, sentences in sets.items():
            cells = (f"{what} {score:.1f}" for what, score in scores(tagger, sentences).items())
            print(setting or "defaults", name, *cells, sep="\t", flush=True)


if __name__ == "__main__":
    main()
