"""Weighted least squares, in closed form."""

from typing import NamedTuple, Self

import torch
from torch import Tensor


def mixing_weights(parts: Tensor, targets: Tensor, weights: Tensor) -> Tensor:
    """One number for each of `[rows, parts, width]`, so that their sum is nearest the targets.

    >>> parts = torch.tensor([[[1.0, 0.0], [0.0, 2.0], [0.0, 0.0]]])
    >>> mixing_weights(parts, torch.tensor([[3.0, 1.0]]), torch.ones(1))
    tensor([3.0000, 0.5000, 0.0000])
    """
    gram = torch.tensordot(weights, parts @ parts.mT, dims=1)
    moments = weights @ (parts @ targets[..., None])[..., 0]
    best: Tensor = torch.linalg.pinv(gram, hermitian=True) @ moments
    return best


class Ridge(NamedTuple):
    """Ridge regression with no intercept."""

    coefficients: Tensor  # [features, width]
    factor: Tensor  # [features, features]: Cholesky's, of the penalised Gram matrix

    @classmethod
    def fit(cls, features: Tensor, targets: Tensor, weights: Tensor, penalty: float) -> Self:
        roots = weights.sqrt()[:, None]
        weighted = features * roots
        gram = weighted.T @ weighted
        gram.diagonal().add_(penalty)
        factor = torch.linalg.cholesky(gram)
        return cls(torch.cholesky_solve(weighted.T @ (targets * roots), factor), factor)

    def predict(self, features: Tensor, targets: Tensor, weights: Tensor) -> Tensor:
        """For each row, what a fit without that row would give.

        Args:
            weights: those that the rows had in the fit: zero for a row that was not in it.
        """
        fitted = weights > 0
        solved = torch.linalg.solve_triangular(self.factor, features[fitted].T, upper=False)
        leverage = torch.zeros(len(weights), 1)
        leverage[fitted, 0] = weights[fitted] * solved.square().sum(dim=0)
        return (features @ self.coefficients - leverage * targets) / (1 - leverage)
