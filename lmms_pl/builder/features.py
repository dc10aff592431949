"""What senses are learned from, and the cached passes that give a method its features."""

from collections.abc import Collection, Mapping
from dataclasses import dataclass, replace
from pathlib import Path

import torch
from torch import Tensor

from lmms_pl.builder.glosses import GlossStore, kept_weights, stored_weights
from lmms_pl.builder.lightning.runner import Runner
from lmms_pl.builder.methods.method import Features, Needs, Sample
from lmms_pl.builder.profiles import express
from lmms_pl.builder.sums import Centroids, SenseSums, add_up
from lmms_pl.builder.validation import TrainingSet
from lmms_pl.builder.vectors import TargetVectors
from lmms_pl.corpora.chunks import Chunks
from lmms_pl.corpora.scanner import Scanner
from lmms_pl.encoders.transformer import TransformerEncoder
from lmms_pl.lexicon.glossary import InventorySource
from lmms_pl.lexicon.inventory import Inventory, Relations
from lmms_pl.storage.cache import Cache, digest
from lmms_pl.storage.errors import DataError
from lmms_pl.storage.threads import cached_property

# A corpus with more senses keeps pooled sums, not each layer's. SemCor has 33,362, UWA 98,000.
PER_LAYER_SENSES = 50_000

_SUMS = "sums.safetensors"


def is_small(text: Chunks) -> bool:
    """Whether the text has few enough senses for the cache to keep their sums at every layer."""
    return len(text.counts) <= PER_LAYER_SENSES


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


@dataclass(frozen=True)
class TrainingData:
    """An inventory, and the texts that annotate it.

    Args:
        lemmas: use only the example sentences of these words.
        level: at `synset`, each synset stands as one sense, with the annotations of all its keys.
    """

    source: InventorySource
    scanner: Scanner
    training: TrainingSet
    lemmas: Collection[str] | None
    level: str

    @cached_property
    def inventory(self) -> Inventory:
        """The inventory that methods are given: at `level=synset`, one of synsets."""
        inventory = self.scanner.inventory
        return inventory.by_synset() if self.level == "synset" else inventory

    @property
    def cache_key(self) -> dict[str, object]:
        return {
            "lemmas": self.lemmas,
            "inventory": self.inventory.fingerprint,
            "relations": self._relations.fingerprint,
            "training": [text.fingerprint for text in self.training.texts],
        }

    def texts(self, needs: Needs) -> list[Chunks]:
        """The texts that must be encoded to meet a method's needs."""
        return self._annotating(needs) + ([self._sample] if needs.sample else [])

    def senses_to_learn(self, needs: Needs) -> Tensor:
        """Return the annotated senses of ambiguous words, or all if none is, as with synsets."""
        ids = {self._ids[key] for text in self._annotating(needs) for key in text.counts}
        senses = torch.tensor(sorted(ids), dtype=torch.long)
        ambiguous = torch.from_numpy(self.inventory.ambiguous)[senses]
        return senses[ambiguous] if ambiguous.any() else senses

    def features(self, store: FeatureStore, needs: Needs, weights: Tensor) -> Features:
        """Return the features that `needs` asks for, except glosses, which are added later."""

        def centroids(training: TrainingSet) -> Centroids:
            return Centroids.from_sums(store.sums(training, weights[None]), self._ids)

        found = Features(self.inventory, weights, torch.empty(0, dtype=torch.long))
        if needs.centroids:
            if self.training.summed and not self.training.texts:
                raise DataError("All the annotations are in held-out documents: none are left.")
            found = replace(found, centroids=centroids(self.training))
        if needs.examples:
            found = replace(found, examples=centroids(TrainingSet([self._examples])))
        if needs.sample:
            senses = torch.tensor([self._ids[t.keys[0]] for t in self._sample.all_targets()])
            vectors = store.vectors(self._sample).pooled(weights[None])
            found = replace(found, sample=Sample(senses, vectors))
        return replace(found, relations=self._relations) if needs.relations else found

    def _annotating(self, needs: Needs) -> list[Chunks]:
        texts = self.training.texts if needs.centroids else []
        return [*texts, self._examples] if needs.examples and self._examples else texts

    @cached_property
    def _relations(self) -> Relations:
        return self.source.relations(self.scanner.cache)

    @cached_property
    def _examples(self) -> Chunks:
        return self.scanner.examples(self._relations, self.lemmas)

    @cached_property
    def _sample(self) -> Chunks:
        """A sample of annotations. It avoids held-out text, so it also serves for validation."""
        if not any(self.training.summed):
            raise DataError("The method needs a sample of annotations, and there is no corpus.")
        return self.scanner.sample(max(self.training.summed, key=lambda text: sum(text.targets)))

    @cached_property
    def _ids(self) -> Mapping[str, int]:
        """Map each sense key to its id in `inventory`: at `level=synset`, its synset's id."""
        inventory = self.scanner.inventory
        if self.level == "synset":
            return dict(zip(inventory.keys, inventory.synset_of.tolist(), strict=True))
        return inventory.ids
