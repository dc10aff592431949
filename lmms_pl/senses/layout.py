"""Vectors as points on a plane, for a map."""

import torch
from torch import Tensor

_ROUNDS = 100


def on_a_plane(vectors: Tensor) -> Tensor:
    """Points `[vectors, 2]` in the unit disc, as far apart as the vectors are, or nearly.

    It starts from their first two principal components, and lowers the stress by majorisation.

    >>> points = on_a_plane(torch.tensor([[0.0, 0, 7], [3, 0, 7], [0, 4, 7]]))
    >>> sides = torch.pdist(points)
    >>> (3 * sides / sides[0]).round(decimals=2).tolist()
    [3.0, 4.0, 5.0]
    """
    points = torch.zeros(len(vectors), 2)
    if len(vectors) < 2:
        return points
    axes, lengths, _ = torch.linalg.svd(vectors - vectors.mean(dim=0), full_matrices=False)
    points, wanted = axes[:, :2] * lengths[:2], torch.cdist(vectors, vectors)
    for _ in range(_ROUNDS):
        stretch = (wanted / torch.cdist(points, points)).nan_to_num(0, 0).fill_diagonal_(0)
        points = (stretch.sum(dim=1, keepdim=True) * points - stretch @ points) / len(points)
    within_circle: Tensor = points / points.norm(dim=1).max().clamp(min=1e-9)
    return within_circle
