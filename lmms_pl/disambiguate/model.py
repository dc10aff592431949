"""The one model behind every door: an inventory, an encoder, a table and some stages."""

import math
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import groupby
from pathlib import Path
from typing import NamedTuple, Self

import numpy as np

from lmms_pl.disambiguate.definitions import DefinitionEmbedder
from lmms_pl.disambiguate.stages import Candidates, Stage, usual_stages
from lmms_pl.disambiguate.vector_cache import encoded
from lmms_pl.encoders.encoder import Encoder
from lmms_pl.lexicon.dictionary import Dictionary
from lmms_pl.lexicon.inventory import Entry, Ids, Inventory
from lmms_pl.storage.errors import ConfigError
from lmms_pl.storage.threads import cached_property, one_at_a_time, one_blas_thread
from lmms_pl.tables.matching import TIE, first_best
from lmms_pl.tables.rows import Floats, Origin
from lmms_pl.tables.table import SenseTable
from lmms_pl.text.mentions import Mention
from lmms_pl.text.sentences import Sentence, Target

_MENTIONS_AT_ONCE = 512

# Before the encoder is heard, the odds that a word is used in one of its senses, as logarithms: in
# a wordnet, which has nearly all senses; in an inventory of the user's; and for a term that looks
# like a name or a function word.
_ODDS_IN_WORDNET, _ODDS_IN_GLOSSARY, _ODDS_OF_A_LOOKALIKE = 3.0, 1.0, 0.0


class Ranking(NamedTuple):
    """A mention's senses, likeliest first."""

    senses: list[int]
    confidences: list[float]  # what they lack of 1 is the chance that none is right
    logit: float  # of the first


class DeferredTable:
    """A table that is made at its first use, which for one that must be built takes minutes.

    Args:
        make: it is told the first senses that are wanted, so that it can encode for them at once.
    """

    def __init__(self, make: Callable[[Ids], SenseTable]) -> None:
        self._make = make
        self._table: SenseTable | None = None

    def with_senses(self, senses: Ids) -> SenseTable:
        if self._table is None:
            self._table = self._make(senses)
        self._table.rows.prepare(self._table.rows_of(senses))
        return self._table


@dataclass(frozen=True, eq=False)
class SenseModel:
    """Ranks the senses of mentions. `load` opens one, and `build` makes one.

    Args:
        stages: they adjust the logits, in this order.
        folder: that of a stored table which holds all of this model's senses, if there is one.
        finish: makes the table ready to be stored, if it needs more than its rows for that.
        check_encoder: raises if the encoder's vectors are not in the table's space.
    """

    inventory: Inventory
    encoder: Encoder
    deferred: DeferredTable
    stages: Sequence[Stage]
    folder: Path | None = None
    finish: Callable[[SenseTable], SenseTable] | None = None
    check_encoder: Callable[[], None] | None = None

    @classmethod
    def of(cls, inventory: Inventory, encoder: Encoder, make: Callable[[Ids], SenseTable]) -> Self:
        """Return a model with the usual stages, whose table `make` gives at its first use."""
        return cls(inventory, encoder, DeferredTable(make), usual_stages(inventory))

    @property
    def table(self) -> SenseTable:
        return self.prepare([])

    @cached_property
    def checked_encoder(self) -> Encoder:
        """The encoder, known to fit the table. Checking may download it, so look-ups do not."""
        if self.check_encoder:
            self.check_encoder()
        return self.encoder

    @cached_property
    def dictionary(self) -> Dictionary:
        return Dictionary(self.inventory)

    @one_at_a_time()
    def prepare(self, senses: Iterable[int] | None = None) -> SenseTable:
        """Return the table, with the rows of some senses made, or by default those of all."""
        wanted = range(len(self.inventory.keys)) if senses is None else senses
        return self.deferred.with_senses(np.fromiter(wanted, np.int64))

    def whole_table(self) -> SenseTable:
        """Return the table with every row, ready to be stored."""
        return self.finish(self.prepare()) if self.finish else self.prepare()

    def with_stage(self, stage: Stage) -> Self:
        """Return a model that runs one more stage, after the others."""
        return replace(self, stages=[*self.stages, stage])

    def extended(self, entries: Sequence[Entry], examples: Sequence[Sequence[str]] = ()) -> Self:
        """Return a model with more senses, whose vectors come from their definitions."""
        if not entries:
            return self
        inventory = self.inventory.extended(entries, examples)
        deferred = DeferredTable(lambda _: self.embedder.extended_table(inventory))
        return replace(self, inventory=inventory, deferred=deferred, folder=None)

    @cached_property
    def embedder(self) -> DefinitionEmbedder:
        return DefinitionEmbedder(self.table, self.checked_encoder)

    @one_at_a_time()
    def encode(self, mentions: Sequence[Mention]) -> Floats:
        """Return `[layers, mentions, dimension]`. Mentions of one sentence share its encoding."""
        runs = (list(run) for _, run in groupby(mentions, key=lambda mention: id(mention.tokens)))
        return encoded(self.checked_encoder, self.table.space, list(map(sentence_of, runs)))

    @one_at_a_time()
    def rank(self, mentions: Sequence[Mention], states: Floats | None = None) -> list[Ranking]:
        """Rank each mention's senses. A tie goes to an annotated sense, and then to the earlier.

        Args:
            states: what `encode` gives for the mentions, if that is at hand.
        """
        if not mentions:
            return []
        table = self.prepare(sense for mention in mentions for sense in mention.senses)
        states = self.encode(mentions) if states is None else states
        starts = range(0, len(mentions), _MENTIONS_AT_ONCE)
        parts = (slice(start, start + _MENTIONS_AT_ONCE) for start in starts)
        batches = (Candidates(table, mentions[part], states[:, part]) for part in parts)
        with one_blas_thread():
            return [ranking for batch in batches for ranking in self._rankings(batch)]

    def scores(self, states: Floats, senses: Sequence[Sequence[int]]) -> Floats:
        """Return `[words, candidates]`: the logits of bare words, on the scale of cosines."""
        table = self.prepare(sense for word in senses for sense in word)
        mentions = [Mention((), 0, 0, dict.fromkeys(word, 0.0)) for word in senses]
        return self._logits(Candidates(table, mentions, states)) * table.temperature

    def _logits(self, candidates: Candidates) -> Floats:
        logits = candidates.cosines / candidates.table.temperature
        for stage in self.stages:
            shape, logits = logits.shape, stage.adjust(candidates, logits)
            is_array = isinstance(logits, np.ndarray) and logits.shape == shape
            if not is_array or np.isnan(logits[candidates.is_real]).any():
                raise ConfigError(
                    f"{type(stage).__name__}.adjust must return a NumPy array with the shape of "
                    f"its logits, {shape}, and no NaN."
                )
        return np.where(candidates.is_real, logits, -np.inf)

    def _rankings(self, candidates: Candidates) -> Iterator[Ranking]:
        table, logits, words = candidates.table, self._logits(candidates), candidates.mentions
        annotated = candidates.padded(table.rows.origins(candidates.rows) == Origin.ANNOTATED) > 0
        best = np.arange(len(words)), first_best(logits, annotated, TIE / table.temperature)
        sort_key = -logits
        sort_key[best] = -np.inf
        order = np.argsort(sort_key, axis=1, kind="stable")

        # A word with no senses, or with none that a stage allows, has no confidence to share.
        top = np.maximum(logits.max(axis=1, keepdims=True), np.finfo(np.float32).min)
        shares = np.exp(np.take_along_axis(logits, order, axis=1) - top)
        shares /= np.maximum(shares.sum(axis=1, keepdims=True), 1)
        if weights := table.calibration.none_fits_weights:
            scores = (logits + candidates.penalties)[best] * table.temperature
            features = table.none_fits_features(candidates.senses[best].clip(0), scores.clip(-1e3))
            log_odds = features @ np.array(weights) + list(map(self._prior_odds, words))
            some_sense_fits = np.exp(-np.logaddexp(0, -log_odds))
            shares *= some_sense_fits[:, None]

        senses = np.take_along_axis(candidates.senses, order, axis=1)[candidates.is_real].tolist()
        chances, end = shares[candidates.is_real].tolist(), 0
        for word, logit in zip(words, logits[best].tolist(), strict=True):
            start, end = end, end + len(word.senses)
            yield Ranking(senses[start:end], chances[start:end], logit)

    def _prior_odds(self, mention: Mention) -> float:
        if mention.corrected:
            return math.inf
        if mention.lookalike:
            return _ODDS_OF_A_LOOKALIKE
        return _ODDS_IN_WORDNET if self.inventory.is_wordnet else _ODDS_IN_GLOSSARY


def sentence_of(mentions: Sequence[Mention]) -> Sentence:
    """Return the sentence that some mentions share, with them as its targets."""
    words = [token.text for token in mentions[0].tokens]
    return Sentence("", 0, words, [Target(mention.start, mention.end) for mention in mentions])
