"""Sense vectors, with what is needed to compare words against them."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple, Self

import torch
from torch import Tensor
from torch.nn.functional import normalize

from lmms_pl.errors import ConfigError
from lmms_pl.inventory.inventory import Inventory
from lmms_pl.inventory.language_codes import ENGLISH
from lmms_pl.senses.cognates import cognate_penalties
from lmms_pl.senses.neighbours import Pairs, Rows, candidate_scores, first_best
from lmms_pl.senses.propagation import Origin
from lmms_pl.senses.scorer import Candidates, Scorer

LEVELS = ("sensekey", "synset", "synset-indirect")

# Work on a whole table goes this many rows at a time, so that no float32 copy of it is made.
BLOCK_ROWS = 8192


class Affine(NamedTuple):
    matrix: Tensor  # [dimension, width]
    bias: Tensor  # [width]

    def apply(self, vectors: Tensor) -> Tensor:
        return vectors @ self.matrix + self.bias


@dataclass(frozen=True, eq=False)
class SenseTable(Scorer):
    """Vectors for some or all of an inventory's senses, or of its synsets.

    Callers speak of senses at either level: in a table of synsets, a sense has its synset's row.
    """

    inventory: Inventory
    ids: Tensor  # [rows], of senses or of synsets, ascending
    vectors: Tensor | Rows  # [rows, width], of unit length; zeros where there is none
    origins: Tensor  # [rows], values of Origin
    weights: Tensor  # [layers]: how a word's layers are pooled
    level: str = "sensekey"
    query_map: Affine | None = None
    prior: Tensor | None = None  # [rows], added to cosines
    temperature: float | None = None  # turns scores into probabilities
    # [rows]: packing adds noise to a vector, which shrinks its cosines. This multiplies them back.
    gains: Tensor | None = None
    fitness: tuple[float, ...] | None = None  # the weights of `fitness_clues`, if it is calibrated
    definitions: Affine | None = None  # from a gloss to a vector: see `senses.definitions`

    @property
    def labels(self) -> list[str]:
        """Each row's sense key, or its synset's name with underscores for any spaces."""
        inventory = self.inventory
        names = inventory.keys if self.level == "sensekey" else inventory.synset_names
        return ["_".join(names[i].split()) for i in self.ids.tolist()]

    @property
    def absent(self) -> int:
        """How many rows have no vector."""
        return int((self.origins == Origin.NONE).sum())

    def annotated_senses(self) -> list[int]:
        """The senses whose rows rest on a corpus's annotations."""
        ids = self.ids[self.origins == Origin.ANNOTATED].tolist()
        return ids if self.level == "sensekey" else self.inventory.senses_in(ids)

    def rows(self, senses: Sequence[int]) -> list[int]:
        """The row of each of these senses."""
        return self._rows(torch.tensor(senses, dtype=torch.long)).tolist()

    def unit_vectors(self, rows: Tensor | Sequence[int]) -> Tensor:
        """Some rows in float32, rescaled to unit length: float16 alone could swap two senses."""
        vectors = self.vectors.index_select(0, torch.as_tensor(rows, dtype=torch.long)).float()
        return normalize(vectors, out=vectors)

    def scaled_vectors(self, rows: Tensor) -> Tensor:
        """Some rows times their gains. Their products with a unit vector are its cosines."""
        vectors = self.unit_vectors(rows)
        return vectors if self.gains is None else vectors.mul_(self.gains[rows, None])

    def cosines(self, vector: Tensor) -> Tensor:
        """Every row's cosine with one vector: `[rows]`."""
        unit = normalize(vector, dim=0)
        if isinstance(self.vectors, Tensor):
            found = torch.cat([self.unit_vectors(rows) @ unit for rows in self._blocks])
        else:
            found = self.vectors.cosines(unit)
        return found if self.gains is None else found * self.gains

    def halves(self) -> Tensor:
        """All the vectors, `[rows, width]`, in float16."""
        if isinstance(self.vectors, Tensor):
            return self.vectors.half()
        return torch.cat([self.unit_vectors(rows).half() for rows in self._blocks])

    def pool(self, states: Tensor) -> Tensor:
        """Add up the layers of `[layers, words, dimension]` under the table's layer weights."""
        return (self.weights @ states.flatten(1)).view(states.shape[1:])

    def queries(self, states: Tensor) -> Tensor:
        """Words' vectors `[layers, words, dimension]`, brought into the table's space."""
        return self.in_space(self.pool(states))

    def in_space(self, pooled: Tensor) -> Tensor:
        """Pooled vectors `[words, dimension]`, brought into the table's space."""
        if self.query_map is not None:
            return self.query_map.apply(pooled)
        # A table of concatenated vectors meets the word once in each of its parts.
        return pooled.repeat(1, self.vectors.shape[1] // pooled.shape[1])

    def map_of_queries(self, dimension: int) -> Affine:
        """What `in_space` does to the vectors of a model with so many dimensions."""
        width = self.vectors.shape[1]
        repeating = torch.eye(dimension).repeat(1, width // dimension)
        return self.query_map or Affine(repeating, torch.zeros(width))

    def disambiguate(self, states: Tensor, candidates: Candidates) -> list[int | None]:
        """Each word's nearest candidate. Ties go to annotated senses, then by the given order."""
        pairs = self._pairs(candidates)
        scores = self._scores(states, pairs)
        annotated = pairs.padded(self.origins[pairs.candidates] == Origin.ANNOTATED, False)
        best = first_best(scores.numpy(), annotated.numpy()).tolist()
        return [own[i] if own else None for own, i in zip(candidates, best, strict=True)]

    def scores(self, states: Tensor, candidates: Candidates) -> Tensor:
        """`[words, candidates]`, padded with minus infinity."""
        return self._scores(states, self._pairs(candidates))

    def evidence_of_fit(self, senses: Sequence[int], scores: Tensor) -> Tensor:
        if self.fitness is None:
            return super().evidence_of_fit(senses, scores)
        return self.fitness_clues(senses, scores) @ torch.tensor(self.fitness)

    def fitness_clues(self, senses: Sequence[int], scores: Tensor) -> Tensor:
        """`[words, 4]`: a slope and a bias, and their changes for an annotated sense."""
        line = torch.stack([scores, torch.ones_like(scores)], dim=1)
        annotated = self.origins[self.rows(senses)] == Origin.ANNOTATED
        return torch.cat([line, line * annotated[:, None]], dim=1)

    def at_level(self, level: str) -> Self:
        """This table at one of `LEVELS`, if it can serve that."""
        if level == self.level:
            return self
        if (self.level, level) == ("sensekey", "synset-indirect"):
            return self.averaged_by_synset()
        other = " or level=synset-indirect" if self.level == "sensekey" else ""
        raise ConfigError(f"level={level}, but the table serves level={self.level}{other}.")

    def averaged_by_synset(self) -> Self:
        """Indirect synset vectors: the mean of the senses that this table has of each synset."""
        synsets = torch.from_numpy(self.inventory.synset_of)[self.ids]
        ids, groups = synsets.unique(return_inverse=True)
        sums = torch.zeros(len(ids), self.vectors.shape[1])
        for rows in self._blocks:
            sums.index_add_(0, groups[rows], self.scaled_vectors(rows))

        def reduced(values: Tensor, how: str) -> Tensor:
            empty = values.new_empty(len(ids))
            return empty.scatter_reduce_(0, groups, values, how, include_self=False)

        dtype = self.vectors.dtype if isinstance(self.vectors, Tensor) else torch.float16
        return replace(
            self,
            ids=ids,
            vectors=normalize(sums, out=sums).to(dtype),
            gains=None if self.gains is None else reduced(self.gains, "mean"),
            origins=reduced(self.origins, "amin"),
            level="synset-indirect",
            prior=None if self.prior is None else reduced(self.prior, "mean"),
        )

    @property
    def _blocks(self) -> tuple[Tensor, ...]:
        return torch.split(torch.arange(len(self.ids)), BLOCK_ROWS)

    def _scores(self, states: Tensor, pairs: Pairs) -> Tensor:
        scores = candidate_scores(self.queries(states), self.vectors, pairs, self.prior, self.gains)
        if self.level != "sensekey" and self.inventory.language != ENGLISH:
            scores -= cognate_penalties(self.scaled_vectors(pairs.candidates), pairs)
        return scores

    def _pairs(self, candidates: Candidates) -> Pairs:
        """Each word with each of its candidates, and these as rows of the table."""
        pairs = Pairs.of(candidates)
        return pairs._replace(candidates=self._rows(pairs.candidates))

    def _rows(self, senses: Tensor) -> Tensor:
        ids = senses
        if self.level != "sensekey":
            ids = torch.from_numpy(self.inventory.synset_of)[senses]
        rows = torch.searchsorted(self.ids, ids).clamp_(max=len(self.ids) - 1)
        if not self.ids[rows].equal(ids):
            raise KeyError(senses[self.ids[rows] != ids].tolist())
        return rows


def as_table(scorer: Scorer) -> SenseTable:
    """The scorer itself, for work that needs the senses' vectors and not only their scores."""
    if not isinstance(scorer, SenseTable):
        name = type(scorer).__name__
        raise ConfigError(f"This needs sense vectors, but the method gives a {name}, not a table.")
    return scorer
