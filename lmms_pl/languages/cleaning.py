"""Text as people have it, made into the kind that taggers and models were trained on."""

import re
import unicodedata
from collections.abc import Iterator
from itertools import groupby
from typing import NamedTuple

from lmms_pl.inventory.keys import normal_word

_PARAGRAPH = re.compile(r"\S.*?(?=\n\s*\n|\Z)", re.DOTALL)
# spaCy needs memory in proportion to a text, so a long one is cut: after a stop, if there is one.
_PASSAGE = re.compile(r".{1,20000}(?:\Z|[.!?]\s)|.{1,20000}\s|.{1,20000}", re.DOTALL)
_RUN = re.compile(r"[<>|]|[^\s<>|\x00-\x1f\u200b\ud800-\udfff]+")

_LONGEST_RUN = 200  # a longer one is data, on which spaCy's tokenizer can take minutes
_SHOUTED_RUNS = 3  # fewer in capitals are acronyms


class Passage(NamedTuple):
    """Clean text, and where each of its characters starts and ends in the original."""

    text: str
    starts: list[int]
    ends: list[int]


def passages(text: str) -> Iterator[Passage]:
    r"""
    >>> (passage,) = passages("A\tcafe\u0301\U0001f642")
    >>> passage.text[:7], passage.starts[5], passage.ends[5]
    ('A café ', 5, 7)
    """
    for paragraph in _PARAGRAPH.finditer(text):
        for part in _PASSAGE.finditer(text, *paragraph.span()):
            runs = [run for run in _RUN.finditer(text, *part.span()) if len(run[0]) <= _LONGEST_RUN]
            if (passage := _joined(runs)).text:
                yield passage


def _joined(runs: list[re.Match[str]]) -> Passage:
    characters: list[str] = []
    starts: list[int] = []
    ends: list[int] = []
    for upper, group in groupby(runs, key=lambda run: run[0].isupper()):
        neighbours = list(group)
        shouted = upper and len(neighbours) >= min(_SHOUTED_RUNS, len(runs))
        for run in neighbours:
            for start, end, spelled in (*_letters(run), (run.end(), run.end(), " ")):
                for character in spelled.lower() if shouted else spelled:
                    if character != " " or characters[-1:] not in ([], [" "]):
                        characters.append(character)
                        starts.append(start)
                        ends.append(end)
    return Passage("".join(characters).rstrip(), starts, ends)


def _letters(run: re.Match[str]) -> Iterator[tuple[int, int, str]]:
    """Each character with its accents. An emoji stands apart from the word that it touches."""
    text = run[0]
    bases = [i for i, c in enumerate(text) if not (i and unicodedata.category(c).startswith("M"))]
    for start, end in zip(bases, [*bases[1:], len(text)], strict=True):
        spelled = normal_word(text[start:end])
        apart = not text[start].isascii() and unicodedata.category(text[start]) in _PICTURES
        yield run.start() + start, run.start() + end, f" {spelled} " if apart else spelled


_PICTURES = ("So", "Sk", "Cn", "Co")  # with those too new for this Python, and private ones
