"""Callbacks that put a pass's results on disk, where the process that started it finds them."""

from pathlib import Path
from time import monotonic
from typing import Any

import torch
from pytorch_lightning import Callback, LightningModule, Trainer
from torch import Tensor

from lmms_pl.encoding.datamodule import Batch
from lmms_pl.encoding.parts import Parts
from lmms_pl.encoding.vectors import TargetVectors
from lmms_pl.storage.files import write_json

SECONDS_BETWEEN_SAVES = 45


class SumsWriter(Callback):
    """Saves each rank's sums now and then, between two chunks; and at the end, those of them all.

    Args:
        name: tells this attempt's parts from any other's.
        chunks: all that the ranks share.
    """

    def __init__(self, parts: Parts, name: str, chunks: list[int]) -> None:
        self.parts, self.name, self.chunks = parts, name, chunks
        self.interval = SECONDS_BETWEEN_SAVES
        self.finished: list[int] = []

    def on_predict_start(self, trainer: Trainer, module: LightningModule) -> None:
        self.saved = monotonic()

    def on_predict_batch_end(
        self, trainer: Trainer, module: Any, outputs: Any, batch: Batch, *_: Any
    ) -> None:
        if batch.ends_chunk:
            self.finished.append(batch.chunk)
            if monotonic() - self.saved >= self.interval:
                self.parts.write(f"{self.name}-{trainer.global_rank}", module.sums, self.finished)
                self.saved = monotonic()

    # Not `on_predict_epoch_end`: a callback's runs before the module's, which reduces the sums.
    def on_predict_end(self, trainer: Trainer, module: Any) -> None:
        if trainer.is_global_zero:
            self.parts.write(f"{self.name}-0", module.sums, self.chunks)


class VectorWriter(Callback):
    """Puts a `TargetEmbedder`'s vectors back in corpus order, and saves each finished chunk."""

    def __init__(self, stored: TargetVectors) -> None:
        self.stored = stored
        self.vectors: Tensor | None = None

    def on_predict_batch_end(
        self, trainer: Trainer, module: LightningModule, outputs: Tensor, batch: Batch, *_: Any
    ) -> None:
        if self.vectors is None:
            views, _targets, dimension = outputs.shape
            self.vectors = torch.zeros(views, self.stored.chunks.targets[batch.chunk], dimension)
        self.vectors.index_add_(1, batch.inputs.targets.cpu(), outputs.cpu())
        if batch.ends_chunk:
            self.stored.write(batch.chunk, self.vectors)
            self.vectors = None


class SubwordCounter(Callback):
    """Saves the number of subwords that all the ranks encoded."""

    def __init__(self, path: Path) -> None:
        self.path = path
        self.subwords = 0

    def on_predict_batch_end(
        self, trainer: Trainer, module: LightningModule, outputs: Any, batch: Batch, *_: Any
    ) -> None:
        self.subwords += batch.subwords

    def on_predict_end(self, trainer: Trainer, module: LightningModule) -> None:
        own = torch.tensor(self.subwords, device=module.device)
        total = int(trainer.strategy.reduce(own, reduce_op="sum"))
        if trainer.is_global_zero:
            write_json(self.path, total)
