"""Text that is being cleaned, which remembers where each character was in the user's own."""

import re
from collections.abc import Callable, Collection
from typing import NamedTuple

Replacement = str | Callable[[re.Match[str]], str | None]


class Passage(NamedTuple):
    """Some text, and where each of its characters starts and ends in the original."""

    text: str
    starts: list[int]
    ends: list[int]

    @classmethod
    def of(cls, text: str, start: int, end: int) -> "Passage":
        return cls(text[start:end], [*range(start, end)], [*range(start + 1, end + 1)])

    def rewritten(self, pattern: re.Pattern[str], replacement: Replacement) -> "Passage":
        """With each match replaced, unless a function gives None for it.

        Each new character stands for all of the match, or for its group `own` if it has one.

        >>> Passage.of("a &amp; b", 0, 9).rewritten(re.compile("&amp;"), "&")
        Passage(text='a & b', starts=[0, 1, 2, 7, 8], ends=[1, 2, 7, 8, 9])
        """
        texts, starts, ends, done = list[str](), list[int](), list[int](), 0
        for match in pattern.finditer(self.text):
            if (new := replacement if isinstance(replacement, str) else replacement(match)) is None:
                continue
            first, last = match.span("own" if "own" in pattern.groupindex else 0)
            kept, done = slice(done, match.start()), match.end()
            texts += self.text[kept], new
            starts += self.starts[kept] + [self.starts[first]] * len(new)
            ends += self.ends[kept] + [self.ends[last - 1]] * len(new)
        if not texts:
            return self
        rest = slice(done, None)
        return Passage(
            "".join(texts) + self.text[rest], starts + self.starts[rest], ends + self.ends[rest]
        )

    def spaced(self, places: Collection[int]) -> "Passage":
        """With a space before the character at each of these places.

        >>> Passage.of("abc", 0, 3).spaced({1})
        Passage(text='a bc', starts=[0, 1, 1, 2], ends=[1, 2, 2, 3])
        """
        sources = [n for n in range(len(self.text)) for _ in range(2 if n in places else 1)]
        text = "".join(f" {c}" if n in places else c for n, c in enumerate(self.text))
        return Passage(text, [self.starts[n] for n in sources], [self.ends[n] for n in sources])
