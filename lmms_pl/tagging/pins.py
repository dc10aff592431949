"""Corrected words, which keep their senses whenever their sentences are met again."""

from bisect import bisect_left, bisect_right
from collections.abc import Iterator, Sequence
from itertools import accumulate
from typing import NamedTuple

from lmms_pl.languages.language import Token


class Pin(NamedTuple):
    """The tokens `start` to `end` (exclusive) have this sense."""

    start: int
    end: int
    sense: int


class Pins:
    """A sentence is known by its letters and marks, whatever its spaces, capitals and tokens."""

    def __init__(self) -> None:
        self._by_sentence: dict[str, list[Pin]] = {}  # these pins count characters

    def add(self, tokens: Sequence[Token], pin: Pin) -> None:
        """It replaces any that it overlaps."""
        sentence, bounds = _spelled(tokens)
        start, end = bounds[pin.start], bounds[pin.end]
        earlier = self._by_sentence.get(sentence, ())
        apart = [other for other in earlier if other.end <= start or end <= other.start]
        self._by_sentence[sentence] = [*apart, Pin(start, end, pin.sense)]

    def of(self, tokens: Sequence[Token]) -> Iterator[Pin]:
        if self._by_sentence:
            sentence, bounds = _spelled(tokens)
            for start, end, sense in self._by_sentence.get(sentence, ()):
                yield Pin(bisect_right(bounds, start) - 1, bisect_left(bounds, end), sense)


def place_of(tokens: Sequence[Token], start: int, end: int) -> tuple[str, int, int]:
    """What tells the tokens `start` to `end` of this sentence from any others."""
    sentence, bounds = _spelled(tokens)
    return sentence, bounds[start], bounds[end]


def _spelled(tokens: Sequence[Token]) -> tuple[str, list[int]]:
    """The tokens run together, and where in that each begins, and the last one ends."""
    words = ["".join(token.text.casefold().split()) for token in tokens]
    return "".join(words), [0, *accumulate(map(len, words))]
