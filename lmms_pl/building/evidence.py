"""What methods build on, fetched through the cached passes."""

from collections.abc import Callable, Collection, Iterable, Mapping
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path

import torch
from safetensors.torch import load_file
from torch import Tensor

from lmms_pl.building.glosses import GlossStore
from lmms_pl.building.passes import Passes
from lmms_pl.building.reuse import at_level
from lmms_pl.building.scanning import Scanner
from lmms_pl.building.training import TrainingSet
from lmms_pl.corpora.chunks import Chunks
from lmms_pl.inventory.inventory import Inventory
from lmms_pl.inventory.network import Network
from lmms_pl.inventory.source import InventorySource
from lmms_pl.senses.centroids import Centroids
from lmms_pl.senses.method import Method, Sample
from lmms_pl.senses.table import SenseTable
from lmms_pl.storage.tensors import write_tensors


@dataclass(frozen=True)
class CachedEvidence:
    """Its methods are those of `Evidence`.

    Args:
        lemmas: use only the examples of these words.
        level: at `synset`, each synset stands as one sense, with the annotations of all its keys.
        lean: keep glosses only under the profile that is asked for.
    """

    passes: Passes
    source: InventorySource
    scanner: Scanner
    training: TrainingSet
    lemmas: Collection[str] | None
    level: str
    lean: bool = False
    find_teacher: "Callable[[], CachedEvidence] | None" = None

    def maker(self, method: Method, weights: Tensor) -> Callable[[Iterable[int]], SenseTable]:
        """Makes the table of any of the scanner's senses."""
        inventory, make = self.scanner.inventory, method.prepare(self, weights)

        def table(wanted: Iterable[int]) -> SenseTable:
            senses = sorted(set(wanted))
            if self.level == "synset-indirect":
                senses = inventory.senses_in(inventory.synset_of[senses])
            elif self.level == "synset":
                senses = sorted(set(inventory.synset_of[senses].tolist()))
            made = make(torch.tensor(senses).long())
            # As it would be stored, so that a stored table gives the very same answers.
            made = replace(made, inventory=inventory, vectors=made.vectors.half())
            made = replace(made, level="synset") if self.level == "synset" else made
            return at_level(made, self.level)

        return table

    def remembered(
        self, options: Mapping[str, object], compute: Callable[[], list[Tensor]]
    ) -> list[Tensor]:
        def build(folder: Path) -> None:
            tensors = {str(place): x.clone() for place, x in enumerate(compute())}
            write_tensors(folder / "fit.safetensors", tensors)

        entry = self.passes.cache.entry("fits", {**self.recipe, **options}, build, "maps")
        stored = load_file(entry / "fit.safetensors")
        return [stored[str(place)] for place in range(len(stored))]

    @property
    def recipe(self) -> dict[str, object]:
        """All that determines this evidence."""
        return self.passes.recipe | {
            "lemmas": self.lemmas,
            "inventory": self.inventory.fingerprint,
            "network": self.network.fingerprint,
            "training": [chunks.fingerprint for chunks in self.training.texts],
        }

    @cached_property
    def inventory(self) -> Inventory:
        inventory = self.scanner.inventory
        return inventory.by_synset() if self.level == "synset" else inventory

    @cached_property
    def network(self) -> Network:
        return self.source.network(self.passes.cache)

    @cached_property
    def teacher(self) -> "CachedEvidence | None":
        return self.find_teacher() if self.find_teacher and not self.inventory.is_wordnet else None

    @property
    def sample_text(self) -> Chunks:
        """Not from held-out text, so that one sample serves with it and without."""
        texts = self.training.summed or self.training.pooled
        return self.scanner.sample(max(texts, key=lambda text: sum(text.targets)))

    @property
    def example_text(self) -> Chunks:
        return self.scanner.examples(self.network, self.lemmas)

    def centroids(self, weights: Tensor) -> Centroids:
        return self.training.centroids(self.passes, self._ids, weights[None])

    def sample(self, weights: Tensor) -> Sample:
        chunks = self.sample_text
        senses = torch.tensor([self._ids[target.keys[0]] for target in chunks.all_targets()])
        return Sample(senses, self.passes.vectors(chunks).pooled(weights[None]))

    def examples(self, weights: Tensor) -> Centroids | None:
        if not (chunks := self.example_text):
            return None
        return TrainingSet([chunks]).centroids(self.passes, self._ids, weights[None])

    def glosses(self, senses: Tensor, weights: Tensor) -> Tensor:
        return self.gloss_store.vectors(senses, weights)

    def heads(self, senses: Tensor, weights: Tensor) -> Tensor:
        return self.gloss_store.vectors(senses, weights, part="head")

    @property
    def gloss_store(self) -> GlossStore:
        usual_views = None if self.lean else self.training.usual_views
        return GlossStore(self.passes, self.inventory, usual_views)

    @cached_property
    def _ids(self) -> dict[str, int]:
        """What each annotated key counts for."""
        inventory = self.scanner.inventory
        if self.level == "synset":
            return dict(zip(inventory.keys, inventory.synset_of.tolist(), strict=True))
        return inventory.ids
