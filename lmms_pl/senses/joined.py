"""Several tables as one, whose vectors are theirs side by side."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field

import numpy as np
import torch
from torch import Tensor
from torch.nn.functional import normalize

from lmms_pl.senses.propagation import Origin
from lmms_pl.senses.scorer import USUAL_TEMPERATURE, Candidates, Scorer
from lmms_pl.senses.table import Affine, SenseTable, as_table
from lmms_pl.threads import cached_property


@dataclass(frozen=True, eq=False)
class JoinedVectors:
    """Stands in for a tensor `[rows, width]`, and reads only the rows that are asked for."""

    tables: Sequence[SenseTable]
    rows: Tensor  # [tables, rows]: where each table has each row
    lengths: Sequence[float]  # of each table's part in a joined vector

    @property
    def shape(self) -> tuple[int, int]:
        return self.rows.shape[1], sum(self.widths)

    @property
    def widths(self) -> list[int]:
        return [table.vectors.shape[1] for table in self.tables]

    @cached_property
    def norms(self) -> Tensor:
        """`[rows]`. It is over 1 where a table has gains, and under where one has no vector."""
        squares = torch.zeros(self.shape[0])
        for table, rows, length in self._members:
            gains = 1 if table.gains is None else table.gains[rows]
            squares += (length * gains * (table.origins[rows] != Origin.NONE)).square()
        return squares.sqrt()

    def index_select(self, dimension: int, rows: Tensor) -> Tensor:
        parts = (length * table.scaled_vectors(own[rows]) for table, own, length in self._members)
        return torch.cat(list(parts), dim=1)

    def cosines(self, vector: Tensor) -> Tensor:
        products, parts = torch.zeros(self.shape[0]), vector.split(self.widths)
        for part, (table, rows, length) in zip(parts, self._members, strict=True):
            products += length * part.norm() * table.cosines(part)[rows]
        return (products / self.norms).nan_to_num()

    @property
    def _members(self) -> Iterable[tuple[SenseTable, Tensor, float]]:
        return zip(self.tables, self.rows, self.lengths, strict=True)


@dataclass(frozen=True, eq=False)
class JoinedTable(SenseTable):
    """A sense's logit is the mean of its logits in the tables.

    A word's states are one layer: its pooled vectors under each table's model, side by side.
    """

    vectors: JoinedVectors = field()

    def queries(self, states: Tensor) -> Tensor:
        parts = super().queries(states).split(self.vectors.widths, dim=1)
        pairs = zip(self.vectors.lengths, parts, strict=True)
        return torch.cat([length * normalize(part) for length, part in pairs], dim=1)


def joined(tables: Sequence[SenseTable], dimensions: Sequence[int]) -> JoinedTable:
    """A table of the senses that all of these have.

    Args:
        dimensions: of each table's model.
    """
    inventory, levels = tables[0].inventory, [table.level for table in tables]
    level = "sensekey" if "sensekey" in levels else levels[0]
    count = len(inventory.keys if level == "sensekey" else inventory.synset_names)
    places = torch.full((len(tables), count), -1)
    for own, table in zip(places, tables, strict=True):
        own[table.ids] = torch.arange(len(table.ids))
        if level == "sensekey" and table.level != level:
            own[:] = own[torch.from_numpy(inventory.synset_of)]
    ids = (places >= 0).all(dim=0).nonzero().flatten()
    rows = places[:, ids]

    sharpness = np.array([1 / (table.temperature or USUAL_TEMPERATURE) for table in tables])
    shares: list[float] = (sharpness / sharpness.sum()).tolist()
    vectors, prior = JoinedVectors(tables, rows, [share**0.5 for share in shares]), None
    for table, own, share in zip(tables, rows, shares, strict=True):
        if table.prior is not None:
            prior = share * table.prior[own] + (0 if prior is None else prior)
    origins = torch.stack([table.origins[own] for table, own in zip(tables, rows, strict=True)])
    fitness = [table.fitness for table in tables if table.fitness]
    query_maps = [t.map_of_queries(d) for t, d in zip(tables, dimensions, strict=True)]
    return JoinedTable(
        inventory,
        ids,
        vectors,
        _best(origins),
        torch.ones(1),
        level,
        _side_by_side(query_maps),
        prior,
        float(1 / sharpness.mean()) if all(table.temperature for table in tables) else None,
        vectors.norms,
        tuple(np.mean(fitness, axis=0).tolist()) if len(fitness) == len(tables) else None,
        _definitions(tables, vectors.lengths),
    )


class JoinedScorer(Scorer):
    """For scorers that fit each sense when it is first met."""

    def __init__(self, scorers: Sequence[Scorer], dimensions: Sequence[int]) -> None:
        self._scorers, self._dimensions = scorers, dimensions
        self._table = self._joined([])
        self._has = np.zeros(len(self._table.inventory.keys), dtype=bool)
        self.temperature = self._table.temperature

    def scores(self, states: Tensor, candidates: Candidates) -> Tensor:
        return self.covering(s for own in candidates for s in own).scores(states, candidates)

    def covering(self, senses: Iterable[int] | None = None) -> Scorer:
        wanted = np.arange(len(self._has)) if senses is None else np.fromiter(senses, dtype=int)
        if len(missing := wanted[~self._has[wanted]]):
            self._table, self._has[missing] = self._joined(missing.tolist()), True
        return self._table

    def _joined(self, senses: list[int]) -> JoinedTable:
        return joined([as_table(own.covering(senses)) for own in self._scorers], self._dimensions)


def _best(origins: Tensor) -> Tensor:
    """From `[tables, rows]` to `[rows]`. A row has no vector only if no table has one."""
    lacking = origins == Origin.NONE
    best = origins.masked_fill(lacking, max(Origin)).amin(dim=0)
    return best.masked_fill(lacking.all(dim=0), Origin.NONE)


def _side_by_side(maps: Sequence[Affine]) -> Affine:
    matrices, biases = zip(*maps, strict=True)
    return Affine(torch.block_diag(*matrices), torch.cat(biases))


def _definitions(tables: Sequence[SenseTable], lengths: Sequence[float]) -> Affine | None:
    """The map from a gloss's two joined vectors, if every table has its own map."""
    wholes, heads = list[Affine](), list[Affine]()
    for table, length in zip(tables, lengths, strict=True):
        if table.definitions is None:
            return None
        matrix, bias = (length * tensor for tensor in table.definitions)
        for maps, half in zip((wholes, heads), matrix.chunk(2), strict=True):
            maps.append(Affine(half, bias))
    whole, head = _side_by_side(wholes), _side_by_side(heads)
    return Affine(torch.cat([whole.matrix, head.matrix]), whole.bias)
