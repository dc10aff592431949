"""Choosing and ranking senses by their nearness to a word."""

from collections.abc import Sequence

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor
from torch.nn.functional import normalize

# Propagated senses share vectors, and rounding must not be what decides between them.
_TIE = 1e-6

# The score of a sense that has no vector, far below any cosine.
NO_VECTOR = -100.0


def nearest_candidates(
    queries: Tensor,
    vectors: Tensor,
    candidates: Sequence[Sequence[int]],
    prior: Tensor | None = None,
) -> list[int | None]:
    """For each query, the nearest of its candidates by cosine. A tie goes to the earlier one.

    Args:
        queries: `[queries, dimension]`.
        vectors: `[rows, dimension]`. Zeros stand for no vector, and rank last.
        candidates: for each query, rows of `vectors`. With none, its answer is None.
        prior: `[rows]`, added to the cosines.

    >>> vectors = torch.tensor([[1.0, 0.0], [0.0, 1.0], [0.0, 1.0]])
    >>> nearest_candidates(torch.tensor([[1.0, 3.0]] * 3), vectors, [[0, 2, 1], [0], []])
    [2, 0, None]
    """
    best = first_best(candidate_scores(queries, vectors, candidates, prior).cpu().numpy())
    return [rows[i] if rows else None for rows, i in zip(candidates, best.tolist(), strict=True)]


def candidate_scores(
    queries: Tensor,
    vectors: Tensor,
    candidates: Sequence[Sequence[int]],
    prior: Tensor | None = None,
) -> Tensor:
    """Each cosine plus its prior: `[queries, candidates]`, padded with minus infinity."""
    places = [(q, rank, row) for q, rows in enumerate(candidates) for rank, row in enumerate(rows)]
    if not places:
        return queries.new_full((len(queries), 1), -torch.inf)
    query, rank, row = torch.tensor(places, device=queries.device).T
    compared = normalize(vectors[row].float())
    cosines = torch.linalg.vecdot(normalize(queries)[query], compared)
    if prior is not None:
        cosines += prior[row]
    scores = queries.new_full((len(queries), int(rank.max()) + 1), -torch.inf)
    scores[query, rank] = cosines.where(compared.any(dim=1), NO_VECTOR)
    return scores


# These two take arrays, since NumPy searches and counts booleans many times faster than torch.
def first_best(scores: NDArray[np.float32]) -> NDArray[np.intp]:
    """For `[…, columns]`, the column with the best score. A tie goes to the earlier one."""
    return np.asarray((scores >= scores.max(axis=-1, keepdims=True) - _TIE).argmax(axis=-1))


def best_rank(scores: NDArray[np.float32], columns: Sequence[int]) -> int:
    """The best rank, from 1, that any of these has in `[columns]`. Ties go to earlier columns.

    >>> best_rank(np.array([0.5, 0.9, 0.5, 0.5, 0.1]), [4, 2])
    3
    """

    def rank(column: int) -> int:
        own = float(scores[column])
        ahead = scores[:column] >= own - _TIE, scores[column:] > own + _TIE
        return 1 + int(sum(map(np.count_nonzero, ahead)))

    return min(map(rank, columns))
