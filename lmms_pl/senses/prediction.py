"""A sense's centroid, predicted from all that is known of it but its own annotations."""

from collections.abc import Callable
from typing import NamedTuple

import torch
from torch import Tensor

from lmms_pl.senses.centroids import Centroids
from lmms_pl.senses.regression import Ridge, mixing_weights
from lmms_pl.senses.table import BLOCK_ROWS


class Features(NamedTuple):
    parts: Tensor  # [senses, parts, dimension]: vectors in the centroids' own space
    classes: Tensor  # [senses, classes]


class Predictor:
    """A weighted sum of a sense's parts, corrected by ridge regression on all its features.

    The sum has one number for each part, so a few senses can fit it. The correction has a matrix
    for each, and its penalty keeps it near zero until there are thousands.

    Args:
        features: gives those of any senses.
        known: the centroids to fit.
        reliability: `[known]`, the weight of each.
        penalty: None leaves the sum uncorrected.
    """

    def __init__(
        self,
        features: Callable[[Tensor], Features],
        known: Centroids,
        reliability: Tensor,
        penalty: float | None,
    ) -> None:
        self.features, self.known = features, known._replace(counts=reliability)
        blocks = map(features, known.senses.split(BLOCK_ROWS))
        parts, classes = map(torch.cat, zip(*blocks, strict=True))
        self.mean_parts, self.mean_classes, self.mean = (
            torch.tensordot(reliability / reliability.sum(), values, dims=1)
            for values in (parts, classes, known.vectors[0])
        )
        targets = known.vectors[0] - self.mean
        self.mix = mixing_weights(parts.sub_(self.mean_parts), targets, reliability)
        self.ridge = None
        if penalty is not None:
            rows = torch.cat([parts.flatten(1), classes - self.mean_classes], dim=1)
            self.ridge = Ridge.fit(rows, targets - self.mix @ parts, reliability, penalty)

    def __call__(self, senses: Tensor) -> Tensor:
        """`[senses, dimension]`. The correction of a fitted sense is that of a fit without it."""
        parts, classes = self.features(senses)
        parts = parts - self.mean_parts
        summed: Tensor = self.mean + self.mix @ parts
        if self.ridge is None:
            return summed
        rows = torch.cat([parts.flatten(1), classes - self.mean_classes], dim=1)
        centroids, reliability = self.known.of(senses)
        return summed + self.ridge.predict(rows, centroids - summed, reliability)
