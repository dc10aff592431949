"""Whether a word means the same in two sentences, by its vectors alone and in any language."""

from collections.abc import Sequence
from typing import NamedTuple, Self

import torch
from torch import Tensor
from torch.nn.functional import cosine_similarity
from torchmetrics.functional.classification import binary_auroc

# With this many different words, a set's own mean and spread count as much as the fitted ones.
_HALF_SHARE_WORDS = 10


class PairJudge(NamedTuple):
    """A threshold on the cosine of one layer's standardised vectors.

    Its methods take the two sides of each pair one after the other.
    """

    layer: int
    mean: Tensor  # [dimension]
    spread: Tensor  # [dimension]
    threshold: float = 0.0

    @classmethod
    def fit(cls, states: Tensor, same: Tensor) -> Self:
        """From `[layers, sides, dimension]`, and whether each pair has one sense."""
        judges = [cls(n, own.mean(dim=0), _spread(own)) for n, own in enumerate(states)]
        cosines = [judge.cosines(states[judge.layer], 0) for judge in judges]
        areas = [float(binary_auroc((own + 1) / 2, same.long())) for own in cosines]
        best = areas.index(max(areas))
        # As many pairs are above it as have one sense.
        threshold = cosines[best].quantile(1 - same.float().mean())
        return judges[best]._replace(threshold=float(threshold))

    def same(self, vectors: Tensor, words: Sequence[str]) -> Tensor:
        """For `[sides, dimension]` at its layer, and each pair's word: `[pairs]`."""
        return self.cosines(vectors, len(set(words))) > self.threshold

    def cosines(self, vectors: Tensor, words: int) -> Tensor:
        """Each side is standardised apart, as each language has a mean of its own.

        The mean of only a few words is theirs and not the language's, so it counts for less.
        """
        share = words / (words + _HALF_SHARE_WORDS)
        first, second = (
            (side - self.mean.lerp(side.mean(dim=0), share))
            / self.spread.lerp(_spread(side), share)
            for side in (vectors[0::2], vectors[1::2])
        )
        return cosine_similarity(first, second)


def _spread(vectors: Tensor) -> Tensor:
    return vectors.std(dim=0, correction=0).clamp(min=torch.finfo(vectors.dtype).eps)
