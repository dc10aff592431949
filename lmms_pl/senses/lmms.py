"""The LMMS methods: propagated centroids, merged with the vectors of glosses."""

from dataclasses import dataclass

import torch
from torch import Tensor
from torch.nn.functional import normalize

from lmms_pl.errors import check_choice
from lmms_pl.inventory.inventory import Inventory
from lmms_pl.senses.method import Features, Method, Needs
from lmms_pl.senses.profiles import NAMES
from lmms_pl.senses.propagation import Origin, propagate
from lmms_pl.senses.table import SenseTable


@dataclass(frozen=True)
class Lmms(Method):
    """LMMS-SP by default; `profile="sum-last4", glosses="concat"` is the LMMS of 2019.

    Args:
        glosses: `average`, `concat`, `none` or `only`.
        profile: what `profile=auto` stands for, if not the paper's choice for the task.
    """

    name: str = "lmms-sp"
    glosses: str = "average"
    profile: str | None = None

    def __post_init__(self) -> None:
        check_choice("method.glosses", self.glosses, ("average", "concat", "none", "only"))
        check_choice("method.profile", self.profile or "auto", NAMES)

    def options(self) -> dict[str, str]:
        return {"glosses": self.glosses}

    def needs(self, inventory: Inventory) -> Needs:
        return Needs(centroids=self.glosses != "only", glosses=self.glosses != "none")

    def fit(self, features: Features) -> SenseTable:
        inventory, senses, weights = features.inventory, features.senses, features.layer_weights
        if self.glosses == "only":
            origins = torch.full(senses.shape, Origin.GLOSS, dtype=torch.uint8)
            return SenseTable(inventory, senses, _unit(features.glosses.whole), origins, weights)
        centroids = features.centroids
        vectors, origins = propagate(inventory, centroids.senses, centroids.vectors, senses)
        if self.glosses != "none":
            glosses = features.glosses.whole
            alone = origins == Origin.NONE
            vectors[alone], origins[alone] = glosses[alone], Origin.GLOSS
            undefined = ~torch.from_numpy(inventory.defined)[senses]
            glosses[undefined] = vectors[undefined]
            parts = _unit(vectors), _unit(glosses)
            vectors = torch.cat(parts, dim=1) if self.glosses == "concat" else vectors.add_(glosses)
        return SenseTable(inventory, senses, _unit(vectors), origins, weights)


def _unit(vectors: Tensor) -> Tensor:
    """Scale to unit length in place, since the vectors of all of WordNet can take gigabytes."""
    return normalize(vectors, out=vectors)
