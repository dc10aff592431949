"""Callbacks that put a pass's results on disk, where the process that started it finds them."""

from pathlib import Path
from typing import Any

import torch
from pytorch_lightning import Callback, LightningModule, Trainer
from safetensors.torch import save_file
from torch import Tensor

from lmms_pl.encoding.datamodule import Batch
from lmms_pl.encoding.vectors import TargetVectors
from lmms_pl.storage.files import write_json


class SumsWriter(Callback):
    """Saves a `SenseAccumulator`'s sums."""

    def __init__(self, path: Path) -> None:
        self.path = path

    # Not `on_predict_epoch_end`: a callback's runs before the module's, which reduces the sums.
    def on_predict_end(self, trainer: Trainer, module: Any) -> None:
        if trainer.is_global_zero:
            save_file({"sums": module.sums.cpu()}, self.path)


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
