"""The space in which the uses of one sense scatter equally in every direction."""

import torch
from torch import Tensor

from lmms_pl.senses.table import Affine


def deviations(vectors: Tensor, centroids: Tensor, counts: Tensor) -> Tensor:
    """Each annotation less its sense's centroid, scaled up for its own part in that centroid.

    All three have a row for each annotation. A sense's only annotation tells nothing.

    >>> deviations(torch.tensor([[3.0], [5.0]]), torch.tensor([[1.0], [5.0]]), torch.tensor([2, 1]))
    tensor([[2.8284]])
    """
    several = counts > 1
    counts = counts[several, None]
    return (vectors - centroids)[several] * (counts / (counts - 1)).sqrt()


def whitening(centre: Tensor, deviations: Tensor, shrinkage: float) -> Affine:
    """The map that takes `centre` to zero, and the covariance of `deviations` to the identity.

    Args:
        shrinkage: how far the covariance is first moved toward its mean variance. At 1, the map
            only shifts and scales.
    """
    matrix = identity = torch.eye(len(centre))
    if deviations.any():
        covariance = deviations.T @ deviations / len(deviations)
        shrunk = covariance.lerp(covariance.diagonal().mean() * identity, shrinkage)
        variances, axes = torch.linalg.eigh(shrunk.double())
        matrix = (axes * variances.rsqrt() @ axes.T).float()
    return Affine(matrix, -centre @ matrix)
