"""The probes' scores, from cached sums and vectors."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any, NamedTuple

import torch
from pytorch_lightning import Callback
from torch import Tensor

from lmms_pl.building.passes import Passes
from lmms_pl.building.training import TrainingSet
from lmms_pl.callbacks.probes import PROBES, Probe
from lmms_pl.callbacks.profiler import SenseProfiler
from lmms_pl.callbacks.progress import ProgressBar
from lmms_pl.corpora.chunks import Chunks
from lmms_pl.encoding.vectors import Replay, StoredDataModule
from lmms_pl.inventory.inventory import Inventory
from lmms_pl.storage.files import read_json, write_json


class Curve(NamedTuple):
    scores: list[float]  # each layer's F1, as a fraction
    profiles: dict[float, Tensor]  # by temperature
    targets: int


@dataclass(frozen=True)
class Prober:
    """`kind` is `wsd` or `usm` throughout."""

    passes: Passes
    inventory: Inventory
    training: TrainingSet
    test: Chunks

    def curve(self, kind: str) -> Curve:
        """The score of each layer alone, and the profiles that follow from those."""

        def measure() -> dict[str, object]:
            probe = self._probe(kind, torch.eye(self.passes.model.layers))
            profiler = SenseProfiler(probe)
            self._replay([probe, profiler, ProgressBar(f"Probing layers for {kind.upper()}")])
            profiles = [(t, weights.tolist()) for t, weights in profiler.profiles.items()]
            return {"scores": probe.scores(), "profiles": profiles, "targets": probe.targets}

        found = self._cached({"probe": kind, "views": "layers"}, measure)
        profiles = {t: torch.tensor(weights) for t, weights in found["profiles"]}
        return Curve(found["scores"], profiles, found["targets"])

    def compare(self, kind: str, views: Tensor) -> list[float]:
        """The score of each pooling in `[views, layers]`, as a fraction."""

        def measure() -> list[float]:
            probe = self._probe(kind, views)
            self._replay([probe, ProgressBar(f"Comparing poolings for {kind.upper()}")])
            return probe.scores()

        return list(self._cached({"probe": kind, "views": views.tolist()}, measure))

    def _probe(self, kind: str, views: Tensor) -> Probe:
        self.passes.vectors(self.test)  # first, so that its pass has the memory to itself
        centroids = self.training.centroids(self.passes, self.inventory.ids, views)
        return PROBES[kind](self.inventory, views, centroids)

    def _replay(self, callbacks: Sequence[Callback]) -> None:
        data = StoredDataModule(self.passes.vectors(self.test))
        replace(self.passes.hardware, devices=1).predict(Replay(), data, callbacks)

    def _cached(self, question: dict[str, object], measure: Callable[[], object]) -> Any:
        def build(folder: Path) -> None:
            write_json(folder / "scores.json", measure())

        recipe = self.passes.recipe | question
        recipe |= {
            "inventory": self.inventory.fingerprint,
            "training": [chunks.fingerprint for chunks in self.training.texts],
            "test": self.test.fingerprint,
        }
        return read_json(self.passes.cache.entry("probes", recipe, build, "scores") / "scores.json")
