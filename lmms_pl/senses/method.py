"""What a method of making sense vectors is given, and what it provides."""

from typing import NamedTuple, Protocol

from torch import Tensor

from lmms_pl.inventory.inventory import Inventory
from lmms_pl.inventory.network import Network
from lmms_pl.senses.centroids import Centroids
from lmms_pl.senses.table import SenseTable


class Sample(NamedTuple):
    """Single annotations."""

    senses: Tensor  # [annotations], inventory ids
    vectors: Tensor  # [annotations, dimension]


class Evidence(Protocol):
    """A method asks only for what it uses, since each part costs a pass.

    `weights` is `[layers]`, and `senses` holds inventory ids in ascending order.
    """

    @property
    def inventory(self) -> Inventory: ...

    @property
    def network(self) -> Network: ...

    def centroids(self, weights: Tensor) -> Centroids:
        """Of the corpus."""

    def sample(self, weights: Tensor) -> Sample:
        """Of the corpus."""

    def examples(self, weights: Tensor) -> Centroids | None:
        """The centroids of the inventory's example sentences, if it has any."""

    def glosses(self, senses: Tensor, weights: Tensor) -> Tensor: ...

    def heads(self, senses: Tensor, weights: Tensor) -> Tensor:
        """The vector of the lemma at the head of each gloss."""


class Method(Protocol):
    @property
    def name(self) -> str: ...

    @property
    def profile(self) -> str | None:
        """What `profile=auto` stands for, if not the paper's choice for the task."""

    @property
    def calibrate(self) -> bool:
        """Whether its tables are to have a temperature."""

    @property
    def options(self) -> dict[str, str]:
        """Those that tell its tables apart."""

    def table(self, evidence: Evidence, senses: Tensor, weights: Tensor) -> SenseTable: ...
