"""A sense's centroid, predicted from all that is known of it but its own annotations."""

from collections.abc import Iterable, Mapping
from typing import NamedTuple, Self

import torch
from torch import Tensor

from lmms_pl.senses.regression import Ridge, mixing_weights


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
        """`[senses, dimension]`. The correction of a fitted sense is that of a fit without it.

        Args:
            weights: those that the senses had in the fit: zero for one that was not in it.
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
