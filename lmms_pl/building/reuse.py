"""Whether a stored table fits a run: its model, its inventory, and the level that is wanted."""

from pathlib import Path

from lmms_pl.encoding.model import Model
from lmms_pl.errors import ConfigError
from lmms_pl.inventory.inventory import Inventory
from lmms_pl.senses.stored import ModelCard
from lmms_pl.senses.table import SenseTable


def card_of(model: Model) -> ModelCard:
    return ModelCard(model.name, model.version, model.signature, model.max_length, model.dimension)


def check_model(folder: Path, card: ModelCard, model: Model) -> None:
    """A copy of the same weights under another name or version will do."""
    if model.version != card.version and (
        model.dimension != card.dimension or model.signature != card.signature
    ):
        raise ConfigError(
            f"The table {folder} was made with the model {card.name} (version {card.version[:8]}), "
            f"and this run has {model.name} (version {model.version[:8]})."
        )


def check_inventory(folder: Path, stored: Inventory, inventory: Inventory) -> None:
    def described(of: Inventory) -> str:
        return f"{of.name} ({len(of.keys):,} senses, fingerprint {of.fingerprint[:8]})"

    if stored.fingerprint != inventory.fingerprint:
        raise ConfigError(
            f"The table {folder} is for the inventory {described(stored)}, "
            f"and this run has {described(inventory)}."
        )


def at_level(table: SenseTable, level: str) -> SenseTable:
    if level == table.level:
        return table
    if (table.level, level) == ("sensekey", "synset-indirect"):
        return table.averaged_by_synset()
    other = " or level=synset-indirect" if table.level == "sensekey" else ""
    raise ConfigError(f"level={level}, but the table serves level={table.level}{other}.")
