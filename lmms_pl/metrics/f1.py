"""F1 over sense keys, as the scorer of Raganato et al. (2017) computes it."""

from collections import Counter
from collections.abc import Collection, Hashable, Sequence

import torch
from torch import Tensor
from torchmetrics import Metric

Answers = Sequence[Collection[Hashable]]


def macro_f1(answers: Sequence[Hashable | None], gold: Answers) -> float:
    """The mean F1 of the gold senses, so that a rare sense counts as much as a common one.

    A right answer counts for its own sense. A wrong one counts against its own, and against each
    of the instance's gold senses.

    >>> round(macro_f1(["a", "a", "a", "a"], gold=[["a"], ["a", "c"], ["a"], ["b"]]), 3)
    0.429
    """
    right, wrong, senses = Counter[Hashable](), Counter[Hashable](), set[Hashable]()
    for answer, own in zip(answers, gold, strict=True):
        if answer in own:
            right[answer] += 1
            senses.add(answer)
        else:
            wrong.update([answer, *own])
            senses.update(own)
    return sum(2 * right[s] / (2 * right[s] + wrong[s]) for s in senses) / max(len(senses), 1)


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
