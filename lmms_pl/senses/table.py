"""Sense vectors, with what is needed to compare words against them."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import torch
from torch import Tensor

from lmms_pl.senses.neighbours import nearest_candidates
from lmms_pl.senses.propagation import Origin


class _Place(NamedTuple):
    row: int
    inferred: bool


@dataclass(frozen=True, eq=False)
class SenseTable:
    """Vectors for some or all of an inventory's senses."""

    senses: Tensor  # [senses], inventory ids
    vectors: Tensor  # [senses, width], of unit length
    origins: Tensor  # [senses], values of Origin
    weights: Tensor  # [layers]

    def queries(self, states: Tensor) -> Tensor:
        """Words' vectors `[layers, words, dimension]`, brought into the table's space."""
        pooled: Tensor = torch.tensordot(self.weights, states, dims=1)
        # A table of concatenated vectors meets the word once in each of its parts.
        return pooled.repeat(1, self.vectors.shape[1] // pooled.shape[1])

    def disambiguate(self, states: Tensor, candidates: Sequence[Sequence[int]]) -> list[int | None]:
        """Each word's nearest candidate. Ties go to annotated senses, then by the given order."""
        places = self._places
        ordered = [sorted(word, key=lambda sense: places[sense].inferred) for word in candidates]
        rows = [[places[sense].row for sense in word] for word in ordered]
        nearest = nearest_candidates(self.queries(states), self.vectors, rows)
        return [None if row is None else int(self.senses[row]) for row in nearest]

    @cached_property
    def _places(self) -> dict[int, _Place]:
        pairs = zip(self.senses.tolist(), (self.origins != Origin.ANNOTATED).tolist(), strict=True)
        return {sense: _Place(row, inferred) for row, (sense, inferred) in enumerate(pairs)}
