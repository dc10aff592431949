"""The options of a run, and all that tasks can ask to have built from them."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from functools import cached_property

import torch
from torch import Tensor

from lmms_pl.building.glosses import GlossStore
from lmms_pl.building.passes import Passes
from lmms_pl.building.probing import Prober
from lmms_pl.building.scanning import Scanner
from lmms_pl.building.training import TrainingSet
from lmms_pl.building.validation import Validation
from lmms_pl.corpora.corpus import Corpus
from lmms_pl.corpora.semcor import SemCor
from lmms_pl.encoding.hardware import Hardware
from lmms_pl.encoding.model import Model
from lmms_pl.inventory.inventory import Inventory
from lmms_pl.inventory.wordnet import WordNet
from lmms_pl.senses.centroids import Centroids
from lmms_pl.senses.lmms import Lmms
from lmms_pl.senses.profiles import Profile
from lmms_pl.senses.table import SenseTable
from lmms_pl.storage.cache import Cache

_USUAL_PROFILES = (
    Profile("sp-wsd"),
    Profile("sp-usm"),
    Profile("sum-last4"),
    Profile("sp-wsd", temperature=0.02),
)


@dataclass(frozen=True, eq=False)
class Builder:
    """Nothing is read or encoded until it is asked for, and nothing that the cache has."""

    model: Model
    corpus: Corpus = field(default_factory=SemCor)
    wordnet: WordNet = field(default_factory=WordNet)
    profile: Profile = field(default_factory=Profile)
    method: Lmms = field(default_factory=Lmms)
    validation: Validation = field(default_factory=Validation)
    hardware: Hardware = field(default_factory=Hardware)
    cache: Cache = field(default_factory=Cache)

    @cached_property
    def inventory(self) -> Inventory:
        return self.wordnet.load(self.cache)

    @cached_property
    def scanner(self) -> Scanner:
        return Scanner(self.inventory, self.cache)

    @cached_property
    def passes(self) -> Passes:
        return Passes(self.model, self.hardware, self.cache)

    @cached_property
    def prober(self) -> Prober:
        training, test = self.validation.training(self.scanner), self.validation.test(self.scanner)
        return Prober(self.passes, self.inventory, training, test)

    def profile_for(self, purpose: str) -> Profile:
        """The profile that a task of this purpose, `wsd` or `usm`, gets."""
        return self.profile.settle(purpose, self.method.profile)

    def training(self, for_validation: bool = False) -> TrainingSet:
        """All the annotations, or all but those that the validation set holds out."""
        corpora = [self.corpus]
        if self.corpus.with_semcor and not isinstance(self.corpus, SemCor):
            corpora.append(SemCor(lemmas=self.corpus.lemmas))
        splits = [self.scanner.training(corpus) for corpus in corpora]
        held_out = [
            split.held_out
            for corpus, split in zip(corpora, splits, strict=True)
            if not (for_validation and self.validation.holds_out(corpus))
        ]
        return TrainingSet([split.main for split in splits], held_out)

    def table(
        self, senses: Iterable[int], purpose: str, for_validation: bool = False
    ) -> SenseTable:
        """Vectors for these senses.

        Args:
            purpose: `wsd` or `usm`, whichever is more like the task. It settles the profile.
            for_validation: learn nothing from the validation set, as it is to be scored.
        """
        glosses = GlossStore(self.passes, self.inventory, self._usual_views)
        evidence = _Evidence(self.inventory, self.passes, self.training(for_validation), glosses)
        weights = self._weights(self.profile_for(purpose), purpose)
        ids = torch.tensor(sorted(set(senses)), dtype=torch.long)
        return self.method.table(evidence, ids, weights)

    def _weights(self, profile: Profile, purpose: str) -> Tensor:
        return profile.weights(self.model.layers, purpose, lambda k: self.prober.curve(k).scores)

    def _usual_views(self) -> Tensor:
        usual = [p for p in _USUAL_PROFILES if p.name != "sum-last4" or self.model.layers >= 4]
        return torch.stack([self._weights(profile, "wsd") for profile in usual])


@dataclass(frozen=True)
class _Evidence:
    inventory: Inventory
    passes: Passes
    training: TrainingSet
    store: GlossStore

    def centroids(self, views: Tensor) -> Centroids:
        return self.training.centroids(self.passes, self.inventory, views)

    def glosses(self, senses: Tensor, weights: Tensor) -> Tensor:
        return self.store.vectors(senses, weights)
