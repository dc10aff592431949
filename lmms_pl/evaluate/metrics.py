"""The measures of the benchmarks: F1, ranks and correlations."""

from collections import Counter
from collections.abc import Collection, Hashable, Sequence

import torch
from torch import Tensor
from torchmetrics import Metric
from torchmetrics.functional import cosine_similarity, pearson_corrcoef, spearman_corrcoef

Answers = Sequence[Collection[Hashable]]


def macro_f1(answers: Sequence[Hashable | None], gold: Answers) -> float:
    """The mean F1 of the gold senses, so that a rare sense counts as much as a common one.

    A right answer counts for the sense answered. A wrong one counts against it, and against each
    of the instance's gold senses.

    >>> round(macro_f1(["a", "a", "a", "a"], gold=[["a"], ["a", "c"], ["a"], ["b"]]), 3)
    0.429
    """
    right, wrong, senses = Counter[Hashable](), Counter[Hashable](), set[Hashable]()
    for answer, gold_senses in zip(answers, gold, strict=True):
        if answer in gold_senses:
            right[answer] += 1
            senses.add(answer)
        else:
            wrong.update([answer, *gold_senses])
            senses.update(gold_senses)
    return sum(2 * right[s] / (2 * right[s] + wrong[s]) for s in senses) / max(len(senses), 1)


class SenseF1(Metric):
    """F1 for WSD: any gold sense is right, and several answers share the instance's one point.

    An instance with no answer lowers recall, but not precision.

    >>> f1 = SenseF1()
    >>> f1.update([["a"], ["a", "b"], [], ["c"]], gold=[["a", "b"], ["a"], ["a"], ["a"]])
    >>> [round(float(value), 3) for value in (f1.precision(), f1.recall(), f1.compute())]
    [0.5, 0.375, 0.429]
    """

    higher_is_better = True
    full_state_update = False

    credit: Tensor
    answered: Tensor
    instances: Tensor

    def __init__(self) -> None:
        super().__init__()
        self.add_state("credit", torch.tensor(0, dtype=torch.float64), dist_reduce_fx="sum")
        self.add_state("answered", torch.tensor(0), dist_reduce_fx="sum")
        self.add_state("instances", torch.tensor(0), dist_reduce_fx="sum")

    def update(self, answers: Answers, gold: Answers) -> None:
        given = [(set(a), g) for a, g in zip(answers, gold, strict=True) if a]
        self.credit += sum(len(answer.intersection(right)) / len(answer) for answer, right in given)
        self.answered += len(given)
        self.instances += len(gold)

    def precision(self) -> Tensor:
        return self.credit / self.answered.clamp(min=1)

    def recall(self) -> Tensor:
        return self.credit / self.instances.clamp(min=1)

    def compute(self) -> Tensor:
        return 2 * self.credit / (self.answered + self.instances).clamp(min=1)


class RankScores(Metric):
    """F1, P@5 and MRR, from the rank of each instance's best gold sense (infinity for none).

    Every instance gets an answer, so F1 is the share at rank 1. The paper's P@5 is the share at
    rank 5 or better.

    >>> scores = RankScores()(torch.tensor([1, 2, 10, torch.inf]))
    >>> {name: round(float(score), 3) for name, score in scores.items()}
    {'f1': 0.25, 'p_at_5': 0.5, 'mrr': 0.4}
    """

    higher_is_better = True
    full_state_update = False

    totals: Tensor
    instances: Tensor

    def __init__(self) -> None:
        super().__init__()
        self.add_state("totals", torch.zeros(3, dtype=torch.float64), dist_reduce_fx="sum")
        self.add_state("instances", torch.tensor(0), dist_reduce_fx="sum")

    def update(self, ranks: Tensor) -> None:
        self.totals += torch.stack([ranks == 1, ranks <= 5, 1 / ranks.double()]).sum(dim=1)
        self.instances += len(ranks)

    def compute(self) -> dict[str, Tensor]:
        return dict(zip(("f1", "p_at_5", "mrr"), self.totals / self.instances, strict=True))


def pearson(scores: Tensor, ratings: Tensor) -> float | None:
    if _flat(scores) or _flat(ratings):
        return None
    return float(pearson_corrcoef(scores.double(), ratings.double()))


def spearman(scores: Tensor, ratings: Tensor) -> float | None:
    if _flat(scores) or _flat(ratings):
        return None
    return float(spearman_corrcoef(scores.double(), ratings.double()))


def uncentred_pearson(scores: Tensor, ratings: Tensor) -> float | None:
    """GWCS subtask 1. Nothing is centred, so a change must be predicted with the right sign."""
    if not scores.any() or not ratings.any():
        return None
    return float(cosine_similarity(scores.double()[None], ratings.double()[None]))


def harmonic_correlation(scores: Tensor, ratings: Tensor) -> float | None:
    """GWCS subtask 2: the harmonic mean of Pearson's and Spearman's, if they agree in sign."""
    linear, ranked = pearson(scores, ratings), spearman(scores, ratings)
    if linear is None or ranked is None or linear * ranked <= 0:
        return None
    return 2 * linear * ranked / (linear + ranked)


def _flat(values: Tensor) -> bool:
    return len(values.unique()) < 2
