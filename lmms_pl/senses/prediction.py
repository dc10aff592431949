"""A sense's centroid, predicted from all that is known of it but its own annotations."""

from collections.abc import Iterable, Sequence
from typing import NamedTuple, Self

import torch
from torch import Tensor

from lmms_pl.senses.regression import Ridge, mixing_weights


class Features(NamedTuple):
    parts: Tensor  # [senses, parts, dimension]: vectors in the centroids' own space
    classes: Tensor  # [senses, classes]


class Predictor(NamedTuple):
    """A weighted sum of a sense's parts, corrected by ridge regression on all its features.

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
        cls, blocks: Iterable[Features], centroids: Tensor, weights: Tensor, penalty: float | None
    ) -> Self:
        """With no penalty, the sum is left uncorrected."""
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

    def predict(self, features: Features, centroids: Tensor, weights: Tensor) -> Tensor:
        """`[senses, dimension]`. The correction of a fitted sense is that of a fit without it.

        Args:
            weights: those that the senses had in the fit: zero for one that was not in it.
        """
        parts = features.parts - self.mean_parts
        summed: Tensor = self.mean + self.mix @ parts
        if self.ridge is None:
            return summed
        rows = torch.cat([parts.flatten(1), features.classes - self.mean_classes], dim=1)
        return summed + self.ridge.predict(rows, centroids - summed, weights)

    def tensors(self) -> list[Tensor]:
        return [*self[:4], *(self.ridge or ())]

    @classmethod
    def from_tensors(cls, tensors: Sequence[Tensor]) -> Self:
        mean_parts, mean_classes, mean, mix, *ridge = tensors
        return cls(mean_parts, mean_classes, mean, mix, Ridge(*ridge) if ridge else None)
