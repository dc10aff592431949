"""A stored table with the encoder that fits it: all that using a table needs."""

from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

from lmms_pl.encoding.encoder import TransformerEncoder
from lmms_pl.errors import ConfigError
from lmms_pl.inventory.inventory import Inventory
from lmms_pl.senses.stored import ModelReference, StoredTable
from lmms_pl.senses.table import SenseTable


@dataclass(frozen=True)
class OpenedTable:
    """The table opens without its model, which is checked only when `encoder` is asked for."""

    folder: Path
    unchecked: TransformerEncoder

    @cached_property
    def stored(self) -> StoredTable:
        return StoredTable.open(self.folder)

    @property
    def inventory(self) -> Inventory:
        return self.stored.table.inventory

    @cached_property
    def encoder(self) -> TransformerEncoder:
        """It must have the table's weights, though they may be a copy under another name."""
        made, model = self.stored.model, self.unchecked.model
        if model.version != made.version and (
            model.dimension != made.dimension or self.unchecked.network.signature != made.signature
        ):
            raise ConfigError(
                f"The table {self.folder} was made with the model {made.name} (version "
                f"{made.version[:8]}), and this run has {model.name} (version {model.version[:8]})."
            )
        return self.unchecked

    def scorer_for_text(self) -> SenseTable:
        return self.stored.table

    def check_inventory(self, other: Inventory) -> None:
        def described(of: Inventory) -> str:
            return f"{of.name} ({len(of.keys):,} senses, fingerprint {of.fingerprint[:8]})"

        if self.inventory.fingerprint != other.fingerprint:
            raise ConfigError(
                f"The table {self.folder} is for the inventory {described(self.inventory)}, "
                f"and this run has {described(other)}."
            )


def reference_to(encoder: TransformerEncoder) -> ModelReference:
    """What a table records of the model that made it."""
    model, signature = encoder.model, encoder.network.signature
    return ModelReference(model.name, model.version, signature, model.max_length, model.dimension)
