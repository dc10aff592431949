"""From texts to words with senses: what the Python API, the command and the component share."""

from collections.abc import Collection, Iterable, Iterator, Sequence
from functools import cached_property
from itertools import islice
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
from lmms_pl.tagging.finding import Finder, Mention, settled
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


class SenseSource(Protocol):
    """An opened table, or the pipeline that builds one."""

    @property
    def inventory(self) -> Inventory: ...

    @property
    def encoder(self) -> Encoder: ...

    def scorer_for_text(self) -> Scorer: ...


class Annotator:
    """Gives texts their senses. `lemmas` are the only words to tag, if they are given."""

    def __init__(self, source: SenseSource, lemmas: Collection[str] | None = None) -> None:
        self.source, self.inventory = source, source.inventory
        if unknown := [word for word in lemmas or () if not self.inventory.candidates(word)]:
            raise ConfigError(f"task.lemmas: {self.inventory.name} lacks {', '.join(unknown)}.")
        self.language = language_of(self.inventory)
        self.finder = Finder(self.inventory, self.language, lemmas)

    @cached_property
    def scorer(self) -> Scorer:
        """The source's scorer. It is made at the first word, since it may have to be built."""
        return self.source.scorer_for_text()

    def tag(self, texts: Iterable[str], at_once: int = BATCH_CHARACTERS) -> Iterator[list[Word]]:
        """Each text's words. It reads `at_once` characters ahead."""
        for batch in batches(texts, len, at_once):
            yield from self.words(batch, self.language.analyse(batch))

    @one_at_a_time()
    def words(self, texts: Sequence[str], sentences: Iterable[Parsed]) -> list[list[Word]]:
        """Each text's words, given the parsed sentences of all the texts."""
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
        inventory = self.inventory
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


def _ranking(logits: Tensor, penalties: dict[int, float]) -> Ranking:
    logits = logits[: len(penalties)] - torch.tensor([*penalties.values()])
    logits, order = logits.sort(descending=True, stable=True)
    senses = list(penalties)
    ranked = [senses[place] for place in order.tolist()]
    return Ranking(ranked, logits.softmax(0).tolist(), float(logits[0]))
