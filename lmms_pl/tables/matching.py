"""Matching words against every row of a table, and the rule that settles ties."""

from collections.abc import Container, Iterator, Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from lmms_pl.tables.rows import BLOCK_ROWS, Floats, Origin, normalised
from lmms_pl.tables.table import NO_VECTOR, SenseTable

# In cosines. Propagated senses share vectors, and rounding must not be what decides between them.
TIE = 1e-6


class Match(NamedTuple):
    row: int  # the nearest
    rank: int | None  # of the nearest gold row, from 1


def most_similar(
    table: SenseTable, vector: Floats, besides: Container[int] = ()
) -> Iterator[tuple[int, float]]:
    """Yield senses with their cosines, nearest first, but for the rows in `besides`."""
    cosines = table.rows.cosines(normalised(vector))
    cosines[table.rows.origins(table.rows.all) == Origin.NONE] = -np.inf
    while np.isfinite(cosines[row := int(cosines.argmax())]):
        if row not in besides:
            yield table.sense_of(row), min(1.0, float(cosines[row]))
        cosines[row] = -np.inf


class Matcher:
    """Scores every row, prior included. Ties go to annotated senses, then by the inventory's order.

    Args:
        most_scores: how many scores may be in memory at once.
    """

    def __init__(self, table: SenseTable, most_scores: int = 2**27) -> None:
        self.table, rows = table, table.rows
        origins = rows.origins(rows.all)
        self.row_of_column = np.argsort(origins != Origin.ANNOTATED, kind="stable")
        self.column_of_row = self.row_of_column.argsort()
        self.bonus = rows.priors(rows.all) + np.float32(NO_VECTOR) * (origins == Origin.NONE)
        # Kept, since fresh memory of this size is slow to touch.
        self._scores = np.empty((max(1, most_scores // len(rows)), len(rows)), np.float32)

    def nearest(self, states: Floats) -> list[int]:
        """Return the nearest row to each of `[layers, words, dimension]`."""
        return [match.row for match in self.match(states, [()] * states.shape[1])]

    def match(self, states: Floats, gold: Sequence[Sequence[int]]) -> Iterator[Match]:
        """Yield each word's nearest row, and the rank of its `gold` rows if it has any."""
        queries = self.table.space.queries(states)
        for start in range(0, len(queries), len(self._scores)):
            part = slice(start, start + len(self._scores))
            for scores, right in zip(self._score(queries[part]), gold[part], strict=True):
                row = int(self.row_of_column[first_best(scores)])
                columns = self.column_of_row[list(right)].tolist()
                yield Match(row, best_rank(scores, columns) if columns else None)

    def _score(self, queries: Floats) -> Floats:
        """Return the score of every row for each query: `[queries, columns]`."""
        scores = self._scores[: len(queries)]
        for start in range(0, len(self.row_of_column), BLOCK_ROWS):
            rows = self.row_of_column[columns := slice(start, start + BLOCK_ROWS)]
            products = queries @ self.table.rows.vectors(rows).T
            np.add(products, self.bonus[rows], out=scores[:, columns])
        return scores


def first_best(
    scores: Floats, preferred: NDArray[np.bool_] | None = None, tie: float = TIE
) -> NDArray[np.intp]:
    """Return the best column of `[…, columns]`. A tie goes to a preferred one, then the earlier."""
    tied = scores >= scores.max(axis=-1, keepdims=True) - tie
    merits = tied if preferred is None else tied.astype(np.uint8) + (tied & preferred)
    return np.asarray(merits.argmax(axis=-1))


def best_rank(scores: Floats, columns: Sequence[int]) -> int:
    """Return the best rank, from 1, that any of some columns has. Ties go to earlier columns.

    >>> best_rank(np.array([0.5, 0.9, 0.5, 0.5, 0.1]), [4, 2])
    3
    """

    def rank(column: int) -> int:
        score = float(scores[column])
        ahead = scores[:column] >= score - TIE, scores[column:] > score + TIE
        return 1 + int(sum(map(np.count_nonzero, ahead)))

    return min(map(rank, columns))
