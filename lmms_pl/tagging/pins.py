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

    def overlaps(self, other: "Pin") -> bool:
        return self.start < other.end and other.start < self.end


class Pins:
    """A sentence is known by its letters and marks, whatever its spaces, capitals and tokens."""

    def __init__(self) -> None:
        self._by_sentence: dict[str, list[Pin]] = {}  # these pins count characters

    def add(self, tokens: Sequence[Token], pin: Pin) -> None:
        """It replaces any that it overlaps."""
        sentence, bounds = spelled(tokens)
        new = Pin(bounds[pin.start], bounds[pin.end], pin.sense)
        apart = [other for other in self._by_sentence.get(sentence, ()) if not other.overlaps(new)]
        self._by_sentence[sentence] = [*apart, new]

    def of(self, tokens: Sequence[Token]) -> Iterator[Pin]:
        if self._by_sentence:
            sentence, bounds = spelled(tokens)
            for start, end, sense in self._by_sentence.get(sentence, ()):
                yield Pin(bisect_right(bounds, start) - 1, bisect_left(bounds, end), sense)


def spelled(tokens: Sequence[Token]) -> tuple[str, list[int]]:
    """The tokens run together, and where in that each begins, and the last one ends."""
    words = ["".join(token.text.casefold().split()) for token in tokens]
    return "".join(words), [0, *accumulate(map(len, words))]
