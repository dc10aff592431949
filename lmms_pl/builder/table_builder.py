"""Building a table: scan the corpora, encode them, probe the layers, and fit a method."""

from collections.abc import Callable
from dataclasses import replace
from pathlib import Path

import numpy as np
import torch
from safetensors.torch import load_file
from torch import Tensor

from lmms_pl.builder.calibration import calibrate
from lmms_pl.builder.features import TrainingData, is_small
from lmms_pl.builder.fitted_tables import fitted_table
from lmms_pl.builder.forecast import announce
from lmms_pl.builder.glosses import GlossStore
from lmms_pl.builder.methods.method import Features, Learner, Method, Needs, Scorer, SenseVectors
from lmms_pl.builder.methods.smoothed import Smoothed
from lmms_pl.builder.passes import Passes
from lmms_pl.builder.spec import TableSpec
from lmms_pl.builder.validation import TrainingSet
from lmms_pl.builder.vectors import write_tensors
from lmms_pl.corpora import selection
from lmms_pl.corpora.chunks import Chunks
from lmms_pl.corpora.user import UserCorpus
from lmms_pl.disambiguate.definitions import (
    LARGE_SAMPLE,
    USUAL_SAMPLE,
    fit_definition_map,
    sample_of,
)
from lmms_pl.disambiguate.loading import reference_to
from lmms_pl.disambiguate.model import SenseModel
from lmms_pl.encoders.transformer import TransformerEncoder
from lmms_pl.lexicon.inventory import Ids
from lmms_pl.lexicon.wordnet import WordNet
from lmms_pl.storage.errors import ConfigError
from lmms_pl.storage.files import read_json, write_json
from lmms_pl.storage.source_code import code_digest
from lmms_pl.storage.threads import cached_property
from lmms_pl.tables.stored import save_table
from lmms_pl.tables.table import Calibration, Provenance, SenseTable


class TableBuilder:
    """Builds the table of one of a spec's `members()`. Each slow step is cached."""

    def __init__(self, spec: TableSpec) -> None:
        self.spec = spec
        self.method: Method = spec.method or Smoothed()
        self.passes = Passes(spec, TransformerEncoder.of(spec.model, spec.hardware))
        self._source = selection.source_for(spec.corpus, spec.inventory)
        self._corpora = selection.corpora_for(spec.corpus, self._source)
        is_shared = self._source == self.passes.validation_source
        self._scanner = (
            self.passes.validation_scanner
            if is_shared
            else self.passes.scanner(self._source.load(self.passes.cache))
        )
        self.inventory = self._scanner.inventory

    def sense_model(self) -> SenseModel:
        model = SenseModel.of(self.inventory, self.passes.encoder, self._table)
        return replace(model, finish=self._finished)

    @classmethod
    def synset_table(cls, spec: TableSpec) -> Path:
        """Return the folder in the cache of a model's whole table of synsets, for any language."""
        if isinstance(spec.corpus, UserCorpus):
            raise ConfigError(
                f"With language={spec.language}, senses are learned from English, so a corpus of "
                "your own cannot be used. Give its rows as corrections."
            )
        is_default = spec.method in (None, Smoothed())  # a synset has only one gloss in any case
        builder = cls(
            TableSpec(
                table=spec.table,
                model=spec.model,
                corpus=spec.corpus,
                method=Smoothed(glosses="shared") if is_default else spec.method,
                profile=spec.profile,
                validation=spec.validation,
                level="synset",
                hardware=spec.hardware,
                trainer=spec.trainer,
            )
        )

        def store(folder: Path) -> None:
            save_table(builder.sense_model().whole_table(), folder / "table")

        key = builder._cache_key(builder.method, builder.training_data)
        about = f"the synsets of {builder.passes.encoder.model.short_name}, for other languages"
        return builder.passes.cache.entry("synset-tables", key, store, about) / "table"

    @cached_property
    def training_data(self) -> TrainingData:
        summed, held_out, spec = list[Chunks](), list[Chunks](), self.spec
        for corpus in self._corpora:
            main, tenth = self._scanner.training(corpus)
            summed.append(main)
            if not (spec.for_validation and spec.validation.holds_out(corpus)):
                (held_out if is_small(main) else summed).append(tenth)
        texts = TrainingSet(summed, held_out)
        return TrainingData(self._source, self._scanner, texts, spec.corpus.lemmas, self._level)

    def provenance(self) -> Provenance:
        spec, passes = self.spec, self.passes
        options = {"method": self.method.name, "profile": passes.profile.label}
        options |= self.method.options()
        options["corpus"] = " + ".join(corpus.label for corpus in self._corpora) or "none"
        if self._source != WordNet():
            options["inventory"] = self.inventory.name
        if spec.validation.data is not None:
            options["validation"] = spec.validation.data.name
        curves = {}
        if kind := passes.profile.probe(spec.purpose):
            curves[f"{kind}_f1"] = [100 * score for score in passes.prober.run(kind).scores]
        annotated = [self.inventory.ids[key] for key in self.training_data.training.counts()]
        return Provenance(options, curves, annotated, passes.lacking_keys)

    @property
    def _level(self) -> str:
        if self.spec.level == "auto":
            return "synset" if self.spec.needs_synsets else "sensekey"
        is_indirect = self.spec.needs_synsets and self.spec.level == "sensekey"
        return "synset-indirect" if is_indirect else self.spec.level

    @cached_property
    def _needs(self) -> Needs:
        return self.method.needs(self.training_data.inventory)

    @cached_property
    def _glosses(self) -> GlossStore:
        shared, for_text = self._needs.shared_glosses, self.spec.for_text
        return replace(self.passes.store.glosses, shared=shared, for_text=for_text)

    @cached_property
    def _weights(self) -> Tensor:
        return self.passes.layer_weights()

    @cached_property
    def _validation_data(self) -> TrainingData:
        passes, lemmas = self.passes, self.spec.validation.corpus.lemmas
        source, scanner = passes.validation_source, passes.validation_scanner
        return TrainingData(source, scanner, passes.prober.training, lemmas, self._level)

    def _table(self, first_senses: Ids) -> SenseTable:
        data = self.training_data  # first, so that its faults show at once
        # A glossary has too few senses for a learner, which then learns from the validation corpus.
        borrows = self._needs.learner and not self.inventory.is_wordnet
        learner_data = self._validation_data if borrows else data
        calibrating = self.spec.calibrated and self.method.calibrate
        self._announce(learner_data, calibrating, len(first_senses) == len(self.inventory.keys))
        calibration = self._calibration() if calibrating else None
        table = self._fitted(data, learner_data, first_senses)
        table = replace(table, provenance=self.provenance())
        return replace(table, calibration=calibration) if calibration else table

    def _announce(self, learner_data: TrainingData, calibrating: bool, every_sense: bool) -> None:
        passes, data, needs = self.passes, self.training_data, self._needs
        texts, glossed = data.texts(needs), {}
        if calibrating or passes.profile.probe(self.spec.purpose):
            texts += [*passes.prober.training.texts, passes.prober.test]
        if needs.learner:
            texts += learner_data.texts(to_learn := needs.learner.needs())
            if to_learn.glosses:
                glossed[learner_data.inventory] = learner_data.senses_to_learn(to_learn)
        if needs.glosses and every_sense:
            glossed[data.inventory] = torch.arange(len(data.inventory.keys))
        passes.store.runner.forecast = announce(passes.store, texts, self._glosses, glossed)

    def _fitted(self, data: TrainingData, learner_data: TrainingData, senses: Ids) -> SenseTable:
        """Return a table that has these senses, and fits any others when they are asked for."""
        needs = self.method.needs(data.inventory)
        learned = self._learned(needs.learner, learner_data) if needs.learner else {}
        features_of = self._features(data, needs)

        def fit(ids: Ids) -> SenseVectors | Scorer:
            if needs.whole_words and data.level != "synset":
                words = {data.inventory.lemmas[sense] for sense in ids}
                ids = np.union1d(ids, [s for w in words for s in data.inventory.candidates(w)])
            return self.method.fit(
                replace(features_of(torch.as_tensor(ids).long()), learned=learned)
            )

        weights, dimension = self._weights.numpy(), self.passes.encoder.model.dimension
        return fitted_table(fit, data.scanner.inventory, data.level, weights, dimension, senses)

    def _features(self, data: TrainingData, needs: Needs) -> Callable[[Tensor], Features]:
        """Return a function that gives the `Features` of any senses, with their glosses."""
        features = data.features(self.passes.store, needs, self._weights)

        def of(senses: Tensor) -> Features:
            if not needs.glosses:
                return replace(features, senses=senses)
            glosses = self._glosses.get(features.inventory, senses, self._weights)
            return replace(features, senses=senses, glosses=glosses)

        return of

    def _learned(self, learner: Learner, data: TrainingData) -> dict[str, Tensor]:
        def learn(folder: Path) -> None:
            needs = learner.needs()
            learned = learner.learn(self._features(data, needs)(data.senses_to_learn(needs)))
            write_tensors(folder / "fit.safetensors", learned)

        texts = " and ".join(text.name for text in data.training.texts)
        about = f"what {self.method.name} learns from {texts}"
        entry = self.passes.cache.entry("fits", self._cache_key(learner, data), learn, about)
        return load_file(entry / "fit.safetensors")

    def _calibration(self) -> Calibration:
        """Return the calibration, fitted on the validation corpus whatever the table's corpus."""
        data, test = self._validation_data, self.passes.prober.test

        def fit(folder: Path) -> None:
            inventory, encoder = data.scanner.inventory, self.passes.encoder
            model = SenseModel.of(inventory, encoder, lambda ids: self._fitted(data, data, ids))
            write_json(
                folder / "calibration.json", calibrate(model, self.passes.store.vectors(test))
            )

        key = self._cache_key(self.method, data) | {"level": data.level, "test": test.fingerprint}
        about = f"the calibration of {self.method.name}, on {test.name}"
        entry = self.passes.cache.entry("calibrations", key, fit, about)
        return Calibration(*read_json(entry / "calibration.json"))

    def _finished(self, table: SenseTable) -> SenseTable:
        """Return the table with its model's reference and, if it uses glosses, a definition map."""
        table = replace(table, model=reference_to(self.passes.encoder))
        if not (needs := self.method.needs(self.inventory)).glosses:
            return table
        by_synset = needs.shared_glosses and table.level == "synset"  # whose glosses are at hand
        inventory = self.inventory.by_synset() if by_synset else self.inventory
        ids = sample_of(inventory, LARGE_SAMPLE if needs.shared_glosses else USUAL_SAMPLE)
        store = replace(self.passes.store.glosses, shared=True)
        glosses = torch.stack(store.get(inventory, torch.from_numpy(ids), self._weights)).numpy()
        fitted = fit_definition_map(table, ids if by_synset else table.rows_of(ids), glosses)
        return replace(table, space=replace(table.space, definition_map=fitted))

    def _cache_key(self, step: object, data: TrainingData) -> dict[str, object]:
        """Return a step's cache key. It covers the code, so an edited method is fitted again."""
        return {
            **self.passes.encoder.cache_key,
            **data.cache_key,
            "step": repr(step),
            "code": code_digest(type(step), TableBuilder),
            "weights": self._weights.tolist(),
            "shared glosses": self._needs.shared_glosses,
        }
