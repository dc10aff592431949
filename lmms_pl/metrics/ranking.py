"""How high the right sense stands among all: the measures of uninformed sense matching."""

import torch
from torch import Tensor
from torchmetrics import Metric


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
