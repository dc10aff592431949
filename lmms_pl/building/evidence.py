"""What methods build on, fetched through the cached passes."""

from collections.abc import Callable, Collection
from dataclasses import dataclass, replace
from functools import cached_property

import torch
from torch import Tensor

from lmms_pl.building.glosses import GlossStore
from lmms_pl.building.passes import Passes
from lmms_pl.building.scanning import Scanner
from lmms_pl.building.training import TrainingSet
from lmms_pl.inventory.inventory import Inventory
from lmms_pl.inventory.network import Network
from lmms_pl.senses.centroids import Centroids
from lmms_pl.senses.method import Method, Sample
from lmms_pl.senses.table import SenseTable


@dataclass(frozen=True)
class CachedEvidence:
    """Its methods are those of `Evidence`.

    Args:
        lemmas: use only the examples of these words.
        level: at `synset`, each synset stands as one sense, with the annotations of all its keys.
    """

    scanner: Scanner
    passes: Passes
    training: TrainingSet
    load_network: Callable[[], Network]
    lemmas: Collection[str] | None
    level: str

    def table(self, method: Method, senses: list[int], weights: Tensor) -> SenseTable:
        """For `synset-indirect` it has the senses that are to be averaged."""
        inventory = self.scanner.inventory
        if self.level == "synset-indirect":
            senses = inventory.senses_in(inventory.synset_of[senses])
        elif self.level == "synset":
            senses = sorted(set(inventory.synset_of[senses].tolist()))
        table = method.table(self, torch.tensor(senses).long(), weights)
        # As it would be stored, so that a stored table gives the very same answers.
        table = replace(table, inventory=inventory, vectors=table.vectors.half())
        return replace(table, level="synset") if self.level == "synset" else table

    @cached_property
    def inventory(self) -> Inventory:
        inventory = self.scanner.inventory
        return inventory.by_synset() if self.level == "synset" else inventory

    @cached_property
    def network(self) -> Network:
        return self.load_network()

    def centroids(self, weights: Tensor) -> Centroids:
        return self.training.centroids(self.passes, self._ids, weights[None])

    def sample(self, weights: Tensor) -> Sample:
        # Not from held-out text, so that one sample serves with it and without.
        texts = self.training.summed or self.training.pooled
        chunks = self.scanner.sample(max(texts, key=lambda text: sum(text.targets)))
        senses = torch.tensor([self._ids[target.keys[0]] for target in chunks.all_targets()])
        return Sample(senses, self.passes.vectors(chunks).pooled(weights[None]))

    def examples(self, weights: Tensor) -> Centroids | None:
        if not (chunks := self.scanner.examples(self.network, self.lemmas)):
            return None
        return TrainingSet([chunks]).centroids(self.passes, self._ids, weights[None])

    def glosses(self, senses: Tensor, weights: Tensor) -> Tensor:
        return self._glosses.vectors(senses, weights)

    def heads(self, senses: Tensor, weights: Tensor) -> Tensor:
        return self._glosses.vectors(senses, weights, part="head")

    @property
    def _glosses(self) -> GlossStore:
        return GlossStore(self.passes, self.inventory, self.training.usual_views)

    @cached_property
    def _ids(self) -> dict[str, int]:
        """What each annotated key counts for."""
        inventory = self.scanner.inventory
        if self.level == "synset":
            return dict(zip(inventory.keys, inventory.synset_of.tolist(), strict=True))
        return inventory.ids
