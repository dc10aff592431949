"""The options of a run, and all that tasks can ask to have built from them."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass, field, replace
from functools import cached_property, partial
from pathlib import Path

import torch
from torch import Tensor

from lmms_pl.building import pairing, reuse
from lmms_pl.building.calibration import temperature
from lmms_pl.building.evidence import CachedEvidence
from lmms_pl.building.forecast import announce
from lmms_pl.building.growing import GrowingTable
from lmms_pl.building.passes import Passes
from lmms_pl.building.probing import Prober
from lmms_pl.building.scanning import Scanner
from lmms_pl.building.training import TrainingSet
from lmms_pl.building.validation import Validation
from lmms_pl.corpora.corpus import Corpus
from lmms_pl.corpora.semcor import SemCor
from lmms_pl.encoding.hardware import Hardware
from lmms_pl.encoding.model import Model
from lmms_pl.errors import ConfigError, check_choice
from lmms_pl.inventory.inventory import Inventory
from lmms_pl.inventory.source import InventorySource
from lmms_pl.inventory.wordnet import WordNet
from lmms_pl.senses.lmms import Lmms
from lmms_pl.senses.method import Method
from lmms_pl.senses.profiles import Profile
from lmms_pl.senses.propagation import Origin
from lmms_pl.senses.stored import StoredTable
from lmms_pl.senses.table import LEVELS, SenseTable
from lmms_pl.storage.cache import Cache
from lmms_pl.storage.folders import user_path

_USUAL_PROFILES = (Profile("sp-wsd"), Profile("sp-usm"), Profile("sum-last4"))

# A corpus with more senses keeps pooled sums, not each layer's. SemCor has 33,362, UWA 98,000.
PER_LAYER_SENSES = 50_000


@dataclass(frozen=True, eq=False)
class Builder:
    """Nothing is read or encoded until it is asked for, and nothing that the cache has.

    Args:
        source: of the inventory. By default the table's, or the corpus's labels, or WordNet.
        level: `sensekey`, `synset` or `synset-indirect`; `auto` is the task's or the table's.
        table_folder: a stored table, which then stands in for corpus, profile and method.
    """

    model: Model
    corpus: Corpus = field(default_factory=SemCor)
    source: InventorySource | None = None
    profile: Profile = field(default_factory=Profile)
    method: Method = field(default_factory=Lmms)
    level: str = "auto"
    table_folder: Path | None = None
    validation: Validation = field(default_factory=Validation)
    hardware: Hardware = field(default_factory=Hardware)
    cache: Cache = field(default_factory=Cache)

    def __post_init__(self) -> None:
        check_choice("level", self.level, ("auto", *LEVELS))

    @cached_property
    def stored(self) -> StoredTable | None:
        if self.table_folder is None:
            return None
        stored = StoredTable.open(user_path(self.table_folder))
        if self.source and self.source.at_hand:
            ours = self.source.load(self.cache)
            reuse.check_inventory(self.table_folder, stored.table.inventory, ours)
        return stored

    @cached_property
    def inventory(self) -> Inventory:
        return self.stored.table.inventory if self.stored else self._source.load(self.cache)

    @cached_property
    def scanner(self) -> Scanner:
        return Scanner(self.inventory, self.cache)

    @cached_property
    def validation_scanner(self) -> Scanner:
        """With the inventory of the validation's corpus, which may not be the table's."""
        if self._validation_source == self._source and (self.source or not self.stored):
            return self.scanner
        return Scanner(self._validation_source.load(self.cache), self.cache)

    @cached_property
    def passes(self) -> Passes:
        if self.table_folder and self.stored:  # here, as opening a table needs no model
            reuse.check_model(self.table_folder, self.stored.model, self.model)
        return Passes(self.model, self.hardware, self.cache)

    @cached_property
    def prober(self) -> Prober:
        scanner = self.validation_scanner
        training, test = self.validation.training(scanner), self.validation.test(scanner)
        return Prober(self.passes, scanner.inventory, training, test)

    def weights(self, purpose: str, profile: Profile | None = None) -> Tensor:
        """`[layers]`, of this profile or the run's, for a task like `wsd` or like `usm`."""
        profile = profile or self.profile.settle(purpose, self.method.profile)
        return profile.weights(self.model.layers, purpose, lambda k: self.prober.curve(k).scores)

    def made_with(self, purpose: str) -> dict[str, str]:
        """The options behind the table that a task of this purpose gets."""
        if self.stored:
            return self.stored.made_with
        options = {
            "method": self.method.name,
            "profile": self.profile.settle(purpose, self.method.profile).label,
            **self.method.options,
            "corpus": " + ".join(corpus.label for corpus in self.corpora) or "none",
        }
        if self._source != WordNet():
            options["inventory"] = self.inventory.name
        if self.validation.data is not None:
            options["validation"] = self.validation.data.name
        return options

    def annotated(self, for_validation: bool = False) -> list[int]:
        """The senses that the corpus annotates, or that a stored table says it did.

        This reads the corpus, and encodes nothing.
        """
        if self.stored is None:
            return [self.inventory.ids[key] for key in self.training(for_validation).counts()]
        table = self.stored.table
        ids = table.ids[table.origins == Origin.ANNOTATED].tolist()
        return ids if table.level == "sensekey" else self.inventory.senses_in(ids)

    def training(self, for_validation: bool = False) -> TrainingSet:
        """All the annotations, or all but those that the validation set holds out."""
        summed, held_out, pooled = [], [], []
        for corpus in self.corpora:
            scored = for_validation and self.validation.holds_out(corpus)
            main, tenth = self.scanner.training(corpus)
            learned = [] if scored else [tenth]
            if len(main.counts) > PER_LAYER_SENSES:
                pooled += [main, *learned]
            else:
                summed.append(main)
                held_out += learned
        return TrainingSet(summed, held_out, pooled, self._usual_views)

    def table(
        self,
        purpose: str,
        senses: Iterable[int] | None = None,
        *,
        synsets: bool = False,
        for_validation: bool = False,
        calibrated: bool = False,
    ) -> SenseTable:
        """Vectors for at least these senses, or for all.

        Args:
            purpose: `wsd` or `usm`, whichever is more like the task. It settles the profile.
            synsets: the task needs synset vectors, so those of sense keys are to be averaged.
            for_validation: learn nothing from the validation set, as it is to be scored.
            calibrated: fit a temperature too, if the method has one.
        """
        level = self._level(synsets)
        if self.stored is None:
            make = self._maker(purpose, level, for_validation, calibrated)
            return make(range(len(self.inventory.keys)) if senses is None else senses)
        if for_validation and self.validation.data is None:
            raise ConfigError(
                f"The table {self.table_folder} may have learned from the held-out documents, so "
                "it cannot be scored on them. Leave out table=, or set validation=masc."
            )
        return reuse.at_level(self.stored.table, level)

    def growing_table(self) -> GrowingTable:
        """For disambiguating text whose words are not known yet."""
        if self.stored:
            return GrowingTable(self.inventory, lambda _: self.table("wsd"))
        self.forecast(every_gloss=False)
        make = self._maker("wsd", self._level(), for_validation=False, calibrated=True, lean=True)
        return GrowingTable(self.inventory, make)

    def forecast(self, every_gloss: bool) -> None:
        """Say how long a calibrated table for `wsd` will take, unless the cache has its passes."""
        own, validation = self._evidence("sensekey", for_validation=False), []
        if self.method.calibrate or self.profile.settle("wsd", self.method.profile).probed:
            validation = [*self.prober.training.texts, self.prober.test]
        announce(self.method, own, validation, every_gloss)

    def _level(self, synsets: bool = False) -> str:
        level = self.level
        if level == "auto":
            level = self.stored.table.level if self.stored else "synset" if synsets else "sensekey"
        return "synset-indirect" if synsets and level == "sensekey" else level

    def _maker(
        self, purpose: str, level: str, for_validation: bool, calibrated: bool, lean: bool = False
    ) -> Callable[[Iterable[int]], SenseTable]:
        own = self._evidence(level, for_validation, lean)  # its faults show first
        weights, fitted = self.weights(purpose), None
        if calibrated and self.method.calibrate:
            # Like a probe, it learns from the validation's corpus, whatever the table's is.
            learned = self._validation_evidence(level, lean)
            fitted = temperature(self.method, weights, learned, self.prober.test)
        make = own.maker(self.method, weights)
        return lambda senses: replace(make(senses), temperature=fitted)

    def _evidence(self, level: str, for_validation: bool, lean: bool = False) -> CachedEvidence:
        material = self._source, self.scanner, self.training(for_validation), self.corpus.lemmas
        teacher = partial(self._validation_evidence, level, lean)
        return CachedEvidence(self.passes, *material, level, lean, teacher)

    def _validation_evidence(self, level: str, lean: bool) -> CachedEvidence:
        training = replace(self.prober.training, usual_views=self._usual_views)
        lemmas = self.validation.corpus.lemmas
        material = self._validation_source, self.validation_scanner, training, lemmas
        return CachedEvidence(self.passes, *material, level, lean)

    @cached_property
    def _source(self) -> InventorySource:
        return pairing.source_for(self.corpus, self.source)

    @cached_property
    def _validation_source(self) -> InventorySource:
        return pairing.source_for_validation(self.validation.corpus, self.source)

    @property
    def corpora(self) -> list[Corpus]:
        return pairing.corpora_for(self.corpus, self._source)

    def _usual_views(self) -> Tensor:
        usual = [p for p in _USUAL_PROFILES if p.name != "sum-last4" or self.model.layers >= 4]
        return torch.stack([self.weights("wsd", profile) for profile in usual])
