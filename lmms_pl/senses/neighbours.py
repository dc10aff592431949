"""Choosing and ranking senses by their nearness to a word."""

from collections.abc import Sequence
from itertools import chain
from typing import NamedTuple, Protocol, Self

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor
from torch.nn.functional import normalize

# Propagated senses share vectors, and rounding must not be what decides between them.
_TIE = 1e-6

# The score of a sense that has no vector, far below any cosine.
NO_VECTOR = -100.0

# Few enough for their vectors to stay in a processor's cache.
_PAIRS_AT_ONCE = 256


class Rows(Protocol):
    """Stands in for a tensor `[rows, width]`, and makes only the rows that are asked for."""

    @property
    def shape(self) -> tuple[int, int]: ...

    def index_select(self, dimension: int, rows: Tensor) -> Tensor:
        """Some rows in float32, as `Tensor.index_select(0, rows)` gives them."""

    def cosines(self, vector: Tensor) -> Tensor:
        """Each row's cosine with a vector of unit length: `[rows]`."""


class Pairs(NamedTuple):
    """Each word with each of its candidates, in one flat list."""

    words: Tensor  # [pairs]
    ranks: Tensor  # [pairs], each candidate's place among its word's
    candidates: Tensor  # [pairs]
    shape: tuple[int, int]  # words, and the most candidates of any

    @classmethod
    def of(cls, candidates: Sequence[Sequence[int]]) -> Self:
        counts = np.fromiter(map(len, candidates), np.int64)
        words = np.arange(len(counts)).repeat(counts)
        ranks = np.arange(len(words)) - (counts.cumsum() - counts)[words]
        flat = np.fromiter(chain.from_iterable(candidates), np.int64)
        shape = len(counts), int(counts.max(initial=1))
        return cls(torch.from_numpy(words), torch.from_numpy(ranks), torch.from_numpy(flat), shape)

    def padded(self, values: Tensor, padding: float) -> Tensor:
        """Lay out a value for each pair, `[pairs]`, as `[words, candidates]`."""
        grid = values.new_full(self.shape, padding)
        grid[self.words, self.ranks] = values
        return grid


def nearest_candidates(
    queries: Tensor, vectors: Tensor, candidates: Sequence[Sequence[int]]
) -> list[int | None]:
    """For each query, the nearest of its candidates by cosine. A tie goes to the earlier one.

    Args:
        queries: `[queries, dimension]`.
        vectors: `[rows, dimension]`. Zeros stand for no vector, and rank last.
        candidates: for each query, rows of `vectors`. With none, its answer is None.

    >>> vectors = torch.tensor([[1.0, 0.0], [0.0, 1.0], [0.0, 1.0]])
    >>> nearest_candidates(torch.tensor([[1.0, 3.0]] * 3), vectors, [[0, 2, 1], [0], []])
    [2, 0, None]
    """
    best = first_best(candidate_scores(queries, vectors, Pairs.of(candidates)).cpu().numpy())
    return [rows[i] if rows else None for rows, i in zip(candidates, best.tolist(), strict=True)]


def candidate_scores(
    queries: Tensor,
    vectors: Tensor | Rows,
    pairs: Pairs,
    prior: Tensor | None = None,
    gains: Tensor | None = None,
) -> Tensor:
    """Each cosine, times its row's gain, plus its prior.

    The result is `[queries, candidates]`, padded with minus infinity.
    """
    words, rows = pairs.words.to(queries.device), pairs.candidates.to(queries.device)
    queries, lengths, products = normalize(queries), [], []
    for word, row in zip(words.split(_PAIRS_AT_ONCE), rows.split(_PAIRS_AT_ONCE), strict=True):
        compared = vectors.index_select(0, row).float()
        lengths.append(torch.linalg.vector_norm(compared, dim=1))
        products.append(compared.mul_(queries.index_select(0, word)).sum(dim=1))
    length = torch.cat(lengths)
    cosines = torch.cat(products) / length * (1 if gains is None else gains[rows])
    scores = cosines + (0 if prior is None else prior[rows])
    return pairs.padded(scores.where(length > 0, NO_VECTOR), -torch.inf)


# These two take arrays, since NumPy searches and counts booleans many times faster than torch.
def first_best(
    scores: NDArray[np.float32], preferred: NDArray[np.bool_] | None = None
) -> NDArray[np.intp]:
    """For `[…, columns]`, the best column. A tie goes to a preferred one, then the earlier."""
    tied = scores >= scores.max(axis=-1, keepdims=True) - _TIE
    merits = tied if preferred is None else tied.astype(np.uint8) + (tied & preferred)
    return np.asarray(merits.argmax(axis=-1))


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
