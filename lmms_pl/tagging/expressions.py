"""Lemmas of several words, as a sentence has them: inflected, hyphenated, or with slots filled."""

import re
from bisect import bisect_left
from collections import defaultdict
from collections.abc import Iterator, Sequence
from functools import lru_cache
from itertools import filterfalse, pairwise

from lmms_pl.inventory.inventory import Inventory
from lmms_pl.inventory.keys import unaccented
from lmms_pl.languages.language import Language, Token

# Spaces, hyphens, stops and apostrophes only part the pieces, so `St Louis` is `St._Louis`.
_PIECE = re.compile(r"[^\W_]+|[^\w\s.'-]")

_WORDS_REMEMBERED = 2**14


class Expressions:
    def __init__(self, inventory: Inventory, language: Language) -> None:
        self.inventory, self.language = inventory, language
        self.lemmas: dict[str, tuple[str, ...]] = {}  # by their spellings
        for lemma in dict.fromkeys(map(str.lower, filterfalse(str.isalnum, inventory.lemmas))):
            if " " in (spelled := _spelled(lemma)):
                self.lemmas[spelled] = (*self.lemmas.get(spelled, ()), lemma)
        self._sorted = sorted(self.lemmas)
        self._forms = lru_cache(_WORDS_REMEMBERED)(self._forms_of)

    def at(self, tokens: Sequence[Token], start: int) -> dict[int, list[int]]:
        """The senses of the expressions that start at a token, by where they end."""
        found: dict[int, list[int]] = defaultdict(list)
        for end, spelled, pos in self._spellings(tokens, start):
            for lemma in self.lemmas.get(spelled, ()):
                found[end] += self.inventory.candidates(lemma, pos)
        if hyphenated(tokens[start : start + 3]) and start + 3 not in found:  # co-operate
            for last, pos in self._forms(tokens[start + 2].text):
                found[start + 3] += self.inventory.candidates(tokens[start].text + last, pos)
        return {end: list(dict.fromkeys(senses)) for end, senses in found.items() if senses}

    def _spellings(
        self, tokens: Sequence[Token], start: int
    ) -> Iterator[tuple[int, str, str | None]]:
        """Each expression's end, spelling and part of speech, which an inflected word settles."""
        begun = self._forms(tokens[start].text)
        for place in range(start + 1, len(tokens)):
            token = tokens[place]
            if not (begun := [own for own in begun if self._begins_one(own[0])]):
                break
            if token.text in ("-", "'") and token.start == tokens[place - 1].end:
                continue
            (written, _), *bases = self._forms(token.text)
            words = [written, *map(_spelled, self.language.slots(tokens, place))]
            longer = [(f"{spelled} {word}", pos) for spelled, pos in begun for word in words]
            uninflected = (spelled for spelled, pos in begun if not pos)
            ended = [(f"{spelled} {base}", pos) for spelled in uninflected for base, pos in bases]
            # With a slot, the last word may be plural too, as in `made up their minds`.
            slotted = [
                (spelled, pos) for spelled, pos in begun if pos and spelled.endswith("one s")
            ]
            ended += [(f"{spelled} {base}", pos) for spelled, pos in slotted for base, _ in bases]
            yield from ((place + 1, spelled, pos) for spelled, pos in longer + ended)
            begun = longer

    def _begins_one(self, spelled: str) -> bool:
        place = bisect_left(self._sorted, beginning := f"{spelled} ")
        return place < len(self._sorted) and self._sorted[place].startswith(beginning)

    def _forms_of(self, word: str) -> list[tuple[str, str | None]]:
        """A word as written, and then each base form that it may have, with its part of speech."""
        forms: list[tuple[str, str | None]] = [(word, None)]
        for pos in ("noun", "verb"):
            bases = self.language.base_forms(word, pos, self.inventory)
            forms += [(base, pos) for base in bases]
        return [(_spelled(form), pos) for form, pos in forms]


def _spelled(word: str) -> str:
    word = word.lower()
    return " ".join(_PIECE.findall(word if word.isascii() else unaccented(word)))


def hyphenated(tokens: Sequence[Token]) -> bool:
    """Whether they are words and hyphens by turns, and so were written as one word."""
    joined = all(one.end == other.start for one, other in pairwise(tokens))
    return joined and len(tokens) % 2 == 1 and {token.text for token in tokens[1::2]} == {"-"}


def heads(tokens: Sequence[Token], start: int, end: int) -> list[int]:
    """The words of a span that depend on no other word in it. A phrase has just one."""
    return [
        place
        for place in range(start, end)
        if tokens[place].pos != "PUNCT"
        and (tokens[place].head == place or not start <= tokens[place].head < end)
    ]
