"""Each sense's sum of vectors over a corpus, and the centroids that follow from those."""

import json
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import NamedTuple, Self

import torch
from safetensors.torch import load_file
from torch import Tensor

from lmms_pl.builder.vectors import write_tensors


@dataclass(frozen=True, eq=False)
class SenseSums:
    """Each sense's sum of vectors, by layer. They give the centroids under any layer weights.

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
        """Open a file that `save` wrote. The vectors are memory-mapped."""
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


class Centroids(NamedTuple):
    senses: Tensor  # [senses], inventory ids in ascending order
    vectors: Tensor  # [senses, dimension]
    counts: Tensor  # [senses]: how many annotations each has

    @classmethod
    def from_sums(cls, sums: SenseSums, ids: Mapping[str, int]) -> Self:
        """The centroids of sums that have one layer. Keys with the same id share a centroid."""
        senses = torch.tensor([ids[key] for key in sums.keys]).long()
        return cls._means(senses, sums.vectors[0], sums.counts.float())

    def of(self, senses: Tensor) -> tuple[Tensor, Tensor]:
        """The centroids of any senses, and their counts. Both are zero for a sense with none."""
        return self.pick(self.vectors, senses), self.pick(self.counts, senses)

    def pick(self, values: Tensor, senses: Tensor) -> Tensor:
        """Look up any senses in `values`, which has a row for each centroid. Others get zeros."""
        found = torch.isin(senses, self.senses)
        picked = values.new_zeros(len(senses), *values.shape[1:])
        picked[found] = values[torch.searchsorted(self.senses, senses[found])]
        return picked

    def only(self, kept: Tensor) -> Self:
        """The centroids that a mask of `[senses]` keeps."""
        return type(self)(self.senses[kept], self.vectors[kept], self.counts[kept])

    def joined(self, other: Self, weight: float) -> Self:
        """The centroids of both sets of annotations, where the other's count `weight` times."""
        counts = torch.cat([self.counts, weight * other.counts])
        sums = torch.cat([self.vectors, other.vectors]).mul_(counts[:, None])
        return self._means(torch.cat([self.senses, other.senses]), sums, counts)

    @classmethod
    def _means(cls, senses: Tensor, sums: Tensor, counts: Tensor) -> Self:
        unique, rows = senses.unique(return_inverse=True)
        totals = torch.zeros(len(unique)).index_add_(0, rows, counts)
        vectors = sums.new_zeros(len(unique), sums.shape[1]).index_add_(0, rows, sums)
        return cls(unique, vectors.div_(totals[:, None]), totals)
