"""The vectors of a corpus's targets, stored chunk by chunk, and their replay under Lightning."""

from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

from pytorch_lightning import LightningDataModule, LightningModule
from safetensors.torch import load_file, save_file
from torch import Tensor

from lmms_pl.corpora.chunks import Chunks
from lmms_pl.corpora.sentence import Target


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
        save_file({"vectors": vectors}, self._file(chunk))

    def read(self, chunk: int) -> Tensor:
        """`[views, targets, dimension]`, by memory map."""
        return load_file(self._file(chunk))["vectors"]

    def __iter__(self) -> Iterator[Embedded]:
        for chunk, size in enumerate(self.chunks.targets):
            progress = size / sum(self.chunks.targets)
            yield Embedded(self.chunks.targets_of(chunk), self.read(chunk), progress)

    def _file(self, chunk: int) -> Path:
        return self.folder / f"{chunk:05}.safetensors"


class StoredDataModule(LightningDataModule):
    """Stored vectors, in batches small enough to compare with every sense at once."""

    def __init__(self, stored: TargetVectors, size: int = 512) -> None:
        super().__init__()
        self.stored, self.size = stored, size

    def predict_dataloader(self) -> Iterator[Embedded]:
        for targets, vectors, progress in self.stored:
            for start in range(0, len(targets), self.size):
                part = slice(start, start + self.size)
                share = progress * len(targets[part]) / len(targets)
                yield Embedded(targets[part], vectors[:, part], share)


class Replay(LightningModule):
    """Stands in for the encoder, so that callbacks see stored vectors as if newly made."""

    def predict_step(self, batch: Embedded) -> Tensor:
        return batch.vectors
