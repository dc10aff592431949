"""Several tables that score together."""

from collections.abc import Sequence
from dataclasses import dataclass

from torch import Tensor

from lmms_pl.encoding.joined import JoinedEncoder
from lmms_pl.errors import ConfigError
from lmms_pl.inventory.inventory import Inventory
from lmms_pl.inventory.language_codes import ENGLISH
from lmms_pl.senses.joined import JoinedScorer
from lmms_pl.senses.scorer import Scorer
from lmms_pl.senses.stored import StoredTable, lessons_in
from lmms_pl.senses.table import as_table
from lmms_pl.tables.source import SingleSource
from lmms_pl.threads import cached_property


@dataclass(frozen=True, eq=False)
class Ensemble:
    """Each member may be stored or still to be built, and may have a model of its own."""

    members: Sequence[SingleSource]

    @cached_property
    def inventory(self) -> Inventory:
        first, *others = (member.inventory for member in self.members)
        for number, other in enumerate(others, 2):
            # In another language, each table puts a word's synsets in an order of its own.
            translated = first.linked_to_wordnet and first.language != ENGLISH
            if first.name != other.name if translated else first.fingerprint != other.fingerprint:
                raise ConfigError(
                    f"Tables that score together need one inventory. Table 1 has {first.name} "
                    f"({len(first.keys):,} senses), and table {number} has {other.name} "
                    f"({len(other.keys):,} senses)."
                )
        for member in self.members:
            if member.folder and lessons_in(member.folder):
                raise ConfigError(
                    f"The table {member.folder} has terms and corrections. To score with several "
                    "tables, name the one that it was saved from, and give its two files as "
                    "terms and corrections."
                )
        return first

    @cached_property
    def encoder(self) -> JoinedEncoder:
        return JoinedEncoder([member.encoder for member in self.members], self._weights)

    @property
    def folder(self) -> None:
        return None

    def examples(self) -> Sequence[Sequence[str]]:
        return next(filter(None, (member.examples() for member in self.members)), [])

    def whole_table(self) -> StoredTable:
        raise ConfigError("Several tables cannot be stored as one. Store each by itself.")

    def scorer_for_text(self) -> Scorer:
        return JoinedScorer(self._scorers, self.encoder.dimensions)

    def _weights(self) -> list[Tensor]:
        return [as_table(scorer.covering([])).weights for scorer in self._scorers]

    @cached_property
    def _scorers(self) -> list[Scorer]:
        _ = self.inventory  # so that a mismatch shows before anything is built
        return [member.scorer_for_text() for member in self.members]
