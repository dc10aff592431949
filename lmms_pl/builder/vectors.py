"""Files of tensors, and the vectors of a text's targets as they are stored chunk by chunk."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

import torch
from safetensors.torch import load_file
from torch import Tensor

from lmms_pl.corpora.chunks import Chunks
from lmms_pl.storage.arrays import write_arrays
from lmms_pl.tables.rows import Floats
from lmms_pl.text.sentences import Target

_BATCH_TARGETS = 512


def write_tensors(path: Path, tensors: Mapping[str, Tensor], private: bool = False) -> None:
    """Write tensors to a file atomically. If `private`, only its owner can read it."""
    write_arrays(path, {name: x.detach().cpu().numpy() for name, x in tensors.items()}, private)


class Embedded(NamedTuple):
    """Some targets, and their vectors."""

    targets: list[Target]
    vectors: Tensor  # [layers, targets, dimension]


@dataclass(frozen=True)
class TargetVectors:
    """The stored vectors of a text's targets. Each chunk has a file, so no rank waits to write."""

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


@dataclass(frozen=True)
class JoinedTargetVectors(TargetVectors):
    """One text's stored vectors under several models, as their joined encoder would give them."""

    members: Sequence[TargetVectors]
    join: Callable[[Sequence[Floats]], Floats]

    def read(self, chunk: int) -> Tensor:
        return torch.from_numpy(self.join([member.read(chunk).numpy() for member in self.members]))
