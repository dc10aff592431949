"""Plain data that says which sense model is wanted. Python and the command line both fill it in."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from os import PathLike
from pathlib import Path
from typing import TYPE_CHECKING, Any, Self

from lmms_pl.builder.validation import Validation
from lmms_pl.corpora.all_words import SemCor
from lmms_pl.corpora.corpus import Corpus
from lmms_pl.disambiguate.loading import bundled_for, choice_for, default_model, table_address
from lmms_pl.encoders.names import Hardware, ModelChoice
from lmms_pl.lexicon.glossary import Glossary, InventorySource
from lmms_pl.lexicon.language_codes import known_language
from lmms_pl.lexicon.wordnet import WordNet
from lmms_pl.storage.errors import ConfigError, check_choice
from lmms_pl.tables.addresses import folder_of, listed_tables, names_a_table
from lmms_pl.tables.stored import summary_of
from lmms_pl.tables.table import LEVELS

if TYPE_CHECKING:  # they import torch, which is slow
    from lmms_pl.builder.methods.method import Method
    from lmms_pl.builder.profiles import Profile

BUILD = "build"  # as a table: build one, even where a bundled one would serve


@dataclass
class TrainerOptions:
    """How the passes over a corpus run under Lightning.

    Args:
        callbacks: a function that returns callbacks by name, called only if Lightning is needed.
        extra: any other arguments of Lightning's `Trainer`.
        logger: its `for_passes()` gives a Lightning logger, or False.
    """

    devices: int | str = 1
    num_nodes: int = 1
    callbacks: Callable[[], Mapping[str, Any]] | None = None
    extra: Mapping[str, Any] = field(default_factory=dict)
    logger: Any = None


@dataclass(frozen=True, kw_only=True)
class TableSpec:
    """What `build` is to make. Equal values give the same table, however they were typed.

    Args:
        table: stored tables' addresses, or `build`. In a list of several, a model's name stands
            for the table that the other options build for it.
        model: by default a stored table's, or else that of the language's bundled table.
        inventory: by default a stored table's, or the corpus's labels, or WordNet.
        method: by default `smoothed`.
        profile: by default the method's, or else the paper's for the `purpose`.
        level: `sensekey`, `synset` or `synset-indirect`; `auto` is the table's or the task's.
        for_text: the model will tag arbitrary text, so a bundled table is used if one fits.
        purpose: `wsd` or `usm`, whichever is more like the task.
        calibrated: fit a temperature, if the method has one.
        needs_synsets: the vectors of sense keys are to be averaged by synset.
        for_validation: learn nothing from the validation set, since that is to be scored.
    """

    table: str | PathLike[str] | Sequence[str | PathLike[str]] | None = None
    model: ModelChoice = field(default_factory=ModelChoice)
    language: str | None = None
    inventory: InventorySource | None = None
    corpus: Corpus = field(default_factory=SemCor)
    method: "Method | None" = None
    profile: "Profile | None" = None
    validation: Validation = field(default_factory=Validation)
    level: str = "auto"
    hardware: Hardware = field(default_factory=Hardware)
    trainer: TrainerOptions = field(default_factory=TrainerOptions)

    for_text: bool = False
    purpose: str = "wsd"
    calibrated: bool = True
    needs_synsets: bool = False
    for_validation: bool = False

    def __post_init__(self) -> None:
        check_choice("level", self.level, ("auto", *LEVELS))
        object.__setattr__(self, "model", ModelChoice.of(self.model))
        if self.language is not None:
            object.__setattr__(self, "language", known_language(self.language).code)

    @property
    def is_ensemble(self) -> bool:
        return len(listed_tables(self.table)) > 1

    @property
    def is_stored(self) -> bool:
        """Whether one of `members()` opens a stored table."""
        return self.table != BUILD

    def members(self) -> list[Self]:
        """Return a spec for each table, with one address, or else with `build` and a model."""
        tables = listed_tables(self.table) or [self._bundled() or BUILD]
        is_list = isinstance(self.table, list | tuple)
        if is_list and self.model.name:
            raise ConfigError("Each of several tables has its own model: leave out the model.")
        return [self._member(table, is_list) for table in tables]

    def _member(self, table: str, may_be_a_model: bool) -> Self:
        if names_a_table(table) or not (may_be_a_model or table == BUILD):
            address = table_address(table, self.model.name, self.language)
            # A user's own table may be in a folder named `build`.
            return replace(self, table=str(Path(table).absolute()) if table == BUILD else address)
        choice = self.model if table == BUILD else self.model._replace(name=table)
        return replace(self, table=BUILD, model=model_choice(None, choice, self.language))

    def _bundled(self) -> str | None:
        """Return the bundled table that serves, if every option about vectors has its default."""
        is_dictionary = self.language is not None and isinstance(self.inventory, Glossary)
        is_default = (
            (self.for_text or self.language is not None)
            and (self.corpus, self.validation, self.level) == (SemCor(), Validation(), "auto")
            and (self.inventory in (None, WordNet()) or is_dictionary)
            and self.model == ModelChoice(self.model.name)
            and (self.profile is None or self.profile.is_default)
            and (self.method is None or getattr(self.method, "is_default", False))
        )
        return bundled_for(self.model.name, self.language) if is_default else None


def model_choice(table: object, choice: ModelChoice, language: str | None) -> ModelChoice:
    """Return the Transformer to use: the stored table's, or the chosen one, or the default."""
    if table is None or (table == BUILD and not names_a_table(BUILD)):
        return choice._replace(name=choice.name or default_model(language))
    summary = summary_of(folder_of(table_address(str(table), choice.name, language)))
    return choice_for(summary.model, choice)
