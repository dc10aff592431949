"""The mean vector of each annotated sense."""

from collections.abc import Mapping
from typing import NamedTuple, Self

import torch
from torch import Tensor

from lmms_pl.senses.sums import SenseSums


class Centroids(NamedTuple):
    senses: Tensor  # [senses], inventory ids in ascending order
    vectors: Tensor  # [senses, dimension]
    counts: Tensor  # [senses]: how many annotations each has

    @classmethod
    def from_sums(cls, sums: SenseSums, ids: Mapping[str, int]) -> Self:
        """The centroids of sums that have one layer. Keys with the same id share a centroid."""
        senses = torch.tensor([ids[key] for key in sums.keys]).long()
        return cls._means(senses, sums.vectors[0], sums.counts.float())

    def of(self, senses: Tensor) -> tuple[Tensor, Tensor]:
        """The centroids of any senses, and their counts. Both are zero for a sense with none."""
        return self.pick(self.vectors, senses), self.pick(self.counts, senses)

    def pick(self, values: Tensor, senses: Tensor) -> Tensor:
        """Look up any senses in `values`, which has a row for each centroid. Others get zeros."""
        found = torch.isin(senses, self.senses)
        picked = values.new_zeros(len(senses), *values.shape[1:])
        picked[found] = values[torch.searchsorted(self.senses, senses[found])]
        return picked

    def only(self, kept: Tensor) -> Self:
        """The centroids that a mask of `[senses]` keeps."""
        return type(self)(self.senses[kept], self.vectors[kept], self.counts[kept])

    def joined(self, other: Self, weight: float) -> Self:
        """The centroids of both sets of annotations, where the other's count `weight` times."""
        counts = torch.cat([self.counts, weight * other.counts])
        sums = torch.cat([self.vectors, other.vectors]).mul_(counts[:, None])
        return self._means(torch.cat([self.senses, other.senses]), sums, counts)

    @classmethod
    def _means(cls, senses: Tensor, sums: Tensor, counts: Tensor) -> Self:
        unique, rows = senses.unique(return_inverse=True)
        totals = torch.zeros(len(unique)).index_add_(0, rows, counts)
        vectors = sums.new_zeros(len(unique), sums.shape[1]).index_add_(0, rows, sums)
        return cls(unique, vectors.div_(totals[:, None]), totals)
