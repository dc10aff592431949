"""The LMMS methods: propagated centroids, merged with the vectors of glosses."""

from dataclasses import dataclass
from functools import partial
from typing import ClassVar

import torch
from torch import Tensor
from torch.nn.functional import normalize

from lmms_pl.errors import ConfigError, check_choice
from lmms_pl.senses.centroids import Centroids
from lmms_pl.senses.method import Evidence, TableMaker
from lmms_pl.senses.profiles import NAMES
from lmms_pl.senses.propagation import Origin, propagate
from lmms_pl.senses.table import SenseTable


@dataclass(frozen=True)
class Lmms:
    """LMMS-SP by default; `profile="sum-last4", glosses="concat"` is the LMMS of 2019.

    Args:
        glosses: `average`, `concat`, `none` or `only`.
        profile: what `profile=auto` stands for, if not the paper's choice for the task.
        examples, prior: always off. They are here so that all methods mix in a sweep.
    """

    name: str = "lmms-sp"
    glosses: str = "average"
    profile: str | None = None
    examples: bool = False
    prior: float = 0

    calibrate: ClassVar[bool] = False

    def __post_init__(self) -> None:
        check_choice("method.glosses", self.glosses, ("average", "concat", "none", "only"))
        check_choice("method.profile", self.profile or "auto", NAMES)
        for option, value in (("examples", self.examples), ("prior", self.prior)):
            if value:
                raise ConfigError(f"{self.name} has no {option}: that needs method=smoothed.")

    @property
    def options(self) -> dict[str, str]:
        return {"glosses": self.glosses}

    def prepare(self, evidence: Evidence, weights: Tensor) -> TableMaker:
        if self.glosses == "only":
            return partial(_glosses_alone, evidence, weights)
        return partial(self._table, evidence, weights, evidence.centroids(weights))

    def _table(
        self, evidence: Evidence, weights: Tensor, centroids: Centroids, senses: Tensor
    ) -> SenseTable:
        inventory = evidence.inventory
        vectors, origins = propagate(inventory, centroids.senses, centroids.vectors[0], senses)
        if self.glosses != "none":
            glosses = evidence.glosses(senses, weights)
            alone = origins == Origin.NONE
            vectors[alone], origins[alone] = glosses[alone], Origin.GLOSS
            undefined = ~torch.from_numpy(inventory.defined)[senses]
            glosses[undefined] = vectors[undefined]
            parts = _unit(vectors), _unit(glosses)
            vectors = torch.cat(parts, dim=1) if self.glosses == "concat" else vectors.add_(glosses)
        return SenseTable(inventory, senses, _unit(vectors), origins, weights)


def _glosses_alone(evidence: Evidence, weights: Tensor, senses: Tensor) -> SenseTable:
    origins = torch.full(senses.shape, Origin.GLOSS, dtype=torch.uint8)
    vectors = _unit(evidence.glosses(senses, weights))
    return SenseTable(evidence.inventory, senses, vectors, origins, weights)


def _unit(vectors: Tensor) -> Tensor:
    """In place, since a large model's vectors for all of WordNet take gigabytes."""
    return normalize(vectors, out=vectors)
