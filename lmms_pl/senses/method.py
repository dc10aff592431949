"""What a method of making sense vectors is given, and what it provides."""

from collections.abc import Callable, Mapping
from typing import NamedTuple, Protocol

from torch import Tensor

from lmms_pl.inventory.inventory import Inventory
from lmms_pl.inventory.network import Network
from lmms_pl.senses.centroids import Centroids
from lmms_pl.senses.table import SenseTable

# Gives the table of any senses, which are inventory ids in ascending order.
TableMaker = Callable[[Tensor], SenseTable]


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

    @property
    def teacher(self) -> "Evidence | None":
        """For an inventory of the user's own: WordNet's, which has enough senses to fit maps."""

    def remembered(
        self, options: Mapping[str, object], compute: Callable[[], list[Tensor]]
    ) -> list[Tensor]:
        """What is computed from this evidence and these options alone, and so only once."""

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

    def prepare(self, evidence: Evidence, weights: Tensor) -> TableMaker:
        """Do all the work that is the same whichever senses are wanted."""
