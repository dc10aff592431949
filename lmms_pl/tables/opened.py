"""A stored table with the encoder that fits it: all that using a table needs."""

from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

from lmms_pl.encoding.devices import chosen
from lmms_pl.encoding.encoder import TransformerEncoder
from lmms_pl.encoding.model import Model
from lmms_pl.errors import ConfigError, check_choice
from lmms_pl.inventory.inventory import Inventory
from lmms_pl.senses.stored import ModelReference, StoredTable, stored_examples
from lmms_pl.senses.table import LEVELS, SenseTable
from lmms_pl.tables.addresses import BUNDLED_FOLDER, folder_of, shown


@dataclass(frozen=True)
class OpenedTable:
    """The table opens without its model, which is checked only when `encoder` is asked for."""

    address: Path | str
    unchecked: TransformerEncoder
    level: str = "auto"  # at which it tags text

    @cached_property
    def folder(self) -> Path:
        return folder_of(self.address)

    @cached_property
    def stored(self) -> StoredTable:
        return StoredTable.open(self.folder)

    def whole_table(self) -> StoredTable:
        return self.stored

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
                f"The table {shown(self.address)} was made with the model {made.name} (version "
                f"{made.version[:8]}), and this run has other weights: {model.name} (version "
                f"{model.version[:8]}). Leave out the model, or leave out the table to build one."
            )
        return self.unchecked

    def examples(self) -> list[list[str]]:
        """Each synset's example sentences. If the table lacks them, the bundled one may serve."""
        own = stored_examples(self.folder, self.inventory)
        return own or stored_examples(BUNDLED_FOLDER, self.inventory)

    def scorer_for_text(self) -> SenseTable:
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


def open_table(
    table: Path | str,
    model: Model,
    level: str,
    accelerator: str,
    precision: int | str,
    batch_subwords: int | None,
) -> OpenedTable:
    """A table under the command line's options."""
    check_choice("level", level, ("auto", *LEVELS))
    device, dtype = chosen(accelerator, precision, batch_subwords)
    return OpenedTable(table, TransformerEncoder(model, device, dtype, batch_subwords), level)


def reference_to(encoder: TransformerEncoder) -> ModelReference:
    """What a table records of the model that made it."""
    model, signature = encoder.model, encoder.network.signature
    return ModelReference(model.name, model.version, signature, model.max_length, model.dimension)
