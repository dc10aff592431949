"""One span of a text, as a user names it: where it stands, and which senses it may have."""

import re
from collections.abc import Iterable, Sequence
from typing import NamedTuple

from lmms_pl.errors import ConfigError
from lmms_pl.inventory.keys import UNSPACED, normal_word
from lmms_pl.languages.language import Token
from lmms_pl.tagging.finding import Finder, Mention

# Character offsets, or else the words themselves, where they first stand.
Span = tuple[int, int] | str


class Context(NamedTuple):
    """The tokens of the sentences that a span touches. Its own are `first` to `last`, exclusive."""

    tokens: list[Token]
    first: int
    last: int

    def with_senses(self, senses: dict[int, float]) -> tuple[list[Token], list[Mention]]:
        """As an annotator takes it."""
        return self.tokens, [Mention(self.first, self.last, senses, self.first)]


def offsets(text: str, span: Span) -> tuple[int, int]:
    if isinstance(span, str):
        for flags in (re.NOFLAG, re.IGNORECASE):
            if span and (found := re.search(_as_a_word(span), text, flags)):
                return found.span()
        raise ConfigError(f"{span!r} is not a word of the text.")
    start, end = span
    if not 0 <= start < end <= len(text):
        raise ConfigError(f"{span} is not a span of a text of {len(text):,} characters.")
    return start, end


def _as_a_word(words: str) -> str:
    """A pattern for words that are no part of a longer one, where their script can show that."""
    letter, unspaced = rf"[^\W{UNSPACED}]", f"[{UNSPACED}]"
    return f"(?:(?<!{letter})|(?={unspaced})){re.escape(words)}(?:(?!{letter})|(?<={unspaced}))"


def context_in(sentences: Iterable[Sequence[Token]], start: int, end: int) -> Context:
    tokens: list[Token] = []
    for own in sentences:
        if own and own[0].start < end and start < own[-1].end:
            tokens += [token._replace(head=token.head + len(tokens)) for token in own]
    places = [place for place, t in enumerate(tokens) if t.start < end and start < t.end]
    if not places:
        raise ConfigError(f"The span {(start, end)} has no word.")
    return Context(tokens, places[0], places[-1] + 1)


def context_of(finder: Finder, text: str, start: int, end: int) -> Context:
    parsed = finder.language.analyse([text], finder.inventory)
    return context_in((tokens for _, tokens in parsed), start, end)


def senses_of_word(finder: Finder, word: str) -> list[int]:
    """Those of a word or a phrase, which may be inflected, with no regard to its context."""
    lemmas = finder.language.lemmas(normal_word(word).strip() or "_", finder.inventory)
    return [sense for lemma in lemmas for sense in finder.inventory.candidates(lemma)]
