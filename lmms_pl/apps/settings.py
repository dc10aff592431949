"""The arguments of a tagger, in a form that means the same in any folder and any process."""

from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple, Self

from lmms_pl.encoders.names import Hardware, ModelChoice
from lmms_pl.lexicon.language_codes import known_language
from lmms_pl.storage.errors import ConfigError
from lmms_pl.storage.folders import user_path
from lmms_pl.tables.addresses import is_bundled, listed_tables, names_a_table

if TYPE_CHECKING:
    from lmms_pl.disambiguate.model import SenseModel

_PATHS = ("model", "corpus", "inventory", "terms", "corrections")


class Settings(NamedTuple):
    """The arguments of `SenseTagger`, which describes each."""

    model: str | None = None
    table: str | tuple[str, ...] | None = None
    corpus: str | None = None
    with_semcor: bool = False
    inventory: str | None = None
    device: str = "auto"
    min_confidence: float = 0.0
    terms: str | None = None
    corrections: str | None = None
    language: str | None = None
    precision: str = "auto"

    @classmethod
    def of(cls, **given: Any) -> Self:
        """Check the arguments. Each name of an existing file or folder becomes an absolute path."""
        given |= {name: _absolute(given.get(name)) for name in _PATHS}
        settings = cls(**given)
        least, language = settings.min_confidence, settings.language
        if not isinstance(least, int | float) or not 0 <= least <= 1:
            raise ConfigError(f"min_confidence={least} must be from 0 to 1, such as 0.7.")
        tables = tuple(map(_address, listed_tables(settings.table)))
        return settings._replace(
            table=tables if isinstance(settings.table, list | tuple) else next(iter(tables), None),
            language=None if language is None else known_language(language).code,
            precision=str(settings.precision),
        )

    def sense_model(self, given: "SenseModel | None" = None) -> "SenseModel":
        """Return the model that these settings describe, or else one that was given whole."""
        from lmms_pl.builder.models import build  # spaCy imports this module for any pipeline
        from lmms_pl.builder.spec import TableSpec
        from lmms_pl.corpora.all_words import SemCor
        from lmms_pl.corpora.user import UserCorpus
        from lmms_pl.lexicon.glossary import inventory_named

        if given:
            if self._replace(min_confidence=0.0, terms=None, corrections=None) != Settings():
                raise ConfigError(
                    "With a SenseModel, give only terms, corrections and min_confidence."
                )
            return given
        model, table = self.model, self.table
        if table is None and model is not None and names_a_table(model):
            model, table = None, model
        corpus = self.corpus and UserCorpus(Path(self.corpus), with_semcor=self.with_semcor)
        spec = TableSpec(
            table=table,
            model=ModelChoice(model),
            language=self.language,
            inventory=inventory_named(self.inventory) if self.inventory else None,
            corpus=corpus or SemCor(),
            hardware=Hardware(self.device, self.precision),
            for_text=True,
        )
        return build(spec)


def _address(table: str) -> str:
    """Make a table's path absolute. `bundled` and `build` stay, unless a table has that name."""
    is_word = is_bundled(table) or (table == "build" and not names_a_table(table))
    return table if is_word else str(_absolute(table))


def _absolute(name: object) -> str | None:
    if name is None:
        return None
    return str(user_path(name).absolute() if user_path(name).exists() else name)
