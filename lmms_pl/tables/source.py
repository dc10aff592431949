"""What tagging needs of a table, whether it is stored or still to be built."""

from collections.abc import Sequence
from pathlib import Path
from typing import Protocol

from lmms_pl.encoding.encoder import TransformerEncoder
from lmms_pl.encoding.joined import JoinedEncoder
from lmms_pl.inventory.inventory import Inventory
from lmms_pl.senses.scorer import Scorer
from lmms_pl.senses.stored import StoredTable


class SenseSource(Protocol):
    """A table, or several that score together."""

    @property
    def inventory(self) -> Inventory: ...

    @property
    def encoder(self) -> TransformerEncoder | JoinedEncoder: ...

    @property
    def folder(self) -> Path | None: ...

    def examples(self) -> Sequence[Sequence[str]]:
        """Each synset's example sentences. It is empty if the inventory has none."""

    def whole_table(self) -> StoredTable: ...

    def scorer_for_text(self) -> Scorer: ...


class SingleSource(SenseSource, Protocol):
    """An opened table, or the pipeline that builds one."""

    @property
    def encoder(self) -> TransformerEncoder: ...
