"""From texts to words with senses: what the Python API, the command and the component share."""

import math
from collections.abc import Collection, Iterable, Iterator, Sequence, Set
from itertools import groupby, islice
from operator import itemgetter
from typing import Any, NamedTuple

import torch
from torch import Tensor
from torch.nn.utils.rnn import pad_sequence

from lmms_pl.corpora.sentence import Sentence, Target
from lmms_pl.errors import ConfigError
from lmms_pl.inventory.terms import Term, with_terms
from lmms_pl.languages.batches import batches
from lmms_pl.languages.choosing import language_of
from lmms_pl.languages.language import Parsed, Token
from lmms_pl.senses.scorer import USUAL_TEMPERATURE, Scorer
from lmms_pl.senses.taught import Taught, Teaching
from lmms_pl.tables.source import SenseSource
from lmms_pl.tagging.defining import Definer
from lmms_pl.tagging.dictionary import Dictionary, Examples
from lmms_pl.tagging.finding import Finder, Mention, settled
from lmms_pl.tagging.words import Candidate, TaggedSentence, Word
from lmms_pl.threads import cached_property, one_at_a_time, torch_threads

BATCH_CHARACTERS = 40_000
_BATCH_TOKENS = 8_000
_WORDS_SCORED_AT_ONCE = 512

# Before the model is heard, the odds that a word is used in one of its senses, as logarithms: in a
# wordnet, which has nearly all senses; in an inventory of the user's; and for a term that looks
# like a name or a function word.
_ODDS_IN_WORDNET, _ODDS_IN_OWN, _ODDS_OF_A_LOOKALIKE = 3.0, 1.0, 0.0


class Ranking(NamedTuple):
    """A mention's senses, likeliest first."""

    senses: list[int]
    confidences: list[float]  # what they lack of 1 is the chance that none is right
    logit: float  # of the first


class Text(NamedTuple):
    """A text to tag. If it has `tokens`, it is one sentence."""

    text: str
    tokens: Sequence[Token] | None = None


class Annotator:
    """Gives texts their senses.

    Args:
        lemmas: the only words to tag.
        min_confidence: leave out the words that have less.
        terms: to add to the source's inventory.
    """

    def __init__(
        self,
        source: SenseSource,
        lemmas: Collection[str] | None = None,
        min_confidence: float = 0,
        terms: Sequence[Term] = (),
    ) -> None:
        if not isinstance(min_confidence, int | float) or not 0 <= min_confidence <= 1:
            raise ConfigError(f"min_confidence={min_confidence} must be from 0 to 1, such as 0.7.")
        self.source, self.min_confidence, self.terms = source, min_confidence, terms
        self.inventory = with_terms(source.inventory, terms)
        self.dictionary = Dictionary(self.inventory, self._examples)
        if unknown := [word for word in lemmas or () if not self.inventory.senses_of_typed(word)]:
            raise ConfigError(f"task.lemmas: {self.inventory.name} lacks {', '.join(unknown)}.")
        self.language = language_of(self.inventory)
        self._term_senses = range(len(source.inventory.keys), len(self.inventory.keys))
        self.finder = Finder(self.inventory, self.language, lemmas, terms=self._term_senses)

    @property
    def credits(self) -> list[str]:
        return [*self.inventory.credits, *self.language.credits]

    @cached_property
    def scorer(self) -> Taught:
        """It is made at the first word, since the source's scorer may have to be built."""
        senses = self._term_senses
        terms = self._definer.table(self.inventory, senses, Teaching()) if senses else None
        return Taught(self._untaught, self.inventory, terms)

    @cached_property
    def _untaught(self) -> Scorer:
        return self.source.scorer_for_text()

    @cached_property
    def _definer(self) -> Definer:
        return Definer(self._untaught, self.source.encoder)

    def with_terms(self, terms: Sequence[Term]) -> "Annotator":
        """Another annotator, with these terms in place of its own, and with no corrections."""
        other = Annotator(self.source, self.finder.lemmas, self.min_confidence, terms)
        other._untaught, other._definer = self._untaught, self._definer
        return other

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
            if any(text.text for text in batch):
                with one_at_a_time():
                    self.source.encoder.load()  # before spaCy's pipeline, for a lower peak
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
                    if mentions[place].lookalike and sum(own[place].confidences) < 0.5:
                        continue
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
        mentions = [mention for _, own in found for mention in own]
        if not mentions:
            return []
        scorer = self.scorer.covering(sense for mention in mentions for sense in mention.senses)
        rankings, states = list[Ranking](), self.states(found)
        for start in range(0, len(mentions), _WORDS_SCORED_AT_ONCE):
            part = slice(start, start + _WORDS_SCORED_AT_ONCE)
            with torch_threads(1):
                rankings += self.rank_states(scorer, states[:, part], mentions[part])
        return rankings

    def rank_states(
        self, scorer: Scorer, states: Tensor, mentions: Sequence[Mention]
    ) -> Iterator[Ranking]:
        """The rankings of mentions whose vectors are known: `[layers, mentions, dimension]`."""
        senses = [list(mention.senses) for mention in mentions]
        scores = scorer.scores(states, senses)
        penalties = pad_sequence([torch.tensor([*m.senses.values()]) for m in mentions], True)
        logits = scores / (scorer.temperature or USUAL_TEMPERATURE) - penalties
        logits, order = logits.sort(descending=True, stable=True)
        ranked = [
            [own[place] for place in places[: len(own)]]
            for own, places in zip(senses, order.tolist(), strict=True)
        ]
        best = scores.gather(1, order[:, :1])[:, 0]
        odds = torch.tensor([self._odds_of_fit(mention) for mention in mentions])
        fits = (odds + scorer.evidence_of_fit([own[0] for own in ranked], best)).sigmoid()
        confidences = (logits.softmax(dim=1) * fits[:, None]).tolist()
        for own, shares, logit in zip(ranked, confidences, logits[:, 0].tolist(), strict=True):
            yield Ranking(own, shares[: len(own)], logit)

    def _odds_of_fit(self, mention: Mention) -> float:
        if mention.corrected:
            return math.inf
        if mention.lookalike:
            return _ODDS_OF_A_LOOKALIKE
        return _ODDS_IN_WORDNET if self.inventory.linked_to_wordnet else _ODDS_IN_OWN

    def _examples(self) -> Examples:
        own = self.source.examples() or [()] * len(self.source.inventory.synset_names)
        return [*own, *(term.examples for term in self.terms)]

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
        place = {"start": start, "end": end, "text": text[start:end]}
        fields: dict[str, Any] = described(best) | place
        return Word(**fields, confidence=confidence, others=candidates)
