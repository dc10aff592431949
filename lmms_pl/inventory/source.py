"""What the options of the `inventory` group provide."""

from os import PathLike
from typing import Protocol

from lmms_pl.inventory.glossary import Glossary
from lmms_pl.inventory.inventory import Inventory
from lmms_pl.inventory.relations import Relations
from lmms_pl.inventory.wordnet import Wndb
from lmms_pl.storage.cache import Cache
from lmms_pl.storage.folders import user_path


class InventorySource(Protocol):
    @property
    def at_hand(self) -> bool:
        """Whether it loads without a download."""

    def load(self, cache: Cache) -> Inventory: ...

    def relations(self, cache: Cache) -> Relations: ...


def inventory_named(name: str | PathLike[str]) -> InventorySource:
    """A wordnet's folder or zip file, or else a glossary."""
    path = user_path(name)
    return Wndb(path) if path.is_dir() or path.suffix.lower() == ".zip" else Glossary(path)
