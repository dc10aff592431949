"""A table of WordNet's synsets, under another language's words."""

import logging
from dataclasses import dataclass, field, replace

import torch

from lmms_pl.inventory.language_codes import KnownLanguage
from lmms_pl.inventory.omw import Lexicon, read_lexicon, translated
from lmms_pl.senses.stored import StoredTable
from lmms_pl.tables.opened import OpenedTable
from lmms_pl.threads import cached_property

log = logging.getLogger(__name__)


@dataclass(frozen=True)
class TranslatedTable(OpenedTable):
    """The vectors and the prior are those of English."""

    language: KnownLanguage = field(kw_only=True)

    @property
    def folder(self) -> None:
        return None

    @cached_property
    def stored(self) -> StoredTable:
        english = self._as_stored
        table = english.table
        table = table.averaged_by_synset() if table.level == "sensekey" else table
        frequency = torch.zeros(len(table.ids)) if table.prior is None else table.prior
        inventory = translated(table.inventory, self._lexicon, frequency.tolist())
        for credit in inventory.credits:
            log.info("%s words are from %s", self.language.name, credit)
        made_with = english.made_with | {"language": self.language.code}
        return StoredTable(replace(table, inventory=inventory), english.model, made_with)

    def examples(self) -> list[list[str]]:
        """The language's own, where it has any, or else the English ones."""
        offsets, own = self.inventory.offsets, self._lexicon.examples
        english = super().examples() or [[] for _ in offsets]
        return [own.get(offset, theirs) for offset, theirs in zip(offsets, english, strict=True)]

    @cached_property
    def _lexicon(self) -> Lexicon:
        return read_lexicon(self.language)
