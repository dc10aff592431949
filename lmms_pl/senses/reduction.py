"""Fewer dimensions, along the axes that matter most."""

from collections.abc import Iterable

import torch
from torch import Tensor


def singular_axes(blocks: Iterable[Tensor], count: int) -> Tensor:
    """The first right singular vectors, `[dimension, count]`, of a matrix given in blocks of rows.

    Multiplying by them is truncated SVD; for centred rows it is PCA.
    """
    gram = torch.zeros((), dtype=torch.float64)
    for block in blocks:
        gram = gram + (block.T @ block).double()
    axes: Tensor = torch.linalg.eigh(gram).eigenvectors.flip(1)[:, :count].float()
    return axes


def principal_components(vectors: Tensor, count: int) -> Tensor:
    """Project `[rows, dimension]` on its main directions, to give `[rows, count]`."""
    centred = vectors - vectors.mean(dim=0)
    return centred @ singular_axes([centred], count)
