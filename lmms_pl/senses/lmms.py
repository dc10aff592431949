"""The LMMS methods: propagated centroids, merged with the vectors of glosses."""

from dataclasses import dataclass
from typing import Protocol

import torch
from torch import Tensor
from torch.nn.functional import normalize

from lmms_pl.errors import check_choice
from lmms_pl.inventory.inventory import Inventory
from lmms_pl.senses.centroids import Centroids
from lmms_pl.senses.profiles import NAMES
from lmms_pl.senses.propagation import Origin, propagate
from lmms_pl.senses.table import SenseTable


class Evidence(Protocol):
    """What a method builds on. It asks only for what it uses, since each part costs a pass."""

    @property
    def inventory(self) -> Inventory: ...

    def centroids(self, views: Tensor) -> Centroids: ...

    def glosses(self, senses: Tensor, weights: Tensor) -> Tensor: ...


@dataclass(frozen=True)
class Lmms:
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

    def table(self, evidence: Evidence, senses: Tensor, weights: Tensor) -> SenseTable:
        if self.glosses == "only":
            origins = torch.full(senses.shape, Origin.GLOSS, dtype=torch.uint8)
            vectors = evidence.glosses(senses, weights)
            return SenseTable(evidence.inventory, senses, _unit(vectors), origins, weights)

        annotated, centroids = evidence.centroids(weights[None])
        vectors, origins = propagate(evidence.inventory, annotated, centroids[0], senses)
        if self.glosses != "none":
            glosses = evidence.glosses(senses, weights)
            alone = origins == Origin.NONE
            vectors[alone], origins[alone] = glosses[alone], Origin.GLOSS
            parts = _unit(vectors), _unit(glosses)
            vectors = torch.cat(parts, dim=1) if self.glosses == "concat" else vectors.add_(glosses)
        return SenseTable(evidence.inventory, senses, _unit(vectors), origins, weights)


def _unit(vectors: Tensor) -> Tensor:
    """In place, since a large model's vectors for all of WordNet take gigabytes."""
    return normalize(vectors, out=vectors)
