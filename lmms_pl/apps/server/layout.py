"""Vectors as points on a plane, for the page's map of senses."""

import numpy as np
from numpy.typing import NDArray
from scipy.spatial.distance import cdist

_ROUNDS = 100


def on_a_plane(vectors: NDArray[np.floating]) -> NDArray[np.floating]:
    """Return points `[vectors, 2]` in the unit disc, as far apart as the vectors are, or nearly.

    It starts from their first two principal components, and lowers the stress by majorisation.

    >>> points = on_a_plane(np.array([[0.0, 0, 7], [3, 0, 7], [0, 4, 7]]))
    >>> sides = cdist(points, points)[np.triu_indices(3, 1)]
    >>> (3 * sides / sides[0]).round(2).tolist()
    [3.0, 4.0, 5.0]
    """
    if len(vectors) < 2:
        return np.zeros((len(vectors), 2))
    axes, lengths, _ = np.linalg.svd(vectors - vectors.mean(axis=0), full_matrices=False)
    points, wanted = axes[:, :2] * lengths[:2], cdist(vectors, vectors)
    for _ in range(_ROUNDS):
        apart = cdist(points, points)
        stretch = np.divide(wanted, apart, out=np.zeros_like(wanted), where=apart > 0)
        points = (stretch.sum(axis=1, keepdims=True) * points - stretch @ points) / len(points)
    return np.asarray(points / max(np.linalg.norm(points, axis=1).max(), 1e-9))
