"""Corrected words, which keep their senses whenever their sentences are met again."""

from bisect import bisect_left, bisect_right
from collections import defaultdict
from collections.abc import Iterator, Sequence
from itertools import accumulate
from typing import NamedTuple

from lmms_pl.languages.language import Token


class Correction(NamedTuple):
    """A row of a file of corrections, which is also a row of a corpus."""

    text: str
    target: str
    start: int
    sense: str


class Pin(NamedTuple):
    """The tokens `start` to `end` (exclusive) have this sense, because of this correction."""

    start: int
    end: int
    sense: int
    correction: Correction

    def overlaps(self, other: "Pin") -> bool:
        return self.start < other.end and other.start < self.end


class Placed(NamedTuple):
    """A pin that counts characters of its sentence, which has no spaces or capitals."""

    sentence: str
    pin: Pin

    @classmethod
    def among(cls, tokens: Sequence[Token], pin: Pin) -> "Placed":
        sentence, bounds = _spelled(tokens)
        return cls(sentence, pin._replace(start=bounds[pin.start], end=bounds[pin.end]))


class Pins:
    """A sentence is known by its letters and marks, whatever its spaces, capitals and tokens."""

    def __init__(self) -> None:
        self._by_sentence: dict[str, list[Pin]] = defaultdict(list)

    def add(self, placed: Placed) -> None:
        self._by_sentence[placed.sentence].append(placed.pin)

    def remove(self, placed: Placed) -> None:
        self._by_sentence[placed.sentence].remove(placed.pin)

    def of(self, tokens: Sequence[Token]) -> Iterator[Pin]:
        """Those that stand in a sentence. They count its tokens."""
        if self._by_sentence:
            sentence, bounds = _spelled(tokens)
            pins = self._by_sentence.get(sentence, [])
            for pin in (pins[place] for place in standing(pins)):
                start, end = bisect_right(bounds, pin.start) - 1, bisect_left(bounds, pin.end)
                yield pin._replace(start=start, end=end)


def standing(pins: Sequence[Pin]) -> list[int]:
    """The places of those of a sentence's pins that no later one overlaps."""
    return [n for n, pin in enumerate(pins) if not any(map(pin.overlaps, pins[n + 1 :]))]


def _spelled(tokens: Sequence[Token]) -> tuple[str, list[int]]:
    """The tokens run together, and where in that each begins, and the last one ends."""
    words = ["".join(token.text.casefold().split()) for token in tokens]
    return "".join(words), [0, *accumulate(map(len, words))]
