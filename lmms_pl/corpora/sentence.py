"""The one shape in which every corpus is read."""

from dataclasses import dataclass, field
from typing import NamedTuple


class Target(NamedTuple):
    """The words `start` to `end` (exclusive) of a sentence, which need a vector."""

    start: int
    end: int
    id: str = ""
    lemma: str = ""
    pos: str | None = None
    keys: tuple[str, ...] = ()  # the right senses, where they are known


@dataclass
class Sentence:
    document: str
    position: int  # among the sentences of its document
    words: list[str] = field(default_factory=list)
    targets: list[Target] = field(default_factory=list)

    def add(self, token: str) -> tuple[int, int]:
        """Append a token's words, and return their span. Spaces and underscores part words.

        >>> sentence = Sentence("a01", 0, ["It"])
        >>> sentence.add("took_place"), sentence.words
        ((1, 3), ['It', 'took', 'place'])
        """
        start = len(self.words)
        self.words += token.replace("_", " ").split() or [token.strip()]
        return start, len(self.words)
