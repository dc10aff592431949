"""The sum of each sense's vectors at each layer: what one pass over a corpus gives."""

import json
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Self

import torch
from safetensors.torch import load_file
from torch import Tensor

from lmms_pl.storage.tensors import write_tensors


@dataclass(frozen=True, eq=False)
class SenseSums:
    """Pooling layers is linear, so these give the centroids under any layer weights.

    >>> sums = SenseSums(["a"], torch.tensor([2]), torch.tensor([[[2.0]], [[6.0]]]))
    >>> sums.pooled(torch.tensor([[0.5, 0.5]])).vectors / sums.counts[:, None]
    tensor([[[2.]]])
    """

    keys: list[str]  # [senses]
    counts: Tensor  # [senses]: how many annotations each has
    vectors: Tensor  # [layers, senses, dimension], the embedding layer first

    def __repr__(self) -> str:
        layers, senses, dimension = self.vectors.shape
        return f"<SenseSums of {senses:,} senses, at {layers} layers of {dimension} dimensions>"

    def pooled(self, weights: Tensor) -> Self:
        """These sums with their layers replaced by a weighted sum for each of `[rows, layers]`."""
        if weights.equal(torch.eye(len(self.vectors))):  # spares a copy of gigabytes
            return self
        return replace(self, vectors=torch.tensordot(weights, self.vectors, dims=1))

    def save(self, path: Path, private: bool = False) -> None:
        keys = torch.frombuffer(bytearray(json.dumps(self.keys), "ascii"), dtype=torch.uint8)
        write_tensors(path, {"keys": keys, "counts": self.counts, "vectors": self.vectors}, private)

    @classmethod
    def load(cls, path: Path) -> Self:
        """The vectors are mapped into memory, and read only as they are used."""
        saved = load_file(path)
        return cls(json.loads(saved["keys"].numpy().tobytes()), saved["counts"], saved["vectors"])


def add_up(parts: Sequence[SenseSums]) -> SenseSums:
    """The total of one or more sums, with one row for each key that any of them has."""
    counts: Counter[str] = Counter()
    for part in parts:
        for key, count in zip(part.keys, part.counts.tolist(), strict=True):
            counts[key] += count
    if len(parts) == 1 and len(counts) == len(parts[0].keys):
        return parts[0]
    rows = {key: row for row, key in enumerate(counts)}
    layers, _, dimension = parts[0].vectors.shape
    vectors = torch.zeros(layers, len(rows), dimension)
    for part in parts:
        vectors.index_add_(1, torch.tensor([rows[key] for key in part.keys]).long(), part.vectors)
    return SenseSums(list(counts), torch.tensor(list(counts.values())).long(), vectors)
