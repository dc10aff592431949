"""What the options of the `inventory` group provide."""

from typing import Protocol

from lmms_pl.inventory.inventory import Inventory
from lmms_pl.inventory.relations import Relations
from lmms_pl.storage.cache import Cache


class InventorySource(Protocol):
    @property
    def at_hand(self) -> bool:
        """Whether it loads without a download."""

    def load(self, cache: Cache) -> Inventory: ...

    def relations(self, cache: Cache) -> Relations: ...
