"""What turns the scores of a word's senses into probabilities."""

from typing import NamedTuple

import torch
from sklearn.linear_model import LogisticRegression
from torch import Tensor

from lmms_pl.senses.table import SenseTable

_FEWEST_WORDS = 100  # from which to learn when no sense fits

# Scores are cosines. Above this range a softmax is flat, and below it is a maximum.
_TEMPERATURES = torch.logspace(0, -3, steps=300)


class Calibration(NamedTuple):
    """The fields of a `SenseTable` by these names."""

    temperature: float
    fitness: tuple[float, ...] | None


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


def fit_fitness(
    table: SenseTable, senses: Tensor, scores: Tensor, gold: Tensor
) -> tuple[float, ...] | None:
    """Weights that tell each word as it is from the same word with its gold senses hidden.

    The two kinds count the same, both where the best sense is annotated and where it is not. So
    the logit is a likelihood ratio of the score alone, and holds nothing against a rare sense.

    Args:
        senses: `[words, candidates]`, as the others are.
    """
    hidden = scores.masked_fill(gold, -torch.inf)
    usable = gold.any(dim=1) & hidden.isfinite().any(dim=1)
    if (count := int(usable.sum())) < _FEWEST_WORDS:
        return None
    best, places = torch.cat([scores[usable], hidden[usable]]).max(dim=1)
    chosen = senses[usable].repeat(2, 1).gather(1, places[:, None])[:, 0]
    clues, kept = table.fitness_clues(chosen.tolist(), best), torch.arange(2 * count) < count
    groups = 2 * clues[:, -1].long() + kept
    regression = LogisticRegression(C=100, fit_intercept=False, max_iter=1000)
    regression.fit(clues.double(), kept, (count / groups.bincount()[groups]).numpy())
    return tuple(regression.coef_[0].tolist())
