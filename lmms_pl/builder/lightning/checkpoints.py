"""Callbacks that save a pass as it goes, so that a run which is killed can resume."""

from collections import defaultdict
from pathlib import Path
from time import monotonic
from typing import Any
from uuid import uuid4

import torch
from pytorch_lightning import Callback, LightningModule, Trainer
from safetensors.torch import load_file
from torch import Tensor

from lmms_pl.builder.lightning.datamodule import Batch
from lmms_pl.builder.vectors import TargetVectors, write_tensors

MOST_SECONDS_UNSAVED = 105  # which leaves time to write, within two minutes

_LARGEST = torch.iinfo(torch.int16).max


class Checkpoints(Callback):
    """Saves a `SenseAccumulator`'s sums between chunks, and adds those of earlier attempts to them.

    Each rank of each attempt writes its own series of files, and none waits for another. A file has
    only the senses that have changed since the one before. It has them as 16-bit integers with a
    scale for each vector, which is finer than the float16 of a table.
    """

    def __init__(self, folder: Path) -> None:
        self.folder, self._attempt = folder, uuid4().hex
        series = defaultdict(list)
        for file in sorted(folder.glob("*.checkpoint")):
            series[file.name.split(".")[0]].append(file)
        self.finished: set[int] = set()  # the chunks that earlier attempts have done
        self._earlier: list[list[Path]] = []
        for files in series.values():
            chunks = load_file(files[-1])["chunks"].tolist()
            if self.finished.isdisjoint(chunks):  # a rank may outlive its attempt for a moment
                self.finished.update(chunks)
                self._earlier.append(files)

    def remove(self) -> None:
        for file in self.folder.glob("*.checkpoint"):
            file.unlink()

    def on_predict_start(self, trainer: Trainer, module: LightningModule) -> None:
        self._saved = self._chunk_started = monotonic()
        self._longest_chunk = 0.0
        self._chunks: list[int] = []
        self._changed: set[int] = set()

    def on_predict_batch_end(
        self, trainer: Trainer, module: Any, outputs: Any, batch: Batch, *_: Any
    ) -> None:
        self._changed.update(batch.annotations[1].tolist())
        if not batch.ends_chunk or batch.progress == 1:
            return
        self._chunks.append(batch.chunk)
        self._longest_chunk = max(self._longest_chunk, monotonic() - self._chunk_started)
        if monotonic() - self._saved + self._longest_chunk >= MOST_SECONDS_UNSAVED:
            name = f"{self._attempt}-{trainer.global_rank}.{len(self._chunks):06}.checkpoint"
            self._save(module.sums, self.folder / name)
        self._chunk_started = monotonic()

    def on_predict_epoch_end(self, trainer: Trainer, module: Any) -> None:
        """Add the sums of earlier attempts, before the module's own hook adds up the ranks."""
        for files in self._earlier if trainer.is_global_zero else ():
            newer = torch.empty(0, dtype=torch.long)
            for saved in map(load_file, reversed(files)):
                kept = ~torch.isin(saved["rows"], newer)
                rows, newer = saved["rows"][kept], torch.cat([newer, saved["rows"]])
                for sums, integers, scales in zip(
                    module.sums, saved["integers"], saved["scales"], strict=True
                ):
                    sums.index_add_(0, rows.to(sums.device), (integers * scales)[kept].to(sums))

    def _save(self, sums: Tensor, file: Path) -> None:
        rows = torch.tensor(sorted(self._changed), dtype=torch.long)
        integers = torch.empty(len(sums), len(rows), sums.shape[2], dtype=torch.int16)
        scales = torch.empty(len(sums), len(rows), 1)
        for layer, vectors in enumerate(sums):  # one at a time, to spare the device's memory
            changed = vectors[rows].cpu()
            scales[layer] = changed.abs().amax(dim=1, keepdim=True).clamp_(min=1e-30) / _LARGEST
            integers[layer] = changed.div_(scales[layer]).round_()
        chunks = torch.tensor(self._chunks)
        write_tensors(
            file, {"rows": rows, "integers": integers, "scales": scales, "chunks": chunks}
        )
        self._saved, self._changed = monotonic(), set()


class VectorWriter(Callback):
    """Under `Trainer.validate`, puts vectors back in the text's order, and saves each chunk."""

    def __init__(self, stored: TargetVectors) -> None:
        self.stored = stored
        self._vectors: Tensor | None = None

    def on_validation_batch_end(
        self, trainer: Trainer, module: LightningModule, outputs: Any, batch: Batch, *_: Any
    ) -> None:
        if self._vectors is None:
            layers, _targets, dimension = outputs.shape
            self._vectors = torch.zeros(layers, self.stored.text.targets[batch.chunk], dimension)
        self._vectors.index_add_(1, batch.inputs.targets, outputs.cpu())
        if batch.ends_chunk:
            self.stored.write(batch.chunk, self._vectors)
            self._vectors = None
