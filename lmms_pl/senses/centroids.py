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
        return self.pick(self.vectors[0], senses), self.pick(self.counts, senses)

    def pick(self, values: Tensor, senses: Tensor) -> Tensor:
        """From a value for each of its senses, those of any senses: zeros for those it lacks."""
        found = torch.isin(senses, self.senses)
        picked = values.new_zeros(len(senses), *values.shape[1:])
        picked[found] = values[torch.searchsorted(self.senses, senses[found])]
        return picked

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


def pool_centroids(
    parts: Iterable[Sums], counts: Mapping[int, int], views: int, dimension: int
) -> Centroids:
    """Add up the parts under each view, and divide by each sense's count."""
    senses, totals = torch.tensor(sorted(counts.items())).long().view(-1, 2).T.contiguous()
    centroids = torch.zeros(views, len(senses), dimension)
    for part in parts:
        kept = part.senses >= 0
        rows = torch.searchsorted(senses, part.senses[kept])
        # View by view, since a part can be as large as the result.
        for pooled, weights in zip(centroids, part.mix, strict=True):
            pooled.index_add_(0, rows, torch.tensordot(weights, part.vectors, dims=1)[kept])
    return Centroids(senses, centroids.div_(totals[:, None]), totals.float())
