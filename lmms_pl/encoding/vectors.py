"""The vectors of a corpus's targets, stored chunk by chunk, and their replay under Lightning."""

from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

import torch
from pytorch_lightning import LightningDataModule, LightningModule
from safetensors.torch import load_file
from torch import Tensor

from lmms_pl.corpora.chunks import Chunks
from lmms_pl.corpora.sentence import Target
from lmms_pl.storage.tensors import write_tensors

_BATCH_TARGETS = 512


class Embedded(NamedTuple):
    targets: list[Target]
    vectors: Tensor  # [views, targets, dimension]
    progress: float  # these targets' part of the whole


@dataclass(frozen=True)
class TargetVectors:
    """One file for each chunk, which the rank that encoded it writes without waiting for others."""

    chunks: Chunks
    folder: Path

    def write(self, chunk: int, vectors: Tensor) -> None:
        write_tensors(self._file(chunk), {"vectors": vectors})

    def finished(self) -> set[int]:
        return {chunk for chunk in range(len(self.chunks)) if self._file(chunk).exists()}

    def read(self, chunk: int) -> Tensor:
        """`[views, targets, dimension]`, by memory map."""
        return load_file(self._file(chunk))["vectors"]

    def pooled(self, views: Tensor) -> Tensor:
        """Every target under each of `[views, layers]`, side by side: `[targets, width]`."""
        used = views.any(dim=0)  # only these layers are read from the disk
        parts = (self.read(chunk)[used] for chunk in range(len(self.chunks)))
        return torch.cat([torch.einsum("vl,ltd->tvd", views[:, used], x).flatten(1) for x in parts])

    def __iter__(self) -> Iterator[Embedded]:
        """In corpus order, in batches small enough to compare with every sense at once."""
        total = sum(self.chunks.targets)
        for chunk in range(len(self.chunks)):
            targets, vectors = self.chunks.targets_of(chunk), self.read(chunk)
            for start in range(0, len(targets), _BATCH_TARGETS):
                part = slice(start, start + _BATCH_TARGETS)
                yield Embedded(targets[part], vectors[:, part], len(targets[part]) / total)

    def _file(self, chunk: int) -> Path:
        return self.folder / f"{chunk:05}.safetensors"


class StoredDataModule(LightningDataModule):
    def __init__(self, stored: TargetVectors) -> None:
        super().__init__()
        self.stored = stored

    def predict_dataloader(self) -> TargetVectors:
        return self.stored


class Replay(LightningModule):
    """Stands in for the encoder, so that callbacks see stored vectors as if newly made."""

    def predict_step(self, batch: Embedded) -> Tensor:
        return batch.vectors
