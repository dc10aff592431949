"""Linear algebra in closed form: principal axes, least squares and ridge regression."""

from collections.abc import Iterable, Mapping
from typing import NamedTuple, Self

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


def mixing_weights(parts: Tensor, targets: Tensor, weights: Tensor) -> Tensor:
    """Return least-squares factors `[parts]` that mix `[rows, parts, width]` into the targets.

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
        """Return each row's leave-one-out prediction.

        Args:
            weights: each row's weight in the fit, or zero if it was not in it.
        """
        fitted = weights > 0
        solved = torch.linalg.solve_triangular(self.factor, features[fitted].T, upper=False)
        leverage = torch.zeros(len(weights), 1)
        leverage[fitted, 0] = weights[fitted] * solved.square().sum(dim=0)
        return (features @ self.coefficients - leverage * targets) / (1 - leverage)


class Clues(NamedTuple):
    """All that is known of some senses, apart from their own annotations."""

    parts: Tensor  # [senses, parts, dimension]: vectors in the centroids' own space
    classes: Tensor  # [senses, classes]


class Predictor(NamedTuple):
    """A weighted sum of a sense's parts, corrected by ridge regression on all its clues.

    The sum has one number for each part, so a few senses can fit it. The correction has a matrix
    for each, and its penalty keeps it near zero until there are thousands.
    """

    mean_parts: Tensor
    mean_classes: Tensor
    mean: Tensor  # of the centroids
    mix: Tensor  # [parts]
    ridge: Ridge | None

    @classmethod
    def fit(
        cls, blocks: Iterable[Clues], centroids: Tensor, weights: Tensor, penalty: float | None
    ) -> Self:
        """Fit it to `centroids`, each with its weight. With no penalty, there is no correction."""
        parts, classes = map(torch.cat, zip(*blocks, strict=True))
        mean_parts, mean_classes, mean = (
            torch.tensordot(weights / weights.sum(), values, dims=1)
            for values in (parts, classes, centroids)
        )
        targets = centroids - mean
        mix, ridge = mixing_weights(parts.sub_(mean_parts), targets, weights), None
        if penalty is not None:
            rows = torch.cat([parts.flatten(1), classes - mean_classes], dim=1)
            ridge = Ridge.fit(rows, targets - mix @ parts, weights, penalty)
        return cls(mean_parts, mean_classes, mean, mix, ridge)

    def predict(self, clues: Clues, centroids: Tensor, weights: Tensor) -> Tensor:
        """Predict `[senses, dimension]`. A fitted sense gets a leave-one-out ridge correction.

        Args:
            weights: each sense's weight in the fit, or zero if it was not in it.
        """
        parts = clues.parts - self.mean_parts
        summed: Tensor = self.mean + self.mix @ parts
        if self.ridge is None:
            return summed
        rows = torch.cat([parts.flatten(1), clues.classes - self.mean_classes], dim=1)
        return summed + self.ridge.predict(rows, centroids - summed, weights)

    def tensors(self) -> dict[str, Tensor]:
        summing = dict(zip(self._fields[:4], self[:4], strict=True))
        return summing | (self.ridge._asdict() if self.ridge else {})

    @classmethod
    def from_tensors(cls, saved: Mapping[str, Tensor]) -> Self:
        ridge = Ridge(saved["coefficients"], saved["factor"]) if "factor" in saved else None
        return cls(saved["mean_parts"], saved["mean_classes"], saved["mean"], saved["mix"], ridge)
