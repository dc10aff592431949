"""The vectors of a text's targets, stored chunk by chunk."""

from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

import torch
from safetensors.torch import load_file
from torch import Tensor

from lmms_pl.corpora.chunks import Chunks
from lmms_pl.corpora.sentence import Target
from lmms_pl.storage.tensors import write_tensors

_BATCH_TARGETS = 512


class Embedded(NamedTuple):
    """Some targets, and their vectors."""

    targets: list[Target]
    vectors: Tensor  # [layers, targets, dimension]


@dataclass(frozen=True)
class TargetVectors:
    """One file for each chunk, which the rank that encoded it writes without waiting for others."""

    text: Chunks
    folder: Path

    def write(self, chunk: int, vectors: Tensor) -> None:
        write_tensors(self._file(chunk), {"vectors": vectors})

    def finished(self) -> set[int]:
        """The chunks that have been written."""
        return {chunk for chunk in range(len(self.text)) if self._file(chunk).exists()}

    def read(self, chunk: int) -> Tensor:
        """One chunk's vectors, `[layers, targets, dimension]`, by memory map."""
        return load_file(self._file(chunk))["vectors"]

    def pooled(self, weights: Tensor) -> Tensor:
        """Every target under each row of `[rows, layers]`, side by side: `[targets, width]`."""
        used = weights.any(dim=0)  # only these layers are read from the disk
        parts = (self.read(chunk)[used] for chunk in range(len(self.text)))
        pooled = (torch.einsum("rl,ltd->trd", weights[:, used], part) for part in parts)
        return torch.cat([part.flatten(1) for part in pooled])

    def __iter__(self) -> Iterator[Embedded]:
        """Yield the targets in order, in batches small enough to compare with every sense."""
        for chunk in range(len(self.text)):
            targets, vectors = self.text.targets_of(chunk), self.read(chunk)
            for start in range(0, len(targets), _BATCH_TARGETS):
                part = slice(start, start + _BATCH_TARGETS)
                yield Embedded(targets[part], vectors[:, part])

    def _file(self, chunk: int) -> Path:
        return self.folder / f"{chunk:05}.safetensors"
