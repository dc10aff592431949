"""From annotated text to centroids, through the cached passes."""

from collections import Counter
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import chain

import torch
from torch import Tensor

from lmms_pl.building.passes import Passes
from lmms_pl.corpora.chunks import Chunks
from lmms_pl.errors import DataError
from lmms_pl.senses.centroids import Centroids, Sums, pool_centroids


@dataclass(frozen=True)
class TrainingSet:
    """The annotations that senses are learned from.

    Args:
        summed: text of which the cache keeps one sum for each sense and layer.
        held_out: text of which it keeps each target's vector. Such text can be scored on, or be
            added to the sums, and is encoded only once for both uses.
        pooled: text of which it keeps one sum for each sense under a few poolings of the layers.
        usual_views: gives those poolings, beside the one that is asked for.
    """

    summed: Sequence[Chunks]
    held_out: Sequence[Chunks] = ()
    pooled: Sequence[Chunks] = ()
    usual_views: Callable[[], Tensor] = lambda: torch.empty(0)

    @property
    def texts(self) -> list[Chunks]:
        return [*self.summed, *self.held_out, *self.pooled]

    def counts(self) -> Counter[str]:
        """The number of annotations of each sense."""
        return sum((Counter(chunks.counts) for chunks in self.texts), Counter())

    def centroids(self, passes: Passes, ids: Mapping[str, int], views: Tensor) -> Centroids:
        """One for each of `ids`' values. Keys with one id share it, and others are left out."""
        counts: Counter[int] = Counter()
        for key, count in self.counts().items():
            if key in ids:
                counts[ids[key]] += count
        if self.texts and not counts:
            raise DataError(
                "All the annotations are in held-out documents: none are left to learn."
            )
        # Encode first, so that a pass does not share its memory with the centroids.
        for chunks in filter(None, self.held_out):
            passes.vectors(chunks)
        sums = list(self._sums(passes, ids, views))
        parts = chain(sums, self._vectors(passes, ids, views))
        return pool_centroids(parts, counts, len(views), passes.model.dimension)

    def _sums(self, passes: Passes, ids: Mapping[str, int], views: Tensor) -> Iterator[Sums]:
        def senses(chunks: Chunks) -> Tensor:
            return torch.tensor([ids.get(key, -1) for key in chunks.counts])

        for chunks in filter(None, self.summed):
            yield Sums(senses(chunks), passes.sums(chunks), views)
        for chunks in filter(None, self.pooled):
            yield Sums(senses(chunks), *passes.pooled_sums(chunks, views, self.usual_views))

    def _vectors(self, passes: Passes, ids: Mapping[str, int], views: Tensor) -> Iterator[Sums]:
        for chunks in filter(None, self.held_out):
            for targets, vectors, _ in passes.vectors(chunks):
                pairs = [(ids.get(key, -1), i) for i, t in enumerate(targets) for key in t.keys]
                senses, rows = torch.tensor(pairs).T.contiguous()
                yield Sums(senses, vectors[:, rows], views)
