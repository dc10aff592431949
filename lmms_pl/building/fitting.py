"""From features to a scorer: a method's fit, with its slow parts cached."""

from collections.abc import Iterable
from dataclasses import dataclass, replace
from pathlib import Path

import torch
from safetensors.torch import load_file
from torch import Tensor
from torch.nn.functional import pad

from lmms_pl.building.glosses import GlossStore
from lmms_pl.building.material import Material
from lmms_pl.building.store import FeatureStore
from lmms_pl.corpora.chunks import Chunks
from lmms_pl.inventory.inventory import Inventory
from lmms_pl.senses.calibration import Calibration, fit_fitness, fit_temperature
from lmms_pl.senses.method import Features, Learner, Method, Needs
from lmms_pl.senses.scorer import Scorer
from lmms_pl.senses.table import SenseTable, as_table
from lmms_pl.storage.files import read_json, write_json
from lmms_pl.storage.source_code import code_digest
from lmms_pl.storage.tensors import write_tensors


@dataclass(frozen=True, eq=False)
class Fitter:
    """A method with all its features but the glosses, ready to score any senses."""

    method: Method
    material: Material
    features: Features
    glosses: GlossStore
    calibration: Calibration | None = None

    @property
    def inventory(self) -> Inventory:
        return self.material.scanner.inventory

    def fit(self, wanted: Iterable[int]) -> Scorer:
        """A scorer of at least these senses."""
        inventory, level = self.inventory, self.material.level
        needs = self.method.needs(self.features.inventory)
        senses = self._needed(sorted(set(wanted)), needs.whole_words)
        scorer = self.method.fit(
            _of(torch.tensor(senses).long(), self.features, needs, self.glosses)
        )
        if level == "sensekey" and self.calibration is None and not isinstance(scorer, SenseTable):
            return scorer
        table = as_table(scorer)
        # In float16, as it would be stored, so that a stored table gives the very same answers.
        table = replace(table, inventory=inventory, vectors=table.halves())
        if self.calibration:
            table = replace(table, **self.calibration._asdict())
        return replace(table, level=level) if level == "synset" else table.at_level(level)

    def _needed(self, senses: list[int], whole_words: bool) -> list[int]:
        """The ids that the method must fit for these senses: at `level=synset`, of synsets."""
        inventory, level = self.inventory, self.material.level
        if level == "synset":
            return sorted(set(inventory.synset_of[senses].tolist()))
        while True:  # a synset's other senses may be of other words, which have other synsets
            more = set(senses)
            if level == "synset-indirect":
                more.update(inventory.senses_in(inventory.synset_of[senses]))
            if whole_words:
                more.update(*(inventory.candidates(inventory.lemmas[sense]) for sense in senses))
            if len(more) == len(senses):
                return senses
            senses = sorted(more)


@dataclass(frozen=True, eq=False)
class Fitting:
    """One method under one set of layer weights, `[layers]`."""

    method: Method
    weights: Tensor
    store: FeatureStore
    glosses: GlossStore

    def prepare(self, material: Material, teacher: Material) -> Fitter:
        """Gather the method's features. Its learner, if it has one, learns from `teacher`."""
        needs = self.method.needs(material.inventory)
        learned = self._learned(needs.learner, teacher) if needs.learner else {}
        features = replace(material.features(self.store, needs, self.weights), learned=learned)
        return Fitter(self.method, material, features, self.glosses)

    def calibration(self, material: Material, test: Chunks) -> Calibration:
        """The likeliest on `test`, for a table that has learned only from `material`."""

        def build(folder: Path) -> None:
            write_json(folder / "calibration.json", self._calibrate(material, test))

        key = self._key(self.method, material) | {"level": material.level, "test": test.fingerprint}
        about = f"the calibration of {self.method.name}, on {test.name}"
        entry = self.store.cache.entry("calibrations", key, build, about)
        temperature, fitness = read_json(entry / "calibration.json")
        return Calibration(temperature, fitness and tuple(fitness))

    def _learned(self, learner: Learner, material: Material) -> dict[str, Tensor]:
        def build(folder: Path) -> None:
            needs = learner.needs()
            features = material.features(self.store, needs, self.weights)
            learned = learner.learn(
                _of(material.senses_to_learn(needs), features, needs, self.glosses)
            )
            write_tensors(folder / "fit.safetensors", {k: v.clone() for k, v in learned.items()})

        texts = " and ".join(text.name for text in material.training.texts)
        about = f"what {self.method.name} learns from {texts}"
        entry = self.store.cache.entry("fits", self._key(learner, material), build, about)
        return load_file(entry / "fit.safetensors")

    def _calibrate(self, material: Material, test: Chunks) -> Calibration:
        inventory = material.scanner.inventory
        senses_of = _ambiguous_words(material, test)
        scorer = self.prepare(material, material).fit(s for own in senses_of.values() for s in own)
        width = max(map(len, senses_of.values()), default=1)
        scores, gold, ids = [], [], []
        for targets, states in self.store.vectors(test):
            candidates = [senses_of.get((target.lemma, target.pos), []) for target in targets]
            found = scorer.scores(states, candidates)
            scores.append(pad(found, (0, width - found.shape[1]), value=-torch.inf))
            for target, senses in zip(targets, candidates, strict=True):
                right = [inventory.keys[sense] in target.keys for sense in senses]
                gold.append(right + [False] * (width - len(right)))
                ids.append(senses + [0] * (width - len(senses)))
        found, rights = torch.cat(scores), torch.tensor(gold)
        fitness = fit_fitness(as_table(scorer), torch.tensor(ids), found, rights)
        return Calibration(fit_temperature(found, rights), fitness)

    def _key(self, step: object, material: Material) -> dict[str, object]:
        """The cache key of a step. It covers the step's source, so an edited method fits again."""
        own: dict[str, object] = {
            "step": repr(step),
            "code": code_digest(type(step), Fitting),
            "weights": self.weights.tolist(),
        }
        own["shared glosses"] = self.glosses.shared
        return self.store.encoder.cache_key | material.cache_key | own


def _ambiguous_words(material: Material, text: Chunks) -> dict[tuple[str, str | None], list[int]]:
    """The senses of each word of a text that has several. Only those bear on a temperature."""
    words = {(target.lemma, target.pos) for target in text.all_targets()}
    senses_of = {word: material.scanner.inventory.candidates(*word) for word in words}
    return {word: senses for word, senses in senses_of.items() if len(senses) > 1}


def _of(senses: Tensor, features: Features, needs: Needs, glosses: GlossStore) -> Features:
    """The features for some senses, with their glosses if those are needed."""
    features = replace(features, senses=senses)
    if not needs.glosses:
        return features
    return replace(
        features, glosses=glosses.get(features.inventory, senses, features.layer_weights)
    )
