"""From texts to words with senses: find the mentions, rank them, and settle their overlaps."""

from collections.abc import Iterable, Iterator, Sequence, Set
from dataclasses import dataclass
from itertools import groupby, islice
from operator import itemgetter
from typing import Any, NamedTuple

from lmms_pl.disambiguate.model import Ranking, SenseModel
from lmms_pl.lexicon.senses import Candidate, Word
from lmms_pl.storage.threads import one_at_a_time
from lmms_pl.text.languages.language import Parsed, Token, batches
from lmms_pl.text.mentions import Mention, MentionFinder, TaggedSentence, resolve_overlaps

BATCH_CHARACTERS = 40_000
_BATCH_TOKENS = 8_000


class Text(NamedTuple):
    """A text to tag. If it has `tokens`, it is one sentence."""

    text: str
    tokens: Sequence[Token] | None = None


@dataclass(frozen=True, eq=False)
class TextTagger:
    """Streams texts through a finder and a model, and holds only a batch of them in memory.

    Args:
        min_confidence: leave out the words that have less.
        sought: tag only the sentences that may have one of these senses.
    """

    model: SenseModel
    finder: MentionFinder
    min_confidence: float = 0
    sought: Set[int] | None = None

    def tag_texts(
        self, texts: Iterable[Text], at_once: int = BATCH_CHARACTERS
    ) -> Iterator[Iterator[TaggedSentence]]:
        """Yield each text's sentences, which must be taken before the next text's.

        Args:
            at_once: how many characters to read ahead.
        """
        for batch in batches(texts, lambda text: len(text.text), at_once):
            if any(text.text for text in batch):
                with one_at_a_time():
                    self.model.encoder.load()  # before spaCy's pipeline, for a lower peak
            tagged = self.tag_parsed([text.text for text in batch], self._parsed(batch))
            groups = groupby(tagged, key=itemgetter(0))
            number, group = next(groups, (None, iter(())))
            for wanted in range(len(batch)):
                yield (sentence for _, sentence in group) if number == wanted else iter(())
                if number == wanted:
                    number, group = next(groups, (None, iter(())))

    def tag_parsed(
        self, texts: Sequence[str], sentences: Iterable[Parsed]
    ) -> Iterator[tuple[int, TaggedSentence]]:
        """Yield each parsed sentence with its words, after the number of its text."""
        for batch in batches(sentences, lambda sentence: len(sentence.tokens), _BATCH_TOKENS):
            with one_at_a_time():
                found = [self._mentions(tokens) for _, tokens in batch]
                rankings = iter(self.model.rank([m for mentions in found for m in mentions]))
            for (document, tokens), mentions in zip(batch, found, strict=True):
                words = self._words(texts[document], mentions, [*islice(rankings, len(mentions))])
                yield document, TaggedSentence(tokens, words)

    def word(self, text: str, start: int, end: int, ranking: Ranking) -> Word:
        described = self.model.dictionary.described
        (best, confidence), *others = zip(ranking.senses, ranking.confidences, strict=True)
        candidates = tuple(Candidate(**described(sense), confidence=p) for sense, p in others)
        place: dict[str, Any] = {"start": start, "end": end, "text": text[start:end]}
        return Word(**described(best), **place, confidence=confidence, others=candidates)

    def _parsed(self, texts: Sequence[Text]) -> Iterator[Parsed]:
        language, inventory = self.finder.language, self.finder.inventory
        for is_raw, run in groupby(enumerate(texts), key=lambda pair: pair[1].tokens is None):
            numbers, alike = zip(*run, strict=True)
            if is_raw:
                found = language.analyse((text.text for text in alike), inventory)
                yield from (Parsed(numbers[place], tokens) for place, tokens in found)
            else:
                yield from map(Parsed, numbers, language.analyse_tokens([t.tokens for t in alike]))

    def _mentions(self, tokens: Sequence[Token]) -> list[Mention]:
        mentions, sought = self.finder.mentions(tokens), self.sought
        hopeless = sought is not None and all(sought.isdisjoint(m.senses) for m in mentions)
        return [] if hopeless else mentions

    def _words(self, text: str, mentions: list[Mention], rankings: list[Ranking]) -> list[Word]:
        words: list[Word] = []
        for place in resolve_overlaps(mentions, [ranking.logit for ranking in rankings]):
            mention, ranking = mentions[place], rankings[place]
            if mention.lookalike and sum(ranking.confidences) < 0.5:
                continue
            start, end = mention.tokens[mention.start].start, mention.tokens[mention.end - 1].end
            apart = not words or words[-1].end <= start  # `gimme` is two tokens
            if apart and ranking.confidences[0] >= self.min_confidence:
                words.append(self.word(text, start, end, ranking))
        return words
