"""A dictionary's senses, whose vectors are made from their definitions as words need them."""

from collections.abc import Iterable
from dataclasses import dataclass, field, replace
from functools import cached_property

import torch

from lmms_pl.inventory.glossary import Glossary
from lmms_pl.inventory.language_codes import KnownLanguage
from lmms_pl.senses.definitions import vectors_of
from lmms_pl.senses.growing import GrowingScorer
from lmms_pl.senses.propagation import Origin
from lmms_pl.senses.scorer import Scorer
from lmms_pl.senses.stored import StoredTable
from lmms_pl.senses.table import SenseTable, as_table
from lmms_pl.tables.glosses import FreshGlosses, GlossSource
from lmms_pl.tables.opened import OpenedTable


@dataclass(frozen=True)
class DefinedTable(OpenedTable):
    """The stored table gives the space, and the map from a definition into it."""

    language: KnownLanguage = field(kw_only=True)
    dictionary: Glossary = field(kw_only=True)

    @property
    def folder(self) -> None:
        return None

    @cached_property
    def stored(self) -> StoredTable:
        """The dictionary's table, as yet with no rows."""
        english, none = self._as_stored, torch.zeros(0, dtype=torch.long)
        inventory = self.dictionary.in_language(self.language.code, english.table.inventory)
        table = replace(
            english.table,
            inventory=inventory,
            ids=none,
            vectors=english.table.unit_vectors(none).half(),
            origins=none.byte(),
            level="sensekey",
            prior=None,
            gains=None,
        )
        own = {"language": self.language.code, "inventory": inventory.name}
        return StoredTable(table, english.model, english.made_with | own)

    def table_of(self, senses: Iterable[int] | None, glosses: GlossSource) -> SenseTable:
        table = self.stored.table
        wanted = range(len(self.inventory.keys)) if senses is None else sorted(set(senses))
        ids = torch.tensor(wanted, dtype=torch.long)
        vectors = vectors_of(glosses.get(self.inventory, ids, table.weights), table.definitions)
        origins = torch.full(ids.shape, Origin.PREDICTED, dtype=torch.uint8)
        return replace(table, ids=ids, vectors=vectors.half(), origins=origins)

    def fit(self, wanted: Iterable[int]) -> SenseTable:
        return self.table_of(wanted, FreshGlosses(self.encoder))

    def whole_table(self) -> StoredTable:
        return replace(self.stored, table=as_table(self._growing.covering()))

    def examples(self) -> list[list[str]]:
        return []

    def scorer_for_text(self) -> Scorer:
        return self._growing

    @cached_property
    def _growing(self) -> GrowingScorer:
        return GrowingScorer(self)
