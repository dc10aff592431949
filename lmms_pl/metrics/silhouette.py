"""How well vectors cluster by their labels (Rousseeuw, 1987)."""

import torch
from torch import Tensor
from torchmetrics.functional import pairwise_cosine_similarity


def silhouette(vectors: Tensor, labels: Tensor) -> float:
    """The mean coefficient of `[points, dimension]` under cosine distance, from -1 to 1.

    There must be two labels or more. A point that is alone with its label counts as 0.
    """
    distances = (1 - pairwise_cosine_similarity(vectors.double())).fill_diagonal_(0)
    member = labels[:, None] == labels.unique()  # [points, clusters]
    totals, sizes = distances @ member.double(), member.sum(dim=0).expand_as(member)
    within = totals[member] / (sizes[member] - 1)
    nearest = (totals / sizes).masked_fill(member, torch.inf).amin(dim=1)
    coefficients = (nearest - within) / torch.maximum(nearest, within)
    return float(coefficients.where(sizes[member] > 1, 0).nan_to_num(0).mean())
