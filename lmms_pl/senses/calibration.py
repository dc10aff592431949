"""The temperature that turns the scores of a word's senses into probabilities."""

import torch
from torch import Tensor

# Scores are cosines. Above this range a softmax is flat, and below it is a maximum.
_TEMPERATURES = torch.logspace(0, -3, steps=300)


def fit_temperature(scores: Tensor, gold: Tensor) -> float:
    """The one under which the gold senses are likeliest; of equals, the least confident.

    Args:
        scores: `[words, candidates]`, padded with minus infinity.
        gold: `[words, candidates]`. A word with none is left out.
    """
    scores, gold = scores[gold.any(dim=1)], gold[gold.any(dim=1)]
    right = scores.where(gold, -torch.inf)
    likelihoods = [
        ((right / t).logsumexp(dim=1) - (scores / t).logsumexp(dim=1)).sum() for t in _TEMPERATURES
    ]
    return float(_TEMPERATURES[torch.stack(likelihoods).argmax()])
