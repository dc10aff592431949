"""The cached results of passes over annotated text: all the real cost, and each paid only once."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

import torch
from torch import Tensor

from lmms_pl.building.glosses import GlossStore, kept_weights, stored_weights
from lmms_pl.corpora.chunks import Chunks
from lmms_pl.encoding.encoder import TransformerEncoder
from lmms_pl.encoding.vectors import TargetVectors
from lmms_pl.lightning.runner import Runner
from lmms_pl.senses.profiles import express
from lmms_pl.senses.sums import SenseSums, add_up
from lmms_pl.storage.cache import Cache, digest

# A corpus with more senses keeps pooled sums, not each layer's. SemCor has 33,362, UWA 98,000.
PER_LAYER_SENSES = 50_000

_SUMS = "sums.safetensors"


def is_small(text: Chunks) -> bool:
    """Whether the cache can afford to keep each layer of it."""
    return len(text.counts) <= PER_LAYER_SENSES


class TrainingSet(NamedTuple):
    """The annotated texts that senses are learned from.

    The cache keeps each target's vector for `held_out`, and not a sum for each sense. So such text
    is encoded once, both to be scored on and to be learned from.
    """

    summed: Sequence[Chunks]
    held_out: Sequence[Chunks] = ()

    @property
    def texts(self) -> list[Chunks]:
        return [text for text in (*self.summed, *self.held_out) if text]

    def counts(self) -> Counter[str]:
        """The number of annotations of each sense."""
        return sum((Counter(text.counts) for text in self.texts), Counter())


@dataclass(frozen=True, eq=False)
class FeatureStore:
    """Sums, vectors and glosses: from the cache, or else from a pass that fills it.

    Args:
        usual_weights: `[rows, layers]`. A pass too large to keep each layer keeps these beside the
            layer weights that it was asked for, so that other tasks can use it.
    """

    encoder: TransformerEncoder
    runner: Runner
    cache: Cache
    usual_weights: Tensor

    @property
    def glosses(self) -> GlossStore:
        return GlossStore(self.encoder, self.runner, self.cache, self.usual_weights)

    def has(self, text: Chunks) -> bool:
        """Whether the cache has a pass of any kind over this text."""
        key = self._key(text)
        whole = (self.cache.path(kind, key).exists() for kind in ("sums", "vectors"))
        return any(whole) or bool(self.cache.entries(f"pooled-sums/{digest(key)}"))

    def vectors(self, text: Chunks) -> TargetVectors:
        """Each target's vector at each layer."""

        def build(folder: Path) -> None:
            self.runner.write_vectors(self.encoder, TargetVectors(text, folder))

        about = f"{text.name}, by word and layer"
        return TargetVectors(text, self.cache.entry("vectors", self._key(text), build, about, True))

    def sums(self, training: TrainingSet, weights: Tensor) -> SenseSums:
        """Each sense's sum over all the texts, under each row of `[rows, layers]`."""
        held_out = [self.vectors(text) for text in training.held_out if text]
        parts = [self._sums(text, weights) for text in training.summed if text]
        for targets, vectors in (batch for stored in held_out for batch in stored):
            places = [place for place, target in enumerate(targets) for _ in target.keys]
            keys = [key for target in targets for key in target.keys]
            single = SenseSums(keys, torch.ones(len(keys)).long(), vectors[:, places])
            parts.append(single.pooled(weights))
        nothing = torch.zeros(len(weights), 0, self.encoder.model.dimension)
        return add_up(parts or [SenseSums([], torch.zeros(0).long(), nothing)])

    def _sums(self, text: Chunks, weights: Tensor) -> SenseSums:
        key = self._key(text)
        if is_small(text) or weights.equal(torch.eye(weights.shape[1])):

            def build(folder: Path) -> None:
                self.runner.write_sums(self.encoder, text, None, folder / _SUMS)

            entry = self.cache.entry("sums", key, build, f"{text.name}, by sense and layer", True)
            return SenseSums.load(entry / _SUMS).pooled(weights)

        def build_pooled(folder: Path) -> None:
            kept = kept_weights(folder, torch.cat([self.usual_weights, weights]).unique(dim=0))
            self.runner.write_sums(self.encoder, text, kept, folder / _SUMS)

        kind, about = f"pooled-sums/{digest(key)}", f"{text.name}, by sense and profile"
        for entry in self.cache.entries(kind):
            if (factors := express(weights, stored_weights(entry))) is not None:
                return SenseSums.load(entry / _SUMS).pooled(factors)
        self.cache.entry(kind, key | {"weights": weights.tolist()}, build_pooled, about, True)
        return self._sums(text, weights)

    def _key(self, text: Chunks) -> dict[str, object]:
        return self.encoder.cache_key | {"sentences": text.fingerprint}
