"""Matching words against every row of a table, in blocks, so that memory stays bounded."""

from collections.abc import Container, Iterator, Sequence
from typing import NamedTuple

import torch
from torch import Tensor
from torch.nn.functional import normalize

from lmms_pl.senses.neighbours import NO_VECTOR, best_rank, first_best
from lmms_pl.senses.propagation import Origin
from lmms_pl.senses.table import SenseTable

# Few enough for their vectors and scores to stay in a processor's cache.
_COLUMNS_AT_ONCE = 1024


class Match(NamedTuple):
    row: int  # the nearest
    rank: int | None  # of the nearest gold row, from 1


def most_similar(
    table: SenseTable, vector: Tensor, besides: Container[int] = ()
) -> Iterator[tuple[int, float]]:
    """Senses and cosines, nearest first, but for some rows. A synset's first sense stands in."""
    cosines = table.cosines(vector)
    for row in map(int, cosines.argsort(descending=True, stable=True).numpy()):
        if row not in besides and table.origins[row] != Origin.NONE:
            own = int(table.ids[row])
            sense = own if table.level == "sensekey" else table.inventory.senses_in([own])[0]
            yield sense, min(1.0, float(cosines[row]))


class Matcher:
    """Ties go to annotated senses, and then by the inventory's order.

    Args:
        most_scores: how many scores may be in memory at once.
    """

    def __init__(self, table: SenseTable, most_scores: int = 2**27) -> None:
        self.table = table
        self.row_of_column = (table.origins != Origin.ANNOTATED).byte().argsort(stable=True)
        self.column_of_row = self.row_of_column.argsort()
        self.bonus = torch.where(table.origins == Origin.NONE, NO_VECTOR, 0.0)
        if table.prior is not None:
            self.bonus += table.prior
        # Kept, since fresh memory of this size is slow to touch.
        self._room = torch.empty(max(1, most_scores // len(table.ids)), len(table.ids))

    def nearest(self, states: Tensor) -> list[int]:
        """The nearest row to each of `[layers, words, dimension]`."""
        return [match.row for match in self.match(states, [()] * states.shape[1])]

    def match(self, states: Tensor, gold: Sequence[Sequence[int]]) -> Iterator[Match]:
        """Each word's nearest row, and the rank of its `gold` rows if it has any."""
        queries = normalize(self.table.queries(states))
        for start in range(0, len(queries), len(self._room)):
            part = slice(start, start + len(self._room))
            for own, right in zip(self._scores(queries[part]).numpy(), gold[part], strict=True):
                row = int(self.row_of_column[int(first_best(own))])
                columns = self.column_of_row[list(right)].tolist()
                yield Match(row, best_rank(own, columns) if columns else None)

    def _scores(self, queries: Tensor) -> Tensor:
        """The score of every row for each query: `[queries, columns]`."""
        scores = self._room[: len(queries)]
        blocks = self.row_of_column.split(_COLUMNS_AT_ONCE)
        for rows, block in zip(blocks, scores.split(_COLUMNS_AT_ONCE, dim=1), strict=True):
            torch.add(queries @ self.table.scaled_vectors(rows).T, self.bonus[rows], out=block)
        return scores
