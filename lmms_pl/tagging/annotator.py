"""From texts to words with senses: what the Python API, the command and the component share."""

from collections.abc import Collection, Iterable, Iterator, Sequence, Set
from functools import cached_property
from itertools import groupby, islice
from operator import itemgetter
from typing import NamedTuple, Protocol

import torch
from torch import Tensor

from lmms_pl.corpora.sentence import Sentence, Target
from lmms_pl.encoding.encoder import Encoder
from lmms_pl.errors import ConfigError
from lmms_pl.inventory.inventory import Inventory
from lmms_pl.languages.batches import batches
from lmms_pl.languages.choosing import language_of
from lmms_pl.languages.language import Parsed, Token
from lmms_pl.senses.scorer import Scorer
from lmms_pl.tagging.dictionary import Dictionary, Examples
from lmms_pl.tagging.finding import Finder, Mention, settled
from lmms_pl.tagging.words import Candidate, TaggedSentence, Word
from lmms_pl.threads import one_at_a_time

# For a table that was not calibrated. It weighs spaCy's tags against cosines, too. With BERT-base,
# held-out SemCor fits 0.033 for `lmms-sp` and 0.038 for `smoothed`.
USUAL_TEMPERATURE = 0.035

BATCH_CHARACTERS = 40_000
_BATCH_TOKENS = 8_000
_WORDS_SCORED_AT_ONCE = 512


class Ranking(NamedTuple):
    """A mention's senses, likeliest first."""

    senses: list[int]
    confidences: list[float]
    logit: float  # of the first


class SenseSource(Protocol):
    """An opened table, or the pipeline that builds one."""

    @property
    def inventory(self) -> Inventory: ...

    @property
    def encoder(self) -> Encoder: ...

    def examples(self) -> Examples: ...

    def scorer_for_text(self) -> Scorer: ...


class Text(NamedTuple):
    """A text to tag. If it has `tokens`, it is one sentence."""

    text: str
    tokens: Sequence[Token] | None = None


class Annotator:
    """Gives texts their senses.

    Args:
        lemmas: the only words to tag.
        min_confidence: leave out the words that have less.
    """

    def __init__(
        self, source: SenseSource, lemmas: Collection[str] | None = None, min_confidence: float = 0
    ) -> None:
        if not isinstance(min_confidence, int | float) or not 0 <= min_confidence <= 1:
            raise ConfigError(f"min_confidence={min_confidence} must be from 0 to 1, such as 0.7.")
        self.source, self.inventory, self.min_confidence = source, source.inventory, min_confidence
        self.dictionary = Dictionary(self.inventory, source.examples)
        if unknown := [word for word in lemmas or () if not self.inventory.candidates(word)]:
            raise ConfigError(f"task.lemmas: {self.inventory.name} lacks {', '.join(unknown)}.")
        self.language = language_of(self.inventory)
        self.finder = Finder(self.inventory, self.language, lemmas)

    @cached_property
    def scorer(self) -> Scorer:
        """The source's scorer. It is made at the first word, since it may have to be built."""
        return self.source.scorer_for_text()

    def tag(self, texts: Iterable[str]) -> Iterator[list[Word]]:
        """Each text's words."""
        for sentences in self.sentences(map(Text, texts)):
            yield [word for sentence in sentences for word in sentence.words]

    def sentences(
        self, texts: Iterable[Text], at_once: int = BATCH_CHARACTERS, sought: Set[int] | None = None
    ) -> Iterator[Iterator[TaggedSentence]]:
        """Each text's sentences, which must be taken before the next text's. Memory holds few.

        Args:
            at_once: how many characters to read ahead.
            sought: tag only the sentences that may have one of these senses.
        """
        for batch in batches(texts, lambda text: len(text.text), at_once):
            tagged = self.tagged([text.text for text in batch], self._parsed(batch), sought)
            groups = groupby(tagged, key=itemgetter(0))
            number, group = next(groups, (None, iter(())))
            for wanted in range(len(batch)):
                yield (sentence for _, sentence in group) if number == wanted else iter(())
                if number == wanted:
                    number, group = next(groups, (None, iter(())))

    def tagged(
        self, texts: Sequence[str], sentences: Iterable[Parsed], sought: Set[int] | None = None
    ) -> Iterator[tuple[int, TaggedSentence]]:
        """Each of the texts' parsed sentences with its words, after the number of its text."""
        for batch in batches(sentences, lambda sentence: len(sentence.tokens), _BATCH_TOKENS):
            with one_at_a_time():
                found = [(tokens, self._mentions(tokens, sought)) for _, tokens in batch]
                rankings = iter(self.rank(found))
            for (document, tokens), (_, mentions) in zip(batch, found, strict=True):
                own, words = list(islice(rankings, len(mentions))), list[Word]()
                for place in settled(mentions, [ranking.logit for ranking in own]):
                    first, last = tokens[mentions[place].start], tokens[mentions[place].end - 1]
                    apart = not words or words[-1].end <= first.start  # `gimme` is two tokens
                    if apart and own[place].confidences[0] >= self.min_confidence:
                        words.append(self.word(texts[document], first.start, last.end, own[place]))
                yield document, TaggedSentence(tokens, words)

    def _parsed(self, texts: Sequence[Text]) -> Iterator[Parsed]:
        for raw, run in groupby(enumerate(texts), key=lambda pair: pair[1].tokens is None):
            numbers, own = zip(*run, strict=True)
            if raw:
                found = self.language.analyse((text.text for text in own), self.inventory)
                yield from (Parsed(numbers[place], tokens) for place, tokens in found)
            else:
                yield from map(
                    Parsed, numbers, self.language.analyse_tokens([t.tokens for t in own])
                )

    def _mentions(self, tokens: Sequence[Token], sought: Set[int] | None) -> list[Mention]:
        mentions = self.finder.mentions(tokens)
        hopeless = sought is not None and all(sought.isdisjoint(m.senses) for m in mentions)
        return [] if hopeless else mentions

    def rank(self, found: Sequence[tuple[Sequence[Token], Sequence[Mention]]]) -> list[Ranking]:
        """The ranking of each mention, given each sentence's tokens and mentions."""
        senses = [mention.senses for _, mentions in found for mention in mentions]
        if not senses:
            return []
        scorer = self.scorer.covering(sense for own in senses for sense in own)
        rankings, states = list[Ranking](), self.states(found)
        for start in range(0, len(senses), _WORDS_SCORED_AT_ONCE):
            part = slice(start, start + _WORDS_SCORED_AT_ONCE)
            scores = scorer.scores(states[:, part], [list(own) for own in senses[part]])
            logits = scores / (scorer.temperature or USUAL_TEMPERATURE)
            rankings += map(_ranking, logits, senses[part])
        return rankings

    def states(self, found: Sequence[tuple[Sequence[Token], Sequence[Mention]]]) -> Tensor:
        """The mentions' vectors: `[layers, mentions, dimension]`."""
        sentences = [
            Sentence("", 0, [t.text for t in tokens], [Target(m.start, m.end) for m in mentions])
            for tokens, mentions in found
        ]
        return self.source.encoder.encode(sentences)

    def word(self, text: str, start: int, end: int, ranking: Ranking) -> Word:
        described = self.dictionary.described
        (best, confidence), *others = zip(ranking.senses, ranking.confidences, strict=True)
        candidates = tuple(Candidate(**described(sense), confidence=p) for sense, p in others)
        fields = described(best) | {"start": start, "end": end, "text": text[start:end]}
        return Word(**fields, confidence=confidence, others=candidates)


def _ranking(logits: Tensor, penalties: dict[int, float]) -> Ranking:
    logits = logits[: len(penalties)] - torch.tensor([*penalties.values()])
    logits, order = logits.sort(descending=True, stable=True)
    senses = list(penalties)
    ranked = [senses[place] for place in order.tolist()]
    return Ranking(ranked, logits.softmax(0).tolist(), float(logits[0]))
