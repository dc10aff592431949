"""The mean vector of each annotated sense."""

from collections.abc import Iterable, Mapping
from typing import NamedTuple, Self

import torch
from torch import Tensor


class Sums(NamedTuple):
    """Vectors that belong to senses. A sense may come more than once, and -1 is no sense."""

    senses: Tensor  # [rows], inventory ids
    vectors: Tensor  # [stored, rows, dimension]: each layer, or some poolings of the layers
    mix: Tensor  # [views, stored]: how those give the views that are wanted


class Centroids(NamedTuple):
    senses: Tensor  # [senses], inventory ids in ascending order
    vectors: Tensor  # [views, senses, dimension]
    counts: Tensor  # [senses], of annotations

    def of(self, senses: Tensor) -> tuple[Tensor, Tensor]:
        """The first view's centroids of any senses, and their counts: zeros for those it lacks."""
        counts = self.counts_of(senses)
        return self.vectors[0, self._rows(senses)] * (counts[:, None] > 0), counts

    def counts_of(self, senses: Tensor) -> Tensor:
        rows = self._rows(senses)
        return self.counts[rows] * (self.senses[rows] == senses)

    def only(self, kept: Tensor) -> Self:
        return type(self)(self.senses[kept], self.vectors[:, kept], self.counts[kept])

    def joined(self, other: Self, weight: float) -> Self:
        """With the other's annotations too, each of which counts `weight` times."""
        senses, rows = torch.cat([self.senses, other.senses]).unique(return_inverse=True)
        counts = torch.cat([self.counts, weight * other.counts])
        sums = torch.cat([self.vectors, other.vectors], dim=1).mul_(counts[:, None])
        totals = torch.zeros(len(senses)).index_add_(0, rows, counts)
        vectors = sums.new_zeros(len(sums), len(senses), sums.shape[2]).index_add_(1, rows, sums)
        return type(self)(senses, vectors.div_(totals[:, None]), totals)

    def _rows(self, senses: Tensor) -> Tensor:
        return torch.searchsorted(self.senses, senses).clamp_(max=len(self.senses) - 1)


def pool_centroids(
    parts: Iterable[Sums], counts: Mapping[int, int], views: int, dimension: int
) -> Centroids:
    """Add up the parts under each view, and divide by each sense's count."""
    senses, totals = torch.tensor(sorted(counts.items())).T.contiguous()
    centroids = torch.zeros(views, len(senses), dimension)
    for part in parts:
        kept = part.senses >= 0
        rows = torch.searchsorted(senses, part.senses[kept])
        # View by view, since a part can be as large as the result.
        for pooled, weights in zip(centroids, part.mix, strict=True):
            pooled.index_add_(0, rows, torch.tensordot(weights, part.vectors, dims=1)[kept])
    return Centroids(senses, centroids.div_(totals[:, None]), totals.float())
