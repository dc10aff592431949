"""The stages of ranking. Each adjusts the logits of words' senses for one reason."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, Protocol

import numpy as np
from numpy.typing import NDArray

from lmms_pl.lexicon.inventory import Ids, Inventory
from lmms_pl.lexicon.language_codes import ENGLISH
from lmms_pl.storage.threads import cached_property
from lmms_pl.tables.rows import Floats, normalised
from lmms_pl.tables.table import SenseTable
from lmms_pl.text.mentions import Mention

_COGNATE_PENALTY = 0.2  # the most that costs nothing on the Spanish and Dutch parts of ELEXIS


@dataclass(frozen=True, eq=False)
class Candidates:
    """Some mentions, each with its senses. Arrays are `[mentions, candidates]`, and are padded."""

    table: SenseTable
    mentions: Sequence[Mention]
    states: Floats  # [layers, mentions, dimension]

    @cached_property
    def is_real(self) -> NDArray[np.bool_]:
        """False for padding."""
        counts = np.array([len(mention.senses) for mention in self.mentions])
        return np.arange(counts.max(initial=1)) < counts[:, None]

    @cached_property
    def senses(self) -> Ids:
        """Ids in `table.inventory`, padded with -1."""
        return self.padded([sense for mention in self.mentions for sense in mention.senses], -1)

    @cached_property
    def rows(self) -> Ids:
        """The table's row for each real candidate, in one flat array."""
        return self.table.rows_of(self.senses[self.is_real])

    @cached_property
    def cosines(self) -> Floats:
        """Of each mention with each of its senses, padded with minus infinity."""
        return self.table.similarities(self.states, self.senses)

    @cached_property
    def priors(self) -> Floats:
        return self.padded(self.table.rows.priors(self.rows))

    @cached_property
    def penalties(self) -> Floats:
        """What the analysis of the sentence holds against each sense, in logits."""
        return self.padded([x for mention in self.mentions for x in mention.senses.values()])

    def padded(self, values: Sequence[float] | NDArray[Any], padding: int = 0) -> NDArray[Any]:
        """Lay out a value for each real candidate as `[mentions, candidates]`."""
        grid = np.full(self.is_real.shape, padding, np.int64 if padding else np.float32)
        grid[self.is_real] = values
        return grid


class Stage(Protocol):
    """One reason to prefer some senses. A `SenseModel` runs its stages in order."""

    def adjust(self, candidates: Candidates, logits: Floats) -> Floats:
        """Return new logits, `[mentions, candidates]`. The first stage gets the scaled cosines."""


class Frequency(Stage):
    """Favours frequent senses, by the table's prior."""

    def adjust(self, candidates: Candidates, logits: Floats) -> Floats:
        return logits + candidates.priors / candidates.table.temperature


class Grammar(Stage):
    """Counts against a sense whose lemma, part of speech or capitals disagree with the text's."""

    def adjust(self, candidates: Candidates, logits: Floats) -> Floats:
        return logits - candidates.penalties


class Cognates(Stage):
    """Offsets the pull of the English word that a word of another language resembles.

    Any use of Spanish `banco` lies near all the synsets of English `bank`, since those were learned
    from that word. They make up most of its candidates' mean, so nearness to that is penalised.
    A word's penalties add up to zero, and its terms have none.
    """

    def adjust(self, candidates: Candidates, logits: Floats) -> Floats:
        table = candidates.table
        learned = candidates.is_real & (candidates.senses < len(table.inventory.root.keys))
        penalties = np.zeros_like(logits)
        counts = learned.sum(axis=1)
        vectors = table.rows.vectors(table.rows_of(candidates.senses[learned]))
        for word, senses in enumerate(np.split(vectors, counts.cumsum()[:-1])):
            if len(senses) > 1:
                nearness = senses @ normalised(senses.sum(axis=0))
                penalties[word, learned[word]] = nearness - nearness.mean()
        return logits - _COGNATE_PENALTY / table.temperature * penalties


def usual_stages(inventory: Inventory) -> list[Stage]:
    is_translated = inventory.is_wordnet and inventory.language != ENGLISH
    return [Frequency(), Grammar(), *([Cognates()] if is_translated else [])]
