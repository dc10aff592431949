"""What senses are learned from, and the features that a method needs of it."""

from collections.abc import Collection
from dataclasses import dataclass, replace

import torch
from torch import Tensor

from lmms_pl.building.store import FeatureStore, TrainingSet
from lmms_pl.corpora.chunks import Chunks
from lmms_pl.corpora.scanning import Scanner
from lmms_pl.errors import DataError
from lmms_pl.inventory.inventory import Inventory
from lmms_pl.inventory.relations import Relations
from lmms_pl.inventory.source import InventorySource
from lmms_pl.senses.centroids import Centroids
from lmms_pl.senses.method import Features, Needs, Sample
from lmms_pl.threads import cached_property


@dataclass(frozen=True)
class Material:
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
        """The annotated senses of ambiguous words. Synsets are no word's senses, so all count."""
        ids = {self._ids[key] for text in self._annotating(needs) for key in text.counts}
        senses = torch.tensor(sorted(ids), dtype=torch.long)
        ambiguous = torch.from_numpy(self.inventory.ambiguous)[senses]
        return senses[ambiguous] if ambiguous.any() else senses

    def features(self, store: FeatureStore, needs: Needs, weights: Tensor) -> Features:
        """All that is needed but the glosses, which depend on the senses that are wanted."""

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
    def _ids(self) -> dict[str, int]:
        """The id in `inventory` that each annotated key counts for."""
        inventory = self.scanner.inventory
        if self.level == "synset":
            return dict(zip(inventory.keys, inventory.synset_of.tolist(), strict=True))
        return inventory.ids
