"""A table that gains its rows as they are needed."""

from collections.abc import Callable, Iterable
from dataclasses import replace

import numpy as np
import torch

from lmms_pl.inventory.inventory import Inventory
from lmms_pl.senses.propagation import Origin
from lmms_pl.senses.table import SenseTable


class GrowingTable:
    """So that a short text costs only the glosses of its own words.

    Args:
        make: gives a table with at least these senses.
    """

    def __init__(self, inventory: Inventory, make: Callable[[Iterable[int]], SenseTable]) -> None:
        self.inventory, self.make = inventory, make
        self.table: SenseTable | None = None
        self.has = np.zeros(len(inventory.keys), dtype=bool)

    def covering(self, senses: Iterable[int] | None = None) -> SenseTable:
        """A table with every row, of which at least these senses' are filled; by default, all."""
        wanted = np.arange(len(self.has)) if senses is None else np.fromiter(senses, dtype=int)
        missing = wanted[~self.has[wanted]]
        if self.table is None or len(missing):
            self.table = self._with(self.make(missing.tolist()))
            self.has[missing] = True
        return self.table

    def _with(self, part: SenseTable) -> SenseTable:
        inventory = self.inventory
        rows = len(inventory.keys if part.level == "sensekey" else inventory.synset_names)
        if len(part.ids) == rows:
            self.has[:] = True
            return part
        table = self.table or replace(
            part,
            ids=torch.arange(rows),
            vectors=part.vectors.new_zeros(rows, part.vectors.shape[1]),
            origins=part.origins.new_full((rows,), Origin.NONE),
            prior=None if part.prior is None else torch.zeros(rows),
        )
        table.vectors[part.ids], table.origins[part.ids] = part.vectors, part.origins
        if table.prior is not None and part.prior is not None:
            table.prior[part.ids] = part.prior
        return table
