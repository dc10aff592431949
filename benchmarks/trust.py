"""How far plain-text senses can be trusted: by confidence, by supersense, and once wrapped.

python -m benchmarks.trust

It gives the bundled table the sentences of ALL, and judges the words that get an annotated span.
"""

import textwrap
from collections.abc import Iterator
from pathlib import Path
from statistics import fmean
from tempfile import TemporaryDirectory

from benchmarks.annotated import standard_set
from benchmarks.plain_text import Plain, plain
from lmms_pl import SenseTagger, Word
from lmms_pl.lexicon.keys import supersense_of
from lmms_pl.text.documents.collection import Documents

_LEAST_CONFIDENCES = (0, 0.5, 0.7, 0.9)
_SENTENCES_IN_A_PARAGRAPH, _COLUMNS = 5, 72


def judged(tagger: SenseTagger, sentences: list[Plain]) -> Iterator[tuple[Word, tuple[str, ...]]]:
    """Yield each word that has an annotated span, with its gold keys."""
    for (_, gold), words in zip(sentences, tagger.tag_many(s.text for s in sentences), strict=True):
        yield from ((w, gold[w.start, w.end]) for w in words if (w.start, w.end) in gold)


def senses_in(tagger: SenseTagger, paragraphs: list[str]) -> set[tuple[int, str]]:
    """Tag a file of paragraphs. Return each sense key with its offset, not counting whitespace."""
    with TemporaryDirectory() as folder:
        (file := Path(folder, "text.txt")).write_text("\n\n".join(paragraphs), encoding="utf-8")
        texts = [document.text for document in Documents(file)]
    found, before = set[tuple[int, str]](), 0
    for text, words in zip(texts, tagger.tag_many(texts), strict=True):
        found |= {(before + len("".join(text[: word.start].split())), word.key) for word in words}
        before += len("".join(text.split()))
    return found


def main() -> None:
    tagger = SenseTagger()
    sentences = plain(standard_set(tagger.model, "ALL"))
    words = list(judged(tagger, sentences))
    outcomes = {
        "senses": [(word.confidence, word.key in keys) for word, keys in words],
        "supersenses": [
            (word.supersense_confidence, word.supersense in map(supersense_of, keys))
            for word, keys in words
        ],
    }
    print(f"Of {len(words):,} words", "least confidence", "% that remain", "% right", sep="\t")
    for name, pairs in outcomes.items():
        for least in _LEAST_CONFIDENCES:
            kept = [100 * right for confidence, right in pairs if confidence >= least]
            remaining = 100 * len(kept) / len(pairs)
            print(name, least, f"{remaining:.1f}", f"{fmean(kept):.1f}", sep="\t")

    step = _SENTENCES_IN_A_PARAGRAPH
    paragraphs = [
        " ".join(s.text for s in sentences[n : n + step]) for n in range(0, len(sentences), step)
    ]
    flat = senses_in(tagger, paragraphs)
    wrapped = senses_in(tagger, [textwrap.fill(text, _COLUMNS) for text in paragraphs])
    same = 100 * len(flat & wrapped) / len(flat)
    print(f"Wrapped at {_COLUMNS} columns, {same:.1f} % of {len(flat):,} senses stay the same.")


if __name__ == "__main__":
    main()
