"""The options of a run, and all that tasks can ask to have built from them."""

from collections.abc import Iterable
from dataclasses import dataclass, field, replace
from functools import cached_property, partial
from pathlib import Path

import torch
from torch import Tensor

from lmms_pl.building import reuse
from lmms_pl.building.calibration import temperature
from lmms_pl.building.evidence import CachedEvidence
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
        level: `sensekey`, `synset` or `synset-indirect`; `auto` is the task's or the table's.
        table_folder: a stored table, which then stands in for corpus, profile and method.
    """

    model: Model
    corpus: Corpus = field(default_factory=SemCor)
    wordnet: WordNet = field(default_factory=WordNet)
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
        reuse.check_model(self.table_folder, stored.model, self.model)
        if self.wordnet.at_hand:
            ours = self.wordnet.load(self.cache)
            reuse.check_inventory(self.table_folder, stored.table.inventory, ours)
        return stored

    @cached_property
    def inventory(self) -> Inventory:
        return self.stored.table.inventory if self.stored else self.wordnet.load(self.cache)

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
            "corpus": " + ".join(corpus.name for corpus in self._corpora),
        }
        if self.corpus.lemmas is not None:
            options["corpus"] += f" ({len(self.corpus.lemmas):,} lemmas)"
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
        for corpus in self._corpora:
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
        level = self.level
        if level == "auto":
            level = self.stored.table.level if self.stored else "synset" if synsets else "sensekey"
        if synsets and level == "sensekey":
            level = "synset-indirect"
        if self.stored is None:
            wanted = range(len(self.inventory.keys)) if senses is None else sorted(set(senses))
            table = self._build(purpose, level, list(wanted), for_validation, calibrated)
        elif for_validation and self.validation.data is None:
            raise ConfigError(
                f"The table {self.table_folder} may have learned from the held-out documents, so "
                "it cannot be scored on them. Leave out table=, or set validation=masc."
            )
        else:
            table = self.stored.table
        return reuse.at_level(table, level)

    def _build(
        self, purpose: str, level: str, senses: list[int], for_validation: bool, calibrated: bool
    ) -> SenseTable:
        def evidence(training: TrainingSet, corpus: Corpus) -> CachedEvidence:
            network = partial(self.wordnet.network, self.cache)
            training = replace(training, usual_views=self._usual_views)
            return CachedEvidence(
                self.scanner, self.passes, training, network, corpus.lemmas, level
            )

        own = evidence(self.training(for_validation), self.corpus)  # its faults show first
        weights, fitted = self.weights(purpose), None
        if calibrated and self.method.calibrate:
            # Like a probe, it learns from the validation's corpus, whatever the table's is.
            learned = evidence(self.prober.training, self.validation.corpus)
            fitted = temperature(self.method, weights, learned, self.prober.test)
        return replace(own.table(self.method, senses, weights), temperature=fitted)

    @property
    def _corpora(self) -> list[Corpus]:
        if self.corpus.with_semcor and not self.corpus.has_semcor:
            return [self.corpus, SemCor(lemmas=self.corpus.lemmas)]
        return [self.corpus]

    def _usual_views(self) -> Tensor:
        usual = [p for p in _USUAL_PROFILES if p.name != "sum-last4" or self.model.layers >= 4]
        return torch.stack([self.weights("wsd", profile) for profile in usual])
