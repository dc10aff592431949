"""F1 over sense keys, as the scorer of Raganato et al. (2017) computes it."""

from collections.abc import Collection, Hashable, Sequence

import torch
from torch import Tensor
from torchmetrics import Metric

Answers = Sequence[Collection[Hashable]]


class SenseF1(Metric):
    """Any of an instance's gold senses is right, and several answers share its one point.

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
