"""Whether a word means the same in two sentences, by its vectors alone and in any language."""

from collections.abc import Sequence
from typing import NamedTuple, Self

import torch
from torch import Tensor
from torch.nn.functional import cosine_similarity

from lmms_pl.senses.regression import Ridge

# With this many different words, a set's own mean and spread count as much as the fitted ones.
_HALF_SHARE_WORDS = 10
_PENALTY = 1e-4  # for each pair; chosen by cross-validation in English


class PairJudge(NamedTuple):
    """A threshold on a weighted sum of cosines: one for each layer's standardised vectors.

    Low layers get negative weights, which discounts the likeness of the two words' mere forms.
    `states` are `[layers, sides, dimension]`, with the two sides of each pair one after the other.
    """

    mean: Tensor  # [layers, 1, dimension]
    spread: Tensor  # [layers, 1, dimension]
    weights: Tensor  # [layers]
    threshold: float

    @classmethod
    def fit(cls, states: Tensor, same: Tensor) -> Self:
        """From some pairs, and whether each has one sense."""
        judge = cls(*_mean_and_spread(states), torch.zeros(len(states)), 0.0)
        cosines, labels = judge._cosines(states, 0), same.float()[:, None]
        centred = cosines - cosines.mean(dim=0), labels - labels.mean()
        weights = Ridge.fit(*centred, torch.ones(len(same)) / len(same), _PENALTY).coefficients
        # As many pairs are above it as have one sense.
        threshold = (cosines @ weights).quantile(1 - labels.mean())
        return judge._replace(weights=weights[:, 0], threshold=float(threshold))

    def same(self, states: Tensor, words: Sequence[str]) -> Tensor:
        """Given each pair's word, whether it has one sense: `[pairs]`."""
        return self._cosines(states, len(set(words))) @ self.weights > self.threshold

    def _cosines(self, states: Tensor, words: int) -> Tensor:
        """`[pairs, layers]`. Each side is standardised apart, as each language has its own mean.

        The mean of only a few words is theirs and not the language's, so it counts for less.
        """
        share, sides = words / (words + _HALF_SHARE_WORDS), []
        for side in (states[:, 0::2], states[:, 1::2]):
            mean, spread = _mean_and_spread(side)
            sides.append((side - self.mean.lerp(mean, share)) / self.spread.lerp(spread, share))
        return cosine_similarity(sides[0], sides[1], dim=2).T


def _mean_and_spread(states: Tensor) -> tuple[Tensor, Tensor]:
    spread, mean = torch.std_mean(states, dim=1, correction=0, keepdim=True)
    return mean, spread.clamp(min=torch.finfo(states.dtype).eps)
