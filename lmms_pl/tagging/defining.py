"""Vectors for a user's terms, from their definitions and their parents."""

from collections.abc import Sequence
from dataclasses import replace

import torch
from torch import Tensor
from torch.nn.functional import normalize

from lmms_pl.encoding.encoder import Encoder
from lmms_pl.inventory.inventory import Inventory
from lmms_pl.senses.definitions import vectors_of
from lmms_pl.senses.method import Glosses
from lmms_pl.senses.propagation import Origin
from lmms_pl.senses.scorer import USUAL_TEMPERATURE, Scorer
from lmms_pl.senses.table import Affine, SenseTable, as_table
from lmms_pl.senses.taught import Teaching
from lmms_pl.tables.glosses import FreshGlosses, map_from_definitions
from lmms_pl.threads import cached_property


class Definer:
    """Brings terms into the space of `base`. It encodes no definition twice."""

    def __init__(self, base: Scorer, encoder: Encoder) -> None:
        self._base, self._encoder = base, encoder
        self._vectors: dict[tuple[str, str, str], Tensor] = {}

    def table(self, inventory: Inventory, terms: range, teaching: Teaching) -> SenseTable:
        """A table of the senses `terms`. The base has all the inventory's earlier senses."""
        table, own = self._covering([]), self._from_definitions(inventory, terms)
        vectors = own.clone()
        for row, sense in enumerate(terms):
            if parents := inventory.parents(int(inventory.synset_of[sense])):
                above = inventory.senses_in(parents)
                known = self._covering(old := [s for s in above if s not in terms])
                new = [s - terms.start for s in above if s in terms]
                mean = torch.cat([known.unit_vectors(known.rows(old)), own[new]]).mean(dim=0)
                vectors[row].lerp_(normalize(mean, dim=0), teaching.parent_share)
        prior = teaching.term_prior * (table.temperature or USUAL_TEMPERATURE)
        return replace(
            table,
            inventory=inventory,
            ids=torch.tensor(terms),
            vectors=normalize(vectors),
            origins=torch.full([len(terms)], Origin.PREDICTED, dtype=torch.uint8),
            level="sensekey",
            prior=torch.full([len(terms)], prior),
            gains=None,
        )

    def _from_definitions(self, inventory: Inventory, senses: range) -> Tensor:
        """`[senses, width]`, of unit length."""

        def gloss(sense: int) -> tuple[str, str, str]:
            own = inventory.synset_of[sense]
            return inventory.lemmas[sense], inventory.synonyms[own], inventory.definitions[own]

        if new := [sense for sense in senses if gloss(sense) not in self._vectors]:
            vectors = vectors_of(self._glosses(inventory, new), self._map)
            self._vectors.update(zip(map(gloss, new), vectors, strict=True))
        return torch.stack([self._vectors[gloss(sense)] for sense in senses])

    @cached_property
    def _map(self) -> Affine:
        return map_from_definitions(self._base, self._encoder)

    def _covering(self, senses: Sequence[int]) -> SenseTable:
        return as_table(self._base.covering(senses))

    def _glosses(self, inventory: Inventory, senses: Sequence[int]) -> Glosses:
        ids = torch.tensor(senses, dtype=torch.long)
        return FreshGlosses(self._encoder).get(inventory, ids, self._covering([]).weights)
