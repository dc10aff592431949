"""The spans of a sentence that may have a sense, and the choice among those that overlap."""

import math
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import NamedTuple

from lmms_pl.inventory.inventory import Inventory
from lmms_pl.tagging.analysis import Token
from lmms_pl.tagging.expressions import Expressions, heads, hyphenated
from lmms_pl.tagging.readings import (
    Doubts,
    Odds,
    is_function_word,
    lacks_capitals,
    left_alone,
    word_senses,
)

# What an expression can be, by the part of speech of its head, unless that is a verb.
_PARTS_BY_HEAD = {
    **dict.fromkeys(("NOUN", "PROPN", "X"), ("noun", "adj", "adv")),
    **dict.fromkeys(("ADJ", "ADP", "ADV", "DET", "SCONJ"), ("adj", "adv")),
}


class Mention(NamedTuple):
    """The tokens `start` to `end` (exclusive)."""

    start: int
    end: int
    doubts: Doubts
    head: int  # the token against which an expression is weighed
    favour: float = math.inf  # in logits, for the expression


@dataclass(frozen=True)
class Finder:
    """`lemmas` are the only words to find, if they are given."""

    inventory: Inventory
    lemmas: Collection[str] | None = None
    odds: Odds = field(default_factory=Odds)

    def mentions(self, tokens: Sequence[Token]) -> list[Mention]:
        """They may overlap."""
        found = []
        for place in range(len(tokens)):
            if not left_alone(tokens, place, self.inventory):
                doubts = word_senses(tokens, place, self.inventory, self.odds)
                found.append(Mention(place, place + 1, doubts, place))
            found += self._expressions_at(tokens, place)
        return [kept for mention in found if (kept := self._wanted(mention)).doubts]

    def senses(self, tokens: Sequence[Token], start: int, end: int) -> Doubts:
        """Those of a span that is known to have one."""
        if end == start + 1:
            return word_senses(tokens, start, self.inventory, self.odds)
        return dict.fromkeys(self._expressions.at(tokens, start).get(end, ()), 0.0)

    def _expressions_at(self, tokens: Sequence[Token], start: int) -> Iterator[Mention]:
        """A user's own terms, and words with hyphens, need no more evidence than their spelling."""
        inventory, odds = self.inventory, self.odds
        for end, senses in self._expressions.at(tokens, start).items():
            words = tokens[start:end]
            doubts = {s: odds.capitals * lacks_capitals(words, s, inventory) for s in senses}
            if hyphenated(words) or not inventory.is_wordnet:
                yield Mention(start, end, doubts, start)
            elif not all(is_function_word(tokens, place) for place in range(start, end)):
                yield self._phrase(tokens, Mention(start, end, doubts, start))

    def _phrase(self, tokens: Sequence[Token], mention: Mention) -> Mention:
        """With only the senses whose part of speech the parse allows."""
        start, end, doubts, *_ = mention
        *others, head = heads(tokens, start, end) or [start]
        parts = _PARTS_BY_HEAD.get(tokens[head].pos, ())
        particle = tokens[end - 1].dependency == "prt"
        if particle or tokens[head].pos in ("VERB", "AUX"):
            parts = () if others else ("verb",)
        pos_of = {s: self.inventory.pos(self.inventory.synset_of[s]) for s in doubts}
        doubts = {sense: doubt for sense, doubt in doubts.items() if pos_of[sense] in parts}
        compound = particle or any(pos_of[sense] == "noun" for sense in doubts)
        favour = self.odds.compound if compound else self.odds.expression
        # Where the head has no sense, as in `at home`, it is weighed against a word that has.
        worded = (p for p in (head, *range(start, end)[::-1]) if not is_function_word(tokens, p))
        return Mention(
            start, end, doubts, next(worded), favour - self.odds.scattered * bool(others)
        )

    def _wanted(self, mention: Mention) -> Mention:
        if self._senses is None:
            return mention
        return mention._replace(
            doubts={s: d for s, d in mention.doubts.items() if s in self._senses}
        )

    @cached_property
    def _senses(self) -> set[int] | None:
        if self.lemmas is None:
            return None
        return {s for lemma in self.lemmas for s in self.inventory.candidates(lemma)}

    @cached_property
    def _expressions(self) -> Expressions:
        return Expressions(self.inventory)


def settled(mentions: Sequence[Mention], logits: Sequence[float]) -> list[int]:
    """The places of those that stand, in order, given the logit of each one's best sense.

    An expression must outdo its head word. Of those that do, the longest wins.
    """
    alone = {m.start: x for m, x in zip(mentions, logits, strict=True) if m.end == m.start + 1}
    taken: set[int] = set()
    kept = []
    order = [(m.start - m.end, -logits[place], place) for place, m in enumerate(mentions)]
    for *_, place in sorted(order):
        start, end, _, head, favour = mentions[place]
        if logits[place] + favour >= alone.get(head, -math.inf) and taken.isdisjoint(
            range(start, end)
        ):
            taken.update(range(start, end))
            kept.append(place)
    return sorted(kept, key=lambda place: mentions[place].start)
