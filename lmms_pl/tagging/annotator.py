"""From texts to words with senses: what the Python API, the command and the component share."""

from collections.abc import Collection, Iterable, Iterator, Sequence
from functools import cached_property
from itertools import islice
from typing import NamedTuple

import torch
from torch import Tensor

from lmms_pl.building.builder import Builder
from lmms_pl.building.growing import GrowingTable
from lmms_pl.corpora.sentence import Sentence, Target
from lmms_pl.errors import ConfigError
from lmms_pl.inventory.inventory import Inventory
from lmms_pl.tagging.analysis import Parsed, Token, analyse
from lmms_pl.tagging.batches import batches
from lmms_pl.tagging.finding import Finder, Mention, settled
from lmms_pl.tagging.readings import Doubts
from lmms_pl.tagging.words import Candidate, Word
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


class Annotator:
    """`lemmas` are the only words to tag, if they are given."""

    def __init__(self, builder: Builder, lemmas: Collection[str] | None = None) -> None:
        self.builder, self.lemmas = builder, lemmas

    @cached_property
    def finder(self) -> Finder:
        inventory = self.builder.inventory
        if unknown := [word for word in self.lemmas or () if not inventory.candidates(word)]:
            raise ConfigError(f"task.lemmas: {inventory.name} lacks {', '.join(unknown)}.")
        return Finder(inventory, self.lemmas)

    @cached_property
    def table(self) -> GrowingTable:
        return self.builder.growing_table()

    def tag(self, texts: Iterable[str], at_once: int = BATCH_CHARACTERS) -> Iterator[list[Word]]:
        """Each text's words. It reads `at_once` characters ahead."""
        for batch in batches(texts, len, at_once):
            yield from self.words(batch, analyse(batch))

    @one_at_a_time()
    def words(self, texts: Sequence[str], sentences: Iterable[Parsed]) -> list[list[Word]]:
        """Each text's, given the sentences of them all."""
        words: list[list[Word]] = [[] for _ in texts]
        for batch in batches(sentences, lambda sentence: len(sentence.tokens), _BATCH_TOKENS):
            found = [(tokens, self.finder.mentions(tokens)) for _, tokens in batch]
            rankings = iter(self.rank(found))
            for (document, tokens), (_, mentions) in zip(batch, found, strict=True):
                own = list(islice(rankings, len(mentions)))
                for place in settled(mentions, [ranking.logit for ranking in own]):
                    first, last = tokens[mentions[place].start], tokens[mentions[place].end - 1]
                    word = self.word(texts[document], first.start, last.end, own[place])
                    words[document].append(word)
        return words

    def rank(self, found: Sequence[tuple[Sequence[Token], Sequence[Mention]]]) -> list[Ranking]:
        """One for each mention of each sentence."""
        doubts = [mention.doubts for _, mentions in found for mention in mentions]
        if not doubts:
            return []
        table = self.table.covering(sense for own in doubts for sense in own)
        rankings, states = list[Ranking](), self.states(found)
        for start in range(0, len(doubts), _WORDS_SCORED_AT_ONCE):
            part = slice(start, start + _WORDS_SCORED_AT_ONCE)
            scores = table.scores(states[:, part], [list(own) for own in doubts[part]])
            logits = scores / (table.temperature or USUAL_TEMPERATURE)
            rankings += map(_ranking, logits, doubts[part])
        return rankings

    def states(self, found: Sequence[tuple[Sequence[Token], Sequence[Mention]]]) -> Tensor:
        """`[layers, mentions, dimension]`."""
        return self.builder.passes.states(
            [
                Sentence(
                    "", 0, [token.text for token in tokens], [Target(*m[:2]) for m in mentions]
                )
                for tokens, mentions in found
            ]
        )

    def word(self, text: str, start: int, end: int, ranking: Ranking) -> Word:
        inventory = self.builder.inventory
        (best, confidence), *others = zip(ranking.senses, ranking.confidences, strict=True)
        candidates = tuple(Candidate(*described(inventory, sense), p) for sense, p in others)
        return Word(
            *described(inventory, best), confidence, start, end, text[start:end], candidates
        )


def described(inventory: Inventory, sense: int) -> tuple[str, str, str, str | None, str]:
    """The fields of a `Sense`."""
    synset, lemma = int(inventory.synset_of[sense]), inventory.lemmas[sense].lower()
    name, gloss = inventory.synset_names[synset], inventory.gloss(synset)
    return inventory.label(sense), name, lemma, inventory.pos(synset), gloss


def _ranking(scores: Tensor, doubts: Doubts) -> Ranking:
    logits, order = (scores[: len(doubts)] - torch.tensor([*doubts.values()])).sort(
        descending=True, stable=True
    )
    senses = list(doubts)
    return Ranking(
        [senses[i] for i in order.tolist()], logits.softmax(0).tolist(), float(logits[0])
    )
