"""The LMMS methods: propagated centroids, merged with the vectors of glosses."""

from dataclasses import dataclass
from typing import ClassVar

import torch
from torch import Tensor
from torch.nn.functional import normalize

from lmms_pl.errors import ConfigError, check_choice
from lmms_pl.senses.method import Evidence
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

    def table(self, evidence: Evidence, senses: Tensor, weights: Tensor) -> SenseTable:
        if self.glosses == "only":
            origins = torch.full(senses.shape, Origin.GLOSS, dtype=torch.uint8)
            vectors = evidence.glosses(senses, weights)
            return SenseTable(evidence.inventory, senses, _unit(vectors), origins, weights)

        annotated, centroids, _ = evidence.centroids(weights)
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
