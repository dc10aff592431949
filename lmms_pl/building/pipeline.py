"""The options of a run, and the straight line from them to a scorer."""

from collections.abc import Iterable
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import NamedTuple

import torch
from torch import Tensor

from lmms_pl.building.fitting import Fitter, Fitting
from lmms_pl.building.forecast import announce
from lmms_pl.building.glosses import GlossStore, TaggingGlossStore
from lmms_pl.building.material import Material
from lmms_pl.building.probing import Prober, known_weights
from lmms_pl.building.store import FeatureStore, TrainingSet, is_small
from lmms_pl.building.validation import Validation
from lmms_pl.corpora import pairing
from lmms_pl.corpora.chunks import Chunks
from lmms_pl.corpora.corpus import Corpus
from lmms_pl.corpora.own import OwnCorpus
from lmms_pl.corpora.scanning import Scanner
from lmms_pl.corpora.semcor import SemCor
from lmms_pl.encoding.encoder import TransformerEncoder
from lmms_pl.encoding.model import Model
from lmms_pl.encoding.vectors import TargetVectors
from lmms_pl.errors import ConfigError, check_choice
from lmms_pl.inventory.glossary import Glossary
from lmms_pl.inventory.inventory import Inventory
from lmms_pl.inventory.language_codes import ENGLISH, known_language
from lmms_pl.inventory.source import InventorySource
from lmms_pl.inventory.wordnet import WordNet
from lmms_pl.lightning.runner import Runner
from lmms_pl.senses.definitions import LARGE_SAMPLE, USUAL_SAMPLE, fit_definitions, sample_of
from lmms_pl.senses.growing import GrowingScorer
from lmms_pl.senses.lmms import Lmms
from lmms_pl.senses.method import Method
from lmms_pl.senses.profiles import Profile
from lmms_pl.senses.scorer import Scorer
from lmms_pl.senses.stored import StoredTable
from lmms_pl.senses.table import LEVELS, SenseTable, as_table
from lmms_pl.storage.cache import Cache
from lmms_pl.storage.source_code import code_digest
from lmms_pl.tables.addresses import shown
from lmms_pl.tables.opened import OpenedTable, reference_to
from lmms_pl.tables.opening import check_suits, in_language
from lmms_pl.threads import cached_property


class Request(NamedTuple):
    """What a task wants of a scorer."""

    purpose: str = "wsd"  # or `usm`, whichever is more like the task: it settles `profile=auto`
    senses: Iterable[int] | None = None  # at least these; by default all
    synsets: bool = False  # it needs synset vectors, so those of sense keys are to be averaged
    calibrated: bool = False  # with a temperature, if the method has one
    for_validation: bool = False  # learn nothing from the validation set, as it is to be scored


class Provenance(NamedTuple):
    """What a scorer was made from."""

    options: dict[str, str]  # those that bear on its scores
    layers: dict[str, list[float]]  # the layer weights, and the scores of any probe behind them
    annotated: list[int]  # the senses that its corpus annotates


@dataclass(frozen=True, eq=False)
class Pipeline:
    """Scan, encode, probe and fit. Nothing is done until it is asked for, nor if it is cached.

    Args:
        source: of the inventory. By default the table's, or the corpus's labels, or WordNet.
        level: `sensekey`, `synset` or `synset-indirect`; `auto` is the task's or the table's.
        table: a stored table's address, which then stands in for corpus, profile and method.
        language: of the text. Its senses come from a table of English ones, stored or built.
    """

    model: Model
    corpus: Corpus = field(default_factory=SemCor)
    source: InventorySource | None = None
    profile: Profile = field(default_factory=Profile)
    method: Method = field(default_factory=Lmms)
    level: str = "auto"
    table: Path | str | None = None
    validation: Validation = field(default_factory=Validation)
    runner: Runner = field(default_factory=Runner)
    cache: Cache = field(default_factory=Cache)
    language: str | None = None

    def __post_init__(self) -> None:
        check_choice("level", self.level, ("auto", *LEVELS))

    @property
    def name(self) -> str:
        return self.model.short_name

    @cached_property
    def opened(self) -> OpenedTable | None:
        code = None if self.language is None else known_language(self.language).code
        derived = code and (code != ENGLISH or isinstance(self.source, Glossary))
        if self.table is None and not derived:
            return None
        table = self.table or self._english_table(str(code))
        opened = OpenedTable(table, self.runner.encoder(self.model), self.level)
        if not derived and self.source and self.source.at_hand:
            opened.check_inventory(self.source.load(self.cache))
        return in_language(opened, code, self.source) if code else opened

    @cached_property
    def inventory(self) -> Inventory:
        return self.opened.inventory if self.opened else self._source.load(self.cache)

    @cached_property
    def scanner(self) -> Scanner:
        return Scanner(self.inventory, self.cache)

    @cached_property
    def encoder(self) -> TransformerEncoder:
        return self.opened.encoder if self.opened else self.runner.encoder(self.model)

    @cached_property
    def store(self) -> FeatureStore:
        usual = known_weights(self.encoder, self.cache, self.validation.label)
        return FeatureStore(self.encoder, self.runner, self.cache, usual)

    @cached_property
    def prober(self) -> Prober:
        scanner, validation = self._validation_scanner, self.validation
        training, test = validation.training(scanner), validation.test(scanner)
        return Prober(self.store, scanner.inventory, training, test, validation.label)

    def layer_weights(self, purpose: str, profile: Profile | None = None) -> Tensor:
        """The weights `[layers]` of a profile, by default the run's, for `wsd` or `usm`."""
        profile, layers = profile or self._profile(purpose), self.model.layers
        kind = profile.probe(purpose)
        weights = profile.weights(layers, self.prober.run(kind).scores if kind else ())
        if weights.shape != (layers,) or not weights.isfinite().all():
            raise ConfigError(f"profile={profile.name} must give {layers} weights, one a layer.")
        return weights.float()

    def fit(self, request: Request) -> Scorer:
        if self.opened is None:
            senses = range(len(self.inventory.keys)) if request.senses is None else request.senses
            return self._fitter(request, self.store.glosses).fit(senses)
        if request.for_validation and self.validation.data is None:
            raise ConfigError(
                f"The table {shown(self.table)} may have learned from the held-out documents, so "
                "it cannot be scored on them. Leave out table=, or set validation=masc."
            )
        glosses = replace(self.store.glosses, shared=True)
        return self.opened.table_of(request.senses, glosses).at_level(self._level(request))

    def vectors(self, text: Chunks, scorer: Scorer) -> TargetVectors:
        """The vectors of a text's targets, as one of its scorers takes them."""
        return self.store.vectors(text)

    @property
    def folder(self) -> Path | None:
        """That of its stored table, if it has one."""
        return self.opened.folder if self.opened else None

    def whole_table(self) -> StoredTable:
        """A calibrated table of every sense, ready to be stored."""
        request = Request(calibrated=True)
        table = self._with_definitions(as_table(self.fit(request)))
        return StoredTable(table, reference_to(self.encoder), self.provenance(request).options)

    def examples(self) -> list[list[str]]:
        """Each synset's example sentences, or an empty list if the inventory has none."""
        return (
            self.opened.examples() if self.opened else self._source.relations(self.cache).examples
        )

    def scorer_for_text(self) -> Scorer:
        """A calibrated scorer for tagging, where the words are not known beforehand."""
        request = Request(senses=(), calibrated=True)
        if self.opened:
            return self.opened.scorer_for_text()
        return GrowingScorer(self._fitter(request, TaggingGlossStore(**vars(self.store.glosses))))

    def provenance(self, request: Request) -> Provenance:
        if self.opened:
            table = self.opened.stored.table
            layers = {"weight": table.weights.tolist()}
            return Provenance(self.opened.stored.made_with, layers, table.annotated_senses())
        profile = self._profile(request.purpose)
        options = {"method": self.method.name, "profile": profile.label, **self.method.options()}
        options["corpus"] = " + ".join(corpus.label for corpus in self._corpora) or "none"
        if self._source != WordNet():
            options["inventory"] = self.inventory.name
        if self.validation.data is not None:
            options["validation"] = self.validation.data.name
        layers = {"weight": self.layer_weights(request.purpose).tolist()}
        if kind := profile.probe(request.purpose):
            layers[f"{kind}_f1"] = [100 * score for score in self.prober.run(kind).scores]
        keys = self._material(request).training.counts()
        return Provenance(options, layers, [self.inventory.ids[key] for key in keys])

    def _with_definitions(self, table: SenseTable) -> SenseTable:
        """The run's whole table with its map from definitions, unless it does without glosses."""
        if self.opened or not (needs := self.method.needs(self.inventory)).glosses:
            return table
        inventory, rows = self.inventory, table
        if needs.shared_glosses and table.level == "synset":  # the synsets' own are at hand
            inventory = inventory.by_synset()
            rows = replace(table, inventory=inventory)
        senses = sample_of(inventory, LARGE_SAMPLE if needs.shared_glosses else USUAL_SAMPLE)
        glosses = replace(self.store.glosses, shared=True).get(inventory, senses, table.weights)
        return replace(table, definitions=fit_definitions(rows, senses, glosses))

    def _english_table(self, language: str) -> Path:
        """The folder in the cache of this run's whole table of WordNet's synsets."""
        check_suits(self.model, language, self.source)
        if isinstance(self.corpus, OwnCorpus):
            raise ConfigError(
                f"With language={language}, senses are learned from English, so a corpus of your "
                "own cannot be used. Give its rows as corrections."
            )
        english = replace(self, language=None, source=WordNet(), level="synset")
        key = english.encoder.cache_key | english._material(Request()).cache_key
        key |= {"method": repr(self.method), "weights": english.layer_weights("wsd").tolist()}
        key["code"] = code_digest(type(self.method), Pipeline)

        def build(folder: Path) -> None:
            english.whole_table().save(folder / "table", examples=english.examples())

        about = f"the synsets of {self.model.short_name}, for other languages"
        return self.cache.entry("synset-tables", key, build, about) / "table"

    def _fitter(self, request: Request, glosses: GlossStore) -> Fitter:
        own = teacher = self._material(request)  # first, so that its faults show at once
        needs = self.method.needs(own.inventory)
        glosses = replace(glosses, shared=needs.shared_glosses)
        calibrating = request.calibrated and self.method.calibrate
        if needs.learner and not own.inventory.linked_to_wordnet:
            teacher = self._validation_material(own.level)

        texts, glossed = own.texts(needs), {}
        if calibrating or self._profile(request.purpose).probe(request.purpose):
            texts += [*self.prober.training.texts, self.prober.test]
        if needs.learner:
            texts += teacher.texts(to_learn := needs.learner.needs())
            if to_learn.glosses:
                glossed[teacher.inventory] = teacher.senses_to_learn(to_learn)
        if needs.glosses and request.senses is None:
            glossed[own.inventory] = torch.arange(len(own.inventory.keys))
        self.runner.forecast = announce(self.store, texts, glosses, glossed)

        fitting = Fitting(self.method, self.layer_weights(request.purpose), self.store, glosses)
        calibration = None
        if calibrating:  # like a probe, on the validation's corpus, whatever the table's is
            material = self._validation_material(own.level)
            calibration = fitting.calibration(material, self.prober.test)
        return replace(fitting.prepare(own, teacher), calibration=calibration)

    def _material(self, request: Request) -> Material:
        summed, held_out = list[Chunks](), list[Chunks]()
        for corpus in self._corpora:
            main, tenth = self.scanner.training(corpus)
            summed.append(main)
            if not (request.for_validation and self.validation.holds_out(corpus)):
                (held_out if is_small(main) else summed).append(tenth)
        training = TrainingSet(summed, held_out)
        return Material(
            self._source, self.scanner, training, self.corpus.lemmas, self._level(request)
        )

    def _validation_material(self, level: str) -> Material:
        scanner, lemmas = self._validation_scanner, self.validation.corpus.lemmas
        return Material(self._validation_source, scanner, self.prober.training, lemmas, level)

    def _level(self, request: Request) -> str:
        level = self.level
        if level == "auto":
            usual = "synset" if request.synsets else "sensekey"
            level = self.opened.stored.table.level if self.opened else usual
        return "synset-indirect" if request.synsets and level == "sensekey" else level

    def _profile(self, purpose: str) -> Profile:
        return self.profile.settle(purpose, self.method.profile)

    @property
    def _corpora(self) -> list[Corpus]:
        return pairing.corpora_for(self.corpus, self._source)

    @cached_property
    def _source(self) -> InventorySource:
        return pairing.source_for(self.corpus, self.source)

    @cached_property
    def _validation_source(self) -> InventorySource:
        return pairing.source_for_validation(self.validation.corpus, self.source)

    @cached_property
    def _validation_scanner(self) -> Scanner:
        """The scanner of the validation corpus, whose inventory may differ from the table's."""
        if self._validation_source == self._source and (self.source or not self.opened):
            return self.scanner
        return Scanner(self._validation_source.load(self.cache), self.cache)
