"""Choosing a word's sense from its labelled instances: by their votes, or by their centroids."""

from collections import Counter
from collections.abc import Iterable, Sequence

import torch
from torch import Tensor
from torch.nn.functional import normalize

Labels = Sequence[Sequence[str]]  # each instance's senses


def nearest_instances(queries: Tensor, instances: Tensor, count: int) -> list[list[int]]:
    """Each query's nearest instances by cosine, in order. A tie goes to the earlier one."""
    # In float64: in the last layer of GPT-2, all cosines lie within a few hundredths of 1.
    cosines = normalize(queries.double()) @ normalize(instances.double()).T
    return cosines.argsort(dim=1, descending=True, stable=True)[:, :count].tolist()


def vote(neighbours: Iterable[Sequence[str]]) -> str:
    """A neighbour votes for each of its senses. A tie goes to the sense that got there first.

    >>> vote([["a"], ["b"], ["c", "b"], ["a"]])
    'b'
    """
    votes: Counter[str] = Counter()
    leader = ""
    for senses in neighbours:
        for sense in senses:
            votes[sense] += 1
            if votes[sense] > votes[leader]:
                leader = sense
    return leader


def sense_counts(labels: Labels) -> Counter[str]:
    return Counter(sense for senses in labels for sense in senses)


def nearest_centroids(queries: Tensor, instances: Tensor, labels: Labels) -> list[str]:
    """For each query, the sense whose instances' mean is nearest: LMMS, on one word."""
    senses = list(sense_counts(labels))
    member = torch.tensor([[sense in own for own in labels] for sense in senses])
    sums = member.to(instances.dtype) @ instances
    return [senses[row] for (row,) in nearest_instances(queries, sums, 1)]
