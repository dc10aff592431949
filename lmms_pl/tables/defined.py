"""A dictionary's senses, whose vectors are made from their definitions as words need them."""

import logging
from collections.abc import Iterable
from dataclasses import dataclass, field, replace
from pathlib import Path

import torch
from torch import Tensor
from torch.nn.functional import normalize

from lmms_pl.inventory.glossary import Glossary
from lmms_pl.inventory.language_codes import KnownLanguage
from lmms_pl.senses import ordering
from lmms_pl.senses.definitions import vectors_of
from lmms_pl.senses.growing import GrowingScorer
from lmms_pl.senses.propagation import Origin
from lmms_pl.senses.scorer import USUAL_TEMPERATURE, Scorer
from lmms_pl.senses.stored import StoredTable
from lmms_pl.senses.table import Affine, SenseTable, as_table
from lmms_pl.storage.cache import Cache, digest
from lmms_pl.storage.files import read_json, write_json
from lmms_pl.storage.source_code import code_digest
from lmms_pl.tables.glosses import FreshGlosses, GlossSource, map_from_definitions
from lmms_pl.tables.opened import OpenedTable
from lmms_pl.threads import cached_property

log = logging.getLogger(__name__)

# Both were chosen on the Spanish and Dutch parts of ELEXIS.
_DEFINITION_SHARE = 0.45  # of what a definition adds to the word at its head
_ORDER_PRIOR = 0.5  # in logits, times the logarithm of a sense's number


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
        vectors, prior = self._vectors(ids, glosses).half(), self._prior
        origins = torch.full(ids.shape, Origin.PREDICTED, dtype=torch.uint8)
        return replace(table, ids=ids, vectors=vectors, origins=origins, prior=prior[ids])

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

    def _vectors(self, senses: Tensor, source: GlossSource) -> Tensor:
        """The map leans on the word at a gloss's head, which all of a word's senses share."""
        table = self.stored.table
        glosses = source.get(self.inventory, senses, table.weights)
        whole, head = (normalize(table.in_space(vectors)) for vectors in glosses)
        return normalize(vectors_of(glosses, self._map) + _DEFINITION_SHARE * (whole - head))

    @cached_property
    def _map(self) -> Affine:
        return map_from_definitions(self._as_stored.table, self.encoder)

    @cached_property
    def _prior(self) -> Tensor:
        """`[senses]`. It is zero unless the dictionary's order shows itself to be by frequency."""
        numbers = torch.ones(len(self.inventory.keys))
        if self._evidence_of_order() >= ordering.ENOUGH_EVIDENCE:
            log.info("%s puts common senses first, so they are favoured.", self.inventory.name)
            for senses in ordering.senses_by_word(self.inventory):
                numbers[senses] = torch.arange(1.0, len(senses) + 1)
        return -_ORDER_PRIOR * (self.stored.table.temperature or USUAL_TEMPERATURE) * numbers.log()

    def _evidence_of_order(self) -> float:
        """It costs some hundreds of definitions, so the cache keeps it."""
        if not (words := ordering.words_to_test(self.inventory)):
            return 0.0

        def build(folder: Path) -> None:
            senses = torch.tensor(sorted(sense for own in words for sense in own))
            vectors = self._vectors(senses, FreshGlosses(self.encoder))
            each = [vectors[torch.searchsorted(senses, torch.tensor(own))] for own in words]
            write_json(folder / "evidence.json", ordering.evidence_of_order(each))

        own = {"inventory": self.inventory.fingerprint, "map": digest(self._map.bias.tolist())}
        own["code"] = code_digest(DefinedTable)
        about = f"whether {self.inventory.name} is in order of frequency"
        entry = Cache().entry("sense-orders", self.encoder.cache_key | own, build, about)
        return float(read_json(entry / "evidence.json"))
