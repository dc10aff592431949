"""A stored table with the encoder that fits it: all that using a table needs."""

from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path

from lmms_pl.encoding.encoder import TransformerEncoder
from lmms_pl.errors import ConfigError
from lmms_pl.inventory.inventory import Inventory
from lmms_pl.senses.scorer import Scorer
from lmms_pl.senses.stored import ModelReference, StoredTable, stored_examples
from lmms_pl.senses.table import SenseTable
from lmms_pl.tables.addresses import BUNDLED_FOLDER, MULTILINGUAL_FOLDER, folder_of, shown
from lmms_pl.tables.glosses import GlossSource
from lmms_pl.threads import cached_property


@dataclass(frozen=True)
class OpenedTable:
    """The table opens without its model, which is checked only when `encoder` is asked for."""

    address: Path | str
    unchecked: TransformerEncoder
    level: str = "auto"  # at which it tags text

    @cached_property
    def location(self) -> Path:
        return folder_of(self.address)

    @property
    def folder(self) -> Path | None:
        """The folder that has all of the table, if there is one."""
        return None if self.location == MULTILINGUAL_FOLDER else self.location

    @cached_property
    def stored(self) -> StoredTable:
        return self._as_stored

    @cached_property
    def _as_stored(self) -> StoredTable:
        shares = self.location == MULTILINGUAL_FOLDER
        return StoredTable.open(self.location, BUNDLED_FOLDER if shares else None)

    def table_of(self, senses: Iterable[int] | None, glosses: GlossSource) -> SenseTable:
        """A table of at least these senses, or of all. `glosses` serves any that are not stored."""
        return self.stored.table

    def whole_table(self) -> StoredTable:
        return self.stored

    @property
    def inventory(self) -> Inventory:
        return self.stored.table.inventory

    @cached_property
    def encoder(self) -> TransformerEncoder:
        """It must have the table's weights, though they may be a copy under another name."""
        made, model = self._as_stored.model, self.unchecked.model
        if model.version != made.version and (
            model.dimension != made.dimension or self.unchecked.network.signature != made.signature
        ):
            raise ConfigError(
                f"The table {shown(self.address)} was made with the model {made.name} (version "
                f"{made.version[:8]}), and this run has other weights: {model.name} (version "
                f"{model.version[:8]}). Leave out the model, or leave out the table to build one."
            )
        return self.unchecked

    def examples(self) -> list[list[str]]:
        """Each synset's example sentences. If the table lacks them, the bundled one may serve."""
        inventory = self._as_stored.table.inventory
        own = stored_examples(self.location, inventory)
        return own or stored_examples(BUNDLED_FOLDER, inventory)

    def scorer_for_text(self) -> Scorer:
        table = self.stored.table
        return table if self.level == "auto" else table.at_level(self.level)

    def check_inventory(self, other: Inventory) -> None:
        def described(of: Inventory) -> str:
            return f"{of.name} ({len(of.keys):,} senses, fingerprint {of.fingerprint[:8]})"

        if self.inventory.fingerprint != other.fingerprint:
            raise ConfigError(
                f"The table {shown(self.address)} is for the inventory "
                f"{described(self.inventory)}, and this run has {described(other)}."
            )


def reference_to(encoder: TransformerEncoder) -> ModelReference:
    """What a table records of the model that made it."""
    model, signature = encoder.model, encoder.network.signature
    return ModelReference(model.name, model.version, signature, model.max_length, model.dimension)
