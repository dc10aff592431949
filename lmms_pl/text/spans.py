"""One span of a text, as a user names it: where it stands, and which senses it may have."""

import re
from collections.abc import Iterable, Sequence
from typing import NamedTuple

from lmms_pl.lexicon.keys import UNSPACED, normal_word
from lmms_pl.storage.errors import ConfigError
from lmms_pl.text.languages.language import Token
from lmms_pl.text.mentions import Mention, MentionFinder

# Character offsets; or else the words themselves, meaning their first occurrence.
Span = tuple[int, int] | str


class Context(NamedTuple):
    """The tokens of the sentences that a span touches. The span is `tokens[first:last]`."""

    tokens: list[Token]
    first: int
    last: int

    def mention(self, senses: dict[int, float]) -> Mention:
        return Mention(self.tokens, self.first, self.last, senses)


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
    """Return a regex that matches `words` only as whole words, where their script has spaces."""
    letter, unspaced = rf"[^\W{UNSPACED}]", f"[{UNSPACED}]"
    return f"(?:(?<!{letter})|(?={unspaced})){re.escape(words)}(?:(?!{letter})|(?<={unspaced}))"


def context_in(sentences: Iterable[Sequence[Token]], start: int, end: int) -> Context:
    tokens: list[Token] = []
    for sentence in sentences:
        if sentence and sentence[0].start < end and start < sentence[-1].end:
            tokens += [token._replace(head=token.head + len(tokens)) for token in sentence]
    places = [place for place, t in enumerate(tokens) if t.start < end and start < t.end]
    if not places:
        raise ConfigError(f"The span {(start, end)} has no word.")
    return Context(tokens, places[0], places[-1] + 1)


def context_of(finder: MentionFinder, text: str, start: int, end: int) -> Context:
    parsed = finder.language.analyse([text], finder.inventory)
    return context_in((tokens for _, tokens in parsed), start, end)


def senses_of_word(finder: MentionFinder, word: str) -> list[int]:
    """Return the senses of a word or a phrase, which may be inflected, regardless of context."""
    lemmas = finder.language.lemmas(normal_word(word).strip() or "_", finder.inventory)
    return [sense for lemma in lemmas for sense in finder.inventory.candidates(lemma)]


def mention_at(
    finder: MentionFinder, text: str, start: int, end: int, lemma: str | None, pos: str | None
) -> Mention | None:
    """Return the mention of a span, even of one that tagging leaves alone; None if unknown."""
    tokens, first, last = context = context_of(finder, text, start, end)
    senses: dict[int, float] = {}
    if lemma:
        senses = dict.fromkeys(finder.inventory.senses_of_typed(lemma), 0.0)
    elif (tokens[first].start, tokens[last - 1].end) == (start, end):
        senses = finder.senses(*context)
    if not (senses or lemma):
        found = finder.as_spelled(tokens[first:last], senses_of_word(finder, text[start:end]))
        senses = dict.fromkeys(found, 0.0)
    if not (senses := {sense: senses[sense] for sense in finder.inventory.in_pos(senses, pos)}):
        return None
    for span in finder.corrected_spans.of(tokens):
        if span[:2] == (first, last) and (span.sense in senses or not (lemma or pos)):
            return finder.corrected(tokens, span)
    return context.mention(senses)
