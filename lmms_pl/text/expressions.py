"""Lemmas of several words, as a sentence has them: inflected, hyphenated, or with slots filled."""

import re
from bisect import bisect_left
from collections import defaultdict
from collections.abc import Iterator, Sequence
from functools import lru_cache, partial
from itertools import filterfalse, pairwise
from weakref import WeakKeyDictionary

from lmms_pl.lexicon.inventory import Inventory
from lmms_pl.lexicon.keys import unaccented
from lmms_pl.text.languages.language import Language, Token

# Spaces, hyphens, stops and apostrophes only separate pieces, so `St Louis` is `St._Louis`.
_PIECE = re.compile(r"[^\W_]+|[^\w\s.'-]")

_WORDS_REMEMBERED = 2**14


class Expressions:
    def __init__(self, inventory: Inventory, language: Language) -> None:
        self.inventory, self.language, self._indexes = inventory, language, _indexes_of(inventory)
        self._forms = lru_cache(_WORDS_REMEMBERED)(partial(_forms_of, language, inventory))

    def at(self, tokens: Sequence[Token], start: int) -> dict[int, list[int]]:
        """The senses of the expressions that start at a token, by where they end."""
        found: dict[int, list[int]] = defaultdict(list)
        for end, spelled, pos in self._spellings(tokens, start):
            for index in self._indexes:
                for lemma in index.lemmas.get(spelled, ()):
                    found[end] += self.inventory.candidates(lemma, pos)
        if hyphenated(tokens[start : start + 3]) and start + 3 not in found:  # co-operate
            for last, pos in self._forms(tokens[start + 2].text):
                found[start + 3] += self.inventory.candidates(tokens[start].text + last, pos)
        return {end: list(dict.fromkeys(senses)) for end, senses in found.items() if senses}

    def _spellings(
        self, tokens: Sequence[Token], start: int
    ) -> Iterator[tuple[int, str, str | None]]:
        """Yield the end, spelling and part of speech of each possible expression from `start`.

        The part of speech is None unless an inflected word settles it.
        """
        begun = self._forms(tokens[start].text)
        for place in range(start + 1, len(tokens)):
            token = tokens[place]
            if not (begun := [prefix for prefix in begun if self._begins_one(prefix[0])]):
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
        return any(index.begins_one(spelled) for index in self._indexes)


def hyphenated(tokens: Sequence[Token]) -> bool:
    """Whether the tokens alternate between words and hyphens, and were written as one word."""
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


class _Index:
    """The lemmas of several words that one layer of an inventory adds, by their spellings."""

    def __init__(self, lemmas: Sequence[str]) -> None:
        self.lemmas: dict[str, tuple[str, ...]] = {}
        for lemma in dict.fromkeys(map(str.lower, filterfalse(str.isalnum, lemmas))):
            if " " in (spelled := _spelled(lemma)):
                self.lemmas[spelled] = (*self.lemmas.get(spelled, ()), lemma)
        self._sorted = sorted(self.lemmas)

    def begins_one(self, spelled: str) -> bool:
        place = bisect_left(self._sorted, beginning := f"{spelled} ")
        return place < len(self._sorted) and self._sorted[place].startswith(beginning)


_indexes: WeakKeyDictionary[Inventory, _Index] = WeakKeyDictionary()


def _indexes_of(inventory: Inventory) -> list[_Index]:
    """Return the index of each layer of an inventory. Overlays share their base's index."""
    if inventory not in _indexes:
        _indexes[inventory] = _Index(inventory.lemmas[inventory.top_senses.start :])
    return [*(_indexes_of(inventory.base) if inventory.base else ()), _indexes[inventory]]


def _forms_of(language: Language, inventory: Inventory, word: str) -> list[tuple[str, str | None]]:
    """Return a word as written, and then each base form it may have, with its part of speech."""
    forms: list[tuple[str, str | None]] = [(word, None)]
    for pos in ("noun", "verb"):
        forms += [(base, pos) for base in language.base_forms(word, pos, inventory)]
    return [(_spelled(form), pos) for form, pos in forms]


def _spelled(word: str) -> str:
    word = word.lower()
    return " ".join(_PIECE.findall(word if word.isascii() else unaccented(word)))
