"""From annotated text to centroids, through the cached passes."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import torch
from torch import Tensor

from lmms_pl.building.passes import Passes
from lmms_pl.corpora.chunks import Chunks
from lmms_pl.errors import DataError
from lmms_pl.inventory.inventory import Inventory
from lmms_pl.senses.centroids import Centroids, Sums, pool_centroids


@dataclass(frozen=True)
class TrainingSet:
    """The annotations that senses are learned from.

    Args:
        summed: text of which the cache keeps one sum for each sense.
        held_out: text of which it keeps each target's vector. Such text can be scored on, or be
            added to the sums, and is encoded only once for both uses.
    """

    summed: Sequence[Chunks]
    held_out: Sequence[Chunks] = ()

    @property
    def fingerprints(self) -> list[str]:
        return [chunks.fingerprint for chunks in (*self.summed, *self.held_out)]

    def counts(self) -> Counter[str]:
        """The number of annotations of each sense."""
        return sum((Counter(chunks.counts) for chunks in (*self.summed, *self.held_out)), Counter())

    def centroids(self, passes: Passes, inventory: Inventory, views: Tensor) -> Centroids:
        counts = {inventory.ids[key]: count for key, count in self.counts().items()}
        if not counts:
            raise DataError(
                "All the annotations are in held-out documents: none are left to learn."
            )
        # Encode first, so that a pass does not share its memory with the centroids.
        for chunks in filter(None, self.summed):
            passes.sums(chunks)
        for chunks in filter(None, self.held_out):
            passes.vectors(chunks)
        return pool_centroids(self._parts(passes, inventory), counts, views, passes.model.dimension)

    def _parts(self, passes: Passes, inventory: Inventory) -> Iterator[Sums]:
        ids = inventory.ids
        for chunks in filter(None, self.summed):
            yield Sums(torch.tensor([ids[key] for key in chunks.counts]), passes.sums(chunks))
        for chunks in filter(None, self.held_out):
            for targets, vectors, _ in passes.vectors(chunks):
                pairs = [(ids[key], i) for i, target in enumerate(targets) for key in target.keys]
                senses, rows = torch.tensor(pairs).T.contiguous()
                yield Sums(senses, vectors[:, rows])
