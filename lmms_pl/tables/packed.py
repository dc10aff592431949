"""Vectors in which one byte stands for several dimensions: product quantisation."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from lmms_pl.lexicon.inventory import Ids
from lmms_pl.storage.threads import cached_property

ENTRIES = 256  # of a codebook: as many as a byte can name

# Values of `PackedVectors.tier_of`.
FINE, COARSE, NO_TIER = 0, 1, 2

_Floats = NDArray[np.float32]


@dataclass(frozen=True, eq=False)
class Tier:
    """Vectors that are packed equally tightly.

    The dimensions are cut into parts of `span`. A vector's code for a part names the row of the
    codebook that has its numbers in that part.
    """

    codes: NDArray[np.uint8]  # [rows, parts]
    codebook: NDArray[np.float16]  # [ENTRIES, width]
    span: int

    def unpack(self, rows: Ids) -> _Floats:
        """Return some vectors, `[rows, width]`."""
        parts, entries = len(self._parts), self._parts.reshape(-1, self.span)
        found = entries.take(self.codes[rows] + ENTRIES * np.arange(parts), axis=0)
        return found.reshape(len(rows), parts * self.span)[:, : self.codebook.shape[1]]

    def cosines(self, unit: _Floats) -> _Floats:
        """Return each row's cosine with a vector of unit length, with nothing unpacked."""
        return self._add_up(np.vecdot(self._parts, self._cut(unit[None]))) / self._lengths

    @cached_property
    def _lengths(self) -> _Floats:
        return np.sqrt(self._add_up(np.vecdot(self._parts, self._parts)))

    @cached_property
    def _codes_by_part(self) -> NDArray[np.uint8]:
        """`[parts, rows]`, in which order a scan of every row takes half the time."""
        return np.ascontiguousarray(self.codes.T)

    @cached_property
    def _parts(self) -> _Floats:
        return np.ascontiguousarray(self._cut(self.codebook.astype(np.float32)))

    def _cut(self, vectors: _Floats) -> _Floats:
        """Reshape `[rows, width]` to `[parts, rows, span]`. Zeros fill up the last part."""
        filled = np.pad(vectors, ((0, 0), (0, -vectors.shape[1] % self.span)))
        return filled.reshape(len(vectors), -1, self.span).swapaxes(0, 1)

    def _add_up(self, values: _Floats) -> _Floats:
        """For each row, sum those of `[parts, ENTRIES]` that its codes name."""
        sums = np.zeros(len(self.codes), np.float32)
        for part, codes in zip(values, self._codes_by_part, strict=True):
            sums += part.take(codes)
        return sums


@dataclass(frozen=True, eq=False)
class PackedVectors:
    """Stands in for an array `[rows, width]`, and unpacks only the rows that are asked for."""

    tier_of: NDArray[np.uint8]  # [rows]: FINE, COARSE, or NO_TIER for a row of zeros
    tiers: tuple[Tier, ...]  # the fine and the coarse; each has its rows in the table's order

    @property
    def shape(self) -> tuple[int, int]:
        return len(self.tier_of), self.tiers[FINE].codebook.shape[1]

    def unpack(self, rows: Ids) -> _Floats:
        """Return some vectors, `[rows, width]`."""
        vectors, tier_of = np.zeros((len(rows), self.shape[1]), np.float32), self.tier_of[rows]
        for number, tier in enumerate(self.tiers):
            vectors[tier_of == number] = tier.unpack(self._place_in_tier[rows[tier_of == number]])
        return vectors

    def cosines(self, unit: _Floats) -> _Floats:
        """Return each row's cosine with a vector of unit length."""
        found = np.zeros(len(self.tier_of), np.float32)
        for number, tier in enumerate(self.tiers):
            found[self.tier_of == number] = tier.cosines(unit)
        return found

    @cached_property
    def _place_in_tier(self) -> Ids:
        places = np.zeros(len(self.tier_of), np.int64)
        for number, tier in enumerate(self.tiers):
            places[self.tier_of == number] = np.arange(len(tier.codes))
        return places
