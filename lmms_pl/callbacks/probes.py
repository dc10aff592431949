"""Nearest-neighbour probes of how well a layer, or a pooling of layers, tells senses apart."""

from abc import ABC, abstractmethod
from collections.abc import Iterator, Sequence
from typing import Any

import torch
from pytorch_lightning import Callback, LightningModule, Trainer
from torch import Tensor

from lmms_pl.corpora.sentence import Target
from lmms_pl.encoding.devices import place_for
from lmms_pl.inventory.inventory import Inventory
from lmms_pl.metrics.f1 import SenseF1
from lmms_pl.senses.centroids import Centroids
from lmms_pl.senses.neighbours import nearest_candidates


class Probe(Callback, ABC):
    """Scores each view on the targets whose senses all have centroids.

    No sense is inferred and no gloss is used, so the scores speak of the layers alone.

    Args:
        views: `[views, layers]`, under which `centroids` were pooled.
        centroids: scaled to unit length in place, as they can take gigabytes.
    """

    def __init__(self, inventory: Inventory, views: Tensor, centroids: Centroids) -> None:
        self.inventory, self.views = inventory, views
        self.vectors = torch.nn.functional.normalize(
            centroids.vectors, dim=2, out=centroids.vectors
        )
        self.rows = {inventory.keys[s]: row for row, s in enumerate(centroids.senses.tolist())}
        self.metrics = [SenseF1() for _ in views]
        self.targets = 0

    @abstractmethod
    def nearest(self, queries: Tensor, targets: list[Target]) -> Iterator[Sequence[int | None]]:
        """For each view of `[views, targets, dimension]`, the row chosen for each target."""

    def scores(self) -> list[float]:
        """Each view's F1, as a fraction."""
        return [float(metric.compute()) for metric in self.metrics]

    def on_predict_start(self, trainer: Trainer, module: LightningModule) -> None:
        place = place_for(self.vectors.nbytes, module.device)
        self.views, self.vectors = self.views.to(place), self.vectors.to(place)

    def on_predict_batch_end(
        self, trainer: Trainer, module: LightningModule, outputs: Tensor, batch: Any, *_: Any
    ) -> None:
        kept = [i for i, t in enumerate(batch.targets) if all(key in self.rows for key in t.keys)]
        targets = [batch.targets[i] for i in kept]
        gold = [[self.rows[key] for key in target.keys] for target in targets]
        queries = torch.tensordot(self.views, outputs[:, kept].to(self.views.device), dims=1)
        for metric, rows in zip(self.metrics, self.nearest(queries, targets), strict=True):
            metric.update([[] if row is None else [row] for row in rows], gold)
        self.targets += len(targets)

    def teardown(self, trainer: Trainer, module: LightningModule, stage: str) -> None:
        del self.vectors


class WsdProbe(Probe):
    """Disambiguation: the nearest among the word's own annotated senses."""

    def nearest(self, queries: Tensor, targets: list[Target]) -> Iterator[Sequence[int | None]]:
        senses = (self.inventory.candidates(target.lemma, target.pos) for target in targets)
        keys = ([self.inventory.keys[sense] for sense in word] for word in senses)
        candidates = [[self.rows[key] for key in word if key in self.rows] for word in keys]
        for view, vectors in zip(queries, self.vectors, strict=True):
            yield nearest_candidates(view, vectors, candidates)


class UsmProbe(Probe):
    """Uninformed sense matching: the nearest among all annotated senses."""

    def nearest(self, queries: Tensor, targets: list[Target]) -> Iterator[Sequence[int | None]]:
        for view, vectors in zip(queries, self.vectors, strict=True):
            yield (view @ vectors.T).argmax(dim=1).tolist()


PROBES: dict[str, type[Probe]] = {"wsd": WsdProbe, "usm": UsmProbe}
