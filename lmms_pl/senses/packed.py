"""Vectors in which one byte stands for several dimensions: product quantisation."""

from dataclasses import dataclass

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor
from torch.nn.functional import embedding, pad

from lmms_pl.threads import cached_property

ENTRIES = 256  # of a codebook: as many as a byte can name

# Values of `PackedVectors.tier_of`.
FINE, COARSE, NO_TIER = 0, 1, 2


@dataclass(frozen=True, eq=False)
class Tier:
    """Vectors that are packed equally tightly.

    The dimensions are cut into parts of `span`. A vector's code for a part names the row of the
    codebook that has its numbers in that part.
    """

    codes: Tensor  # uint8 [rows, parts]
    codebook: Tensor  # [ENTRIES, width]
    span: int

    def unpack(self, rows: Tensor) -> Tensor:
        """Some vectors, `[rows, width]`, in float32."""
        entries = self.codes[rows].int() + ENTRIES * torch.arange(len(self._parts)).int()
        parts = embedding(entries, self._parts.flatten(0, 1))
        return parts.flatten(1)[:, : self.codebook.shape[1]]

    def cosines(self, vector: Tensor) -> Tensor:
        """Each row's cosine with a vector of unit length, `[rows]`, with nothing unpacked."""
        products = self._parts * self._cut(vector[None])
        return self._add_up(products.sum(dim=2)) / self._lengths

    @cached_property
    def _lengths(self) -> Tensor:
        return self._add_up(self._parts.square().sum(dim=2)).sqrt()

    @cached_property
    def _codes_by_part(self) -> NDArray[np.uint8]:
        """`[parts, rows]`, in which order a scan of every row takes half the time."""
        return np.ascontiguousarray(self.codes.numpy().T)

    @cached_property
    def _parts(self) -> Tensor:
        return self._cut(self.codebook.float()).contiguous()

    def _cut(self, vectors: Tensor) -> Tensor:
        """From `[rows, width]` to `[parts, rows, span]`. Zeros fill up the last part."""
        filled = pad(vectors, (0, -vectors.shape[1] % self.span))
        return filled.view(len(vectors), -1, self.span).transpose(0, 1)

    def _add_up(self, values: Tensor) -> Tensor:
        """For each row, the sum of those of `[parts, ENTRIES]` that its codes name."""
        sums = np.zeros(len(self.codes), dtype=np.float32)
        for own, codes in zip(values.numpy(), self._codes_by_part, strict=True):
            sums += own.take(codes)
        return torch.from_numpy(sums)


@dataclass(frozen=True, eq=False)
class PackedVectors:
    """Stands in for a tensor `[rows, width]`, and unpacks only the rows that are asked for."""

    tier_of: Tensor  # uint8 [rows]: FINE, COARSE, or NO_TIER for a row of zeros
    tiers: tuple[Tier, ...]  # the fine and the coarse; each has its rows in the table's order

    @property
    def shape(self) -> tuple[int, int]:
        return len(self.tier_of), self.tiers[FINE].codebook.shape[1]

    def index_select(self, dimension: int, rows: Tensor) -> Tensor:
        """Some rows in float32, as `Tensor.index_select(0, rows)` gives them."""
        vectors, tier_of = torch.zeros(len(rows), self.shape[1]), self.tier_of[rows]
        for number, tier in enumerate(self.tiers):
            vectors[tier_of == number] = tier.unpack(self._place_in_tier[rows[tier_of == number]])
        return vectors

    def cosines(self, vector: Tensor) -> Tensor:
        """Each row's cosine with a vector of unit length: `[rows]`."""
        found = torch.zeros(len(self.tier_of))
        for number, tier in enumerate(self.tiers):
            found[self.tier_of == number] = tier.cosines(vector)
        return found

    @cached_property
    def _place_in_tier(self) -> Tensor:
        places = torch.zeros(len(self.tier_of), dtype=torch.long)
        for number, tier in enumerate(self.tiers):
            places[self.tier_of == number] = torch.arange(len(tier.codes))
        return places
