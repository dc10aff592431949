"""Choosing among a word's candidate senses."""

from collections.abc import Sequence

import torch
from torch import Tensor

# Propagated senses share vectors, and rounding must not be what decides between them.
_TIE = 1e-6


def nearest_candidates(
    queries: Tensor, vectors: Tensor, candidates: Sequence[Sequence[int]]
) -> list[int | None]:
    """For each query, the nearest of its candidates by cosine. A tie goes to the earlier one.

    Args:
        queries: `[queries, dimension]`.
        vectors: `[rows, dimension]`, of unit length. Zeros stand for no vector, and rank last.
        candidates: for each query, rows of `vectors`. With none, its answer is None.

    >>> vectors = torch.tensor([[1.0, 0.0], [0.0, 1.0], [0.0, 1.0]])
    >>> nearest_candidates(torch.tensor([[1.0, 3.0]] * 3), vectors, [[0, 2, 1], [0], []])
    [2, 0, None]
    """
    places = [(q, rank, row) for q, rows in enumerate(candidates) for rank, row in enumerate(rows)]
    if not places:
        return [None] * len(candidates)
    query, rank, row = torch.tensor(places, device=queries.device).T
    compared = vectors[row]
    cosines = torch.linalg.vecdot(torch.nn.functional.normalize(queries)[query], compared)
    scores = queries.new_full((len(queries), int(rank.max()) + 1), -torch.inf)
    scores[query, rank] = cosines.where(compared.any(dim=1), -2.0)
    best = (scores >= scores.amax(dim=1, keepdim=True) - _TIE).byte().argmax(dim=1)
    return [rows[i] if rows else None for rows, i in zip(candidates, best.tolist(), strict=True)]
