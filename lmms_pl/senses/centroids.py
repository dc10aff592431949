"""The mean vector of each annotated sense."""

from collections.abc import Iterable, Mapping
from typing import NamedTuple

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
    return Centroids(senses, centroids.div_(totals[:, None]))
