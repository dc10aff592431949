"""Corrected words, which keep their senses whenever their sentences are met again."""

from bisect import bisect_left, bisect_right
from collections import defaultdict
from collections.abc import Iterator, Sequence
from itertools import accumulate
from typing import NamedTuple

from lmms_pl.storage.cache import digest
from lmms_pl.text.languages.language import Token


class Correction(NamedTuple):
    """A row of a file of corrections, which is also a row of a corpus."""

    text: str
    target: str
    start: int
    sense: str

    @property
    def id(self) -> str:
        return digest(self)


class Place(NamedTuple):
    """A span of a sentence, identified regardless of spacing, capitals and tokenization."""

    sentence: str  # a digest of its letters and marks
    start: int  # counting those letters and marks
    end: int

    @classmethod
    def of(cls, tokens: Sequence[Token], start: int, end: int) -> "Place":
        sentence, bounds = _spelled(tokens)
        return cls(sentence, bounds[start], bounds[end])


class CorrectedSpan(NamedTuple):
    """The tokens `start` to `end` (exclusive) have this sense, because of this correction."""

    start: int
    end: int
    sense: int
    correction: Correction


class CorrectedSpans:
    """The corrections in force, by sentence."""

    def __init__(self) -> None:
        self._by_sentence: dict[str, list[tuple[Place, int, Correction]]] = defaultdict(list)

    def add(self, place: Place, sense: int, correction: Correction) -> None:
        self._by_sentence[place.sentence].append((place, sense, correction))

    def remove(self, place: Place, sense: int, correction: Correction) -> None:
        self._by_sentence[place.sentence].remove((place, sense, correction))

    def of(self, tokens: Sequence[Token]) -> Iterator[CorrectedSpan]:
        """Yield this sentence's corrections, with spans as token indices."""
        if self._by_sentence:
            sentence, bounds = _spelled(tokens)
            found = self._by_sentence.get(sentence, [])
            for number in not_replaced([place for place, _, _ in found]):
                (_, start, end), sense, correction = found[number]
                first, last = bisect_right(bounds, start) - 1, bisect_left(bounds, end)
                yield CorrectedSpan(first, last, sense, correction)


def not_replaced(places: Sequence[Place]) -> list[int]:
    """Given places in one sentence, return the indices of those that no later place overlaps."""
    return [
        number
        for number, place in enumerate(places)
        if not any(place.start < p.end and p.start < place.end for p in places[number + 1 :])
    ]


def _spelled(tokens: Sequence[Token]) -> tuple[str, list[int]]:
    """Return a digest of the concatenated tokens, and the offsets of their boundaries."""
    words = ["".join(token.text.casefold().split()) for token in tokens]
    return digest("".join(words)), [0, *accumulate(map(len, words))]
