"""Giving each sense of a word an equal share of what the word means by itself."""

from collections.abc import Sequence

import numpy as np
import torch
from torch import Tensor
from torch.nn.functional import normalize


def levelled(vectors: Tensor, heads: Tensor, words: Sequence[str]) -> Tensor:
    """The vectors, with the same component along their word's direction, and of unit length.

    Every use of a word lies near that direction. So a sense whose short definition leaves it
    nearer than the others would win them all. The direction is the mean of the word's `heads`.

    Args:
        vectors, heads: `[senses, dimension]`, of unit length.
        words: each sense's.

    >>> vectors, heads = torch.tensor([[0.8, 0.6], [0.4, -0.92]]), torch.tensor([[1.0, 0], [1, 0]])
    >>> levelled(vectors, heads, ["java", "java"])
    tensor([[ 0.6000,  0.8000],
            [ 0.6000, -0.8000]])
    """
    groups = torch.from_numpy(np.unique(words, return_inverse=True)[1])

    def mean_of_word(values: Tensor) -> Tensor:
        sums = torch.zeros_like(values).index_add_(0, groups, values)
        return sums[groups] / groups.bincount()[groups, None]

    directions = normalize(mean_of_word(heads))
    along = (vectors * directions).sum(dim=1, keepdim=True)
    share = mean_of_word(along)
    rest = normalize(vectors - along * directions)
    return share * directions + (1 - share.square()).clamp(min=0).sqrt() * rest
