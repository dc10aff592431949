"""A scorer for text whose words are not known yet."""

from collections.abc import Iterable
from dataclasses import replace
from typing import Protocol, cast

import numpy as np
import torch
from torch import Tensor

from lmms_pl.inventory.inventory import Inventory
from lmms_pl.senses.propagation import Origin
from lmms_pl.senses.scorer import Candidates, Scorer
from lmms_pl.senses.table import SenseTable


class FitsSenses(Protocol):
    @property
    def inventory(self) -> Inventory: ...

    def fit(self, wanted: Iterable[int]) -> Scorer:
        """A scorer of at least these senses."""


class GrowingScorer(Scorer):
    """Fits each sense when it is first met, so that a short text costs only its own glosses."""

    def __init__(self, fitter: FitsSenses) -> None:
        self._fitter, self._inventory = fitter, fitter.inventory
        self._table: SenseTable | None = None
        self._has = np.zeros(len(self._inventory.keys), dtype=bool)
        self.temperature = self.covering([]).temperature

    def scores(self, states: Tensor, candidates: Candidates) -> Tensor:
        return self.covering(s for own in candidates for s in own).scores(states, candidates)

    def covering(self, senses: Iterable[int] | None = None) -> Scorer:
        """A scorer of at least these senses, or of all. A table keeps the rows that it gains."""
        wanted = np.arange(len(self._has)) if senses is None else np.fromiter(senses, dtype=int)
        missing = wanted[~self._has[wanted]]
        if self._table is None or len(missing):
            if not isinstance(part := self._fitter.fit(missing.tolist()), SenseTable):
                return part
            self._table = self._with(part)
            self._has[missing] = True
        return self._table

    def _with(self, part: SenseTable) -> SenseTable:
        """The table with a row for every sense, and now with this part's rows filled in."""
        inventory = self._inventory
        rows = len(inventory.keys if part.level == "sensekey" else inventory.synset_names)
        table = self._table or replace(
            part,
            ids=torch.arange(rows),
            vectors=torch.zeros(rows, part.vectors.shape[1], dtype=torch.float16),
            origins=part.origins.new_full((rows,), Origin.NONE),
            prior=None if part.prior is None else torch.zeros(rows),
        )
        cast(Tensor, table.vectors)[part.ids], table.origins[part.ids] = part.halves(), part.origins
        if table.prior is not None and part.prior is not None:
            table.prior[part.ids] = part.prior
        return table
