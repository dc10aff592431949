"""The mean vector of each annotated sense."""

from collections.abc import Iterable, Mapping
from typing import NamedTuple

import torch
from torch import Tensor


class Sums(NamedTuple):
    """Vectors that belong to senses. A sense may come more than once."""

    senses: Tensor  # [rows], inventory ids
    vectors: Tensor  # [layers, rows, dimension]


class Centroids(NamedTuple):
    senses: Tensor  # [senses], inventory ids in ascending order
    vectors: Tensor  # [views, senses, dimension]


def pool_centroids(
    parts: Iterable[Sums], counts: Mapping[int, int], views: Tensor, dimension: int
) -> Centroids:
    """Add up the parts under each of `[views, layers]`, and divide by each sense's count."""
    senses, totals = torch.tensor(sorted(counts.items())).T.contiguous()
    centroids = torch.zeros(len(views), len(senses), dimension)
    for part in parts:
        rows = torch.searchsorted(senses, part.senses)
        # View by view, since a part can be as large as the result.
        for pooled, weights in zip(centroids, views, strict=True):
            pooled.index_add_(0, rows, torch.tensordot(weights, part.vectors, dims=1))
    return Centroids(senses, centroids.div_(totals[:, None]))
