"""Mentions: the spans of a sentence that may have a sense, and the choice where they overlap."""

import logging
import math
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from lmms_pl.lexicon.inventory import Inventory
from lmms_pl.lexicon.language_codes import known_language
from lmms_pl.lexicon.senses import Word
from lmms_pl.storage.threads import cached_property
from lmms_pl.text.corrected_spans import CorrectedSpan, CorrectedSpans
from lmms_pl.text.expressions import Expressions, heads, hyphenated
from lmms_pl.text.languages.english import English
from lmms_pl.text.languages.general import GeneralLanguage
from lmms_pl.text.languages.identification import advice
from lmms_pl.text.languages.language import Language, Penalties, Token

log = logging.getLogger(__name__)

# The languages that have rules of their own. Any other is a `GeneralLanguage`.
LANGUAGES: dict[str, Language] = {"en": English()}

# The parts of speech that an expression can have, by that of its head, unless the head is a verb.
_PARTS_BY_HEAD = {
    **dict.fromkeys(("NOUN", "PROPN", "X"), ("noun", "adj", "adv")),
    **dict.fromkeys(("ADJ", "ADP", "ADV", "DET", "SCONJ"), ("adj", "adv")),
}

_RULED_OUT = 1000.0  # a penalty that leaves no confidence, but keeps the senses in order


def language_of(inventory: Inventory) -> Language:
    code = inventory.language
    return LANGUAGES.get(code) or GeneralLanguage(known_language(code).code)


class Mention(NamedTuple):
    """The tokens `start` to `end` (exclusive), and the senses that they may have."""

    tokens: Sequence[Token]  # of its sentence
    start: int
    end: int
    senses: dict[int, float]  # each with its penalty, in logits
    head: int = -1  # the token against which an expression is weighed
    penalty: float = -math.inf  # for the expression, against that token alone
    lookalike: bool = False  # it is spelled as a term, but would have no sense if there were none
    corrected: bool = False


class TaggedSentence(NamedTuple):
    tokens: Sequence[Token]
    words: list[Word]


@dataclass(frozen=True)
class MentionFinder:
    """Finds the mentions in a sentence.

    Args:
        lemmas: the only words to find.
    """

    inventory: Inventory
    language: Language
    lemmas: Collection[str] | None = None
    penalties: Penalties = field(default_factory=Penalties)
    corrected_spans: CorrectedSpans = field(default_factory=CorrectedSpans)
    _languages_met: set[str] = field(default_factory=set)

    @cached_property
    def terms(self) -> range:
        """The senses that are the user's terms."""
        return self.inventory.added_senses

    def mentions(self, tokens: Sequence[Token]) -> list[Mention]:
        """Every word and expression that may have a sense. They may overlap."""
        found, foreign = [], self.language.foreign(tokens, self.inventory)
        for other in set(foreign.values()) - self._languages_met:
            self._languages_met.add(other)
            log.warning("%s", advice(other, self.inventory.language))
        for place in (place for place in range(len(tokens)) if place not in foreign):
            if not self.language.leaves_alone(tokens, place, self.inventory):
                found.append(
                    Mention(tokens, place, place + 1, self._word_senses(tokens, place), place)
                )
            elif self.terms:
                found.append(self._lookalike(tokens, place))
            found += self._expressions_at(tokens, place)
        for span in self.corrected_spans.of(tokens):
            found = [m for m in found if m.end <= span.start or span.end <= m.start]
            found.append(self.corrected(tokens, span))
        return [kept for mention in found if (kept := self._wanted(mention)).senses]

    def corrected(self, tokens: Sequence[Token], span: CorrectedSpan) -> Mention:
        """The mention of a word whose sense is known."""
        others = dict.fromkeys(self.senses(tokens, span.start, span.end), _RULED_OUT)
        return Mention(
            tokens, span.start, span.end, others | {span.sense: 0.0}, span.start, corrected=True
        )

    def senses(self, tokens: Sequence[Token], start: int, end: int) -> dict[int, float]:
        """The senses, with their penalties, of a span that is known to have one."""
        if end == start + 1:
            return self._word_senses(tokens, start)
        senses = self._expressions.at(tokens, start).get(end, ())
        return dict.fromkeys(self.as_spelled(tokens[start:end], senses), 0.0)

    def _word_senses(self, tokens: Sequence[Token], place: int) -> dict[int, float]:
        readings = self.language.readings(tokens, place, self.inventory, self.penalties)
        senses: dict[int, float] = {}
        for lemma, pos, penalty in sorted(readings, key=lambda reading: reading.penalty):
            for sense in self.inventory.candidates(lemma, pos):
                senses.setdefault(sense, penalty + self._for_capitals([tokens[place]], sense))
        return {sense: senses[sense] for sense in self.as_spelled([tokens[place]], senses)}

    def _lookalike(self, tokens: Sequence[Token], place: int) -> Mention:
        """Return a mention, with only the user's terms, of a word that is otherwise left alone.

        `Jenkins` may be a person, and `IT` a pronoun, but either may be a term.
        """
        senses = {s: x for s, x in self._word_senses(tokens, place).items() if s in self.terms}
        if self.language.is_function_word(tokens, place):
            written = tokens[place].text
            senses = {s: x for s, x in senses.items() if self.inventory.lemmas[s] == written}
            senses = {} if written.islower() else senses
        return Mention(tokens, place, place + 1, senses, place, lookalike=True)

    def as_spelled(self, words: Sequence[Token], senses: Collection[int]) -> list[int]:
        """Return the senses, without the user's terms whose capitals the words lack.

        A word that is all in lower case may still be such a term, if it can be nothing else.
        """
        if not self.terms or words[0].lowered:
            return list(senses)
        written, lemmas = "".join(word.text for word in words), self.inventory.lemmas
        kept = [s for s in senses if s not in self.terms or _has_capitals(written, lemmas[s])]
        return kept if kept or not written.islower() else list(senses)

    def _for_capitals(self, words: Sequence[Token], sense: int) -> float:
        """The penalty for a sense whose lemma has capitals, if the words have none."""
        lemma = self.inventory.lemmas[sense]
        lacking = lemma != lemma.lower() and "".join(word.text for word in words).islower()
        return self.penalties.capitals if lacking and not words[0].lowered else 0.0

    def _expressions_at(self, tokens: Sequence[Token], start: int) -> Iterator[Mention]:
        """Yield the mentions of the expressions that start at a token.

        A user's own terms, and words with hyphens, need no more evidence than their spelling.
        """
        for end, found in self._expressions.at(tokens, start).items():
            senses = self.as_spelled(words := tokens[start:end], found)
            mention = Mention(
                tokens, start, end, {s: self._for_capitals(words, s) for s in senses}, start
            )
            user_defined = not self.inventory.is_wordnet or all(s in self.terms for s in senses)
            if user_defined or hyphenated(words):
                yield mention
            elif not all(self.language.is_function_word(tokens, p) for p in range(start, end)):
                is_parsed = bool(tokens[start].dependency)
                yield (self._phrase if is_parsed else self._unparsed_phrase)(tokens, mention)

    def _unparsed_phrase(self, tokens: Sequence[Token], mention: Mention) -> Mention:
        """Return the mention, set to compete with its first word that is not a function word."""
        places = range(mention.start, mention.end)
        rival = next(p for p in places if not self.language.is_function_word(tokens, p))
        parts = {self.inventory.pos(self.inventory.synset_of[sense]) for sense in mention.senses}
        penalty = self.penalties.compound if "noun" in parts else self.penalties.expression
        return mention._replace(head=rival, penalty=penalty)

    def _phrase(self, tokens: Sequence[Token], mention: Mention) -> Mention:
        """The mention with only the senses whose part of speech the parse allows."""
        _, start, end, senses, *_ = mention
        *others, head = heads(tokens, start, end) or [start]
        parts = _PARTS_BY_HEAD.get(tokens[head].pos, ())
        particle = self.language.is_particle(tokens[end - 1])
        if particle or tokens[head].pos in ("VERB", "AUX"):
            parts = () if others else ("verb",)
        pos_of = {s: self.inventory.pos(self.inventory.synset_of[s]) for s in senses}
        senses = {s: x for s, x in senses.items() if pos_of[s] in parts or s in self.terms}
        compound = particle or any(pos_of[sense] == "noun" for sense in senses)
        penalty = self.penalties.compound if compound else self.penalties.expression
        if others:
            penalty += self.penalties.scattered
        # Where the head has no sense, as in `at home`, it is weighed against a word that has.
        places = (head, *range(start, end)[::-1])
        rival = next(p for p in places if not self.language.is_function_word(tokens, p))
        return Mention(tokens, start, end, senses, rival, penalty)

    def _wanted(self, mention: Mention) -> Mention:
        if self._senses is None:
            return mention
        kept = {
            sense: penalty for sense, penalty in mention.senses.items() if sense in self._senses
        }
        ruled_out = mention.corrected and all(penalty == _RULED_OUT for penalty in kept.values())
        return mention._replace(senses={} if ruled_out else kept)

    @cached_property
    def _senses(self) -> set[int] | None:
        if self.lemmas is None:
            return None
        return {s for lemma in self.lemmas for s in self.inventory.senses_of_typed(lemma)}

    @cached_property
    def _expressions(self) -> Expressions:
        return Expressions(self.inventory, self.language)


def resolve_overlaps(mentions: Sequence[Mention], logits: Sequence[float]) -> list[int]:
    """Choose among overlapping mentions by their best logits, and return the winners' indices.

    An expression must outscore its head word. Of those that do, the longest wins.
    """
    alone = {m.start: x for m, x in zip(mentions, logits, strict=True) if m.end == m.start + 1}
    taken: set[int] = set()
    kept = []
    order = [(m.start - m.end, -logits[place], place) for place, m in enumerate(mentions)]
    for *_, place in sorted(order):
        _, start, end, _, head, penalty, *_ = mentions[place]
        if logits[place] - penalty >= alone.get(head, -math.inf) and taken.isdisjoint(
            range(start, end)
        ):
            taken.update(range(start, end))
            kept.append(place)
    return sorted(kept, key=lambda place: mentions[place].start)


def _has_capitals(written: str, lemma: str) -> bool:
    """Whether a word has every capital of its lemma.

    >>> [_has_capitals(written, "SAM") for written in ("SAM", "SAMs", "Sam")]
    [True, True, False]
    """
    letters = zip(filter(str.isalpha, written), filter(str.isalpha, lemma), strict=False)
    return all(in_word.isupper() for in_word, in_lemma in letters if in_lemma.isupper())
