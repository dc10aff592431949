"""Opening a table for a language, and perhaps for a dictionary of that language."""

from pathlib import Path

from lmms_pl.encoding.devices import checked_device, choose_dtype
from lmms_pl.encoding.encoder import TransformerEncoder
from lmms_pl.encoding.model import Model
from lmms_pl.encoding.names import ENGLISH_ONLY
from lmms_pl.errors import ConfigError, check_choice
from lmms_pl.inventory.glossary import Glossary
from lmms_pl.inventory.language_codes import ENGLISH, KNOWN, known_language
from lmms_pl.inventory.source import InventorySource
from lmms_pl.inventory.wordnet import WordNet
from lmms_pl.senses.stored import language_of_table, lessons_in
from lmms_pl.senses.table import LEVELS
from lmms_pl.tables.addresses import shown
from lmms_pl.tables.defined import DefinedTable
from lmms_pl.tables.opened import OpenedTable
from lmms_pl.tables.translated import TranslatedTable


def open_table(
    table: Path | str,
    model: Model,
    level: str,
    accelerator: str,
    precision: int | str,
    batch_subwords: int | None,
    language: str | None = None,
    inventory: InventorySource | None = None,
) -> OpenedTable:
    """A table under the command line's options."""
    check_choice("level", level, ("auto", *LEVELS))
    device = checked_device(accelerator, precision, batch_subwords)
    dtype = choose_dtype(precision, device, model.name)
    opened = OpenedTable(table, TransformerEncoder(model, device, dtype, batch_subwords), level)
    return opened if language is None else in_language(opened, language, inventory)


def in_language(opened: OpenedTable, code: str, source: InventorySource | None) -> OpenedTable:
    """The table with a dictionary's senses, or else with the language's words for its synsets."""
    language, address = known_language(code), shown(opened.address)
    check_suits(opened.unchecked.model, language.code, source)
    own = language_of_table(opened.location)
    if own == language.code and not isinstance(source, Glossary):
        return opened
    if own != ENGLISH:
        raise ConfigError(
            f"The table {address} is for language={own}. "
            "Leave out the table, or else the language and the inventory."
        )
    if lessons_in(opened.location):
        raise ConfigError(
            f"The table {address} has terms and corrections for {KNOWN[own].name} words. "
            "Name the table that it was saved from."
        )
    same = opened.address, opened.unchecked, opened.level
    if isinstance(source, Glossary):
        return DefinedTable(*same, language=language, dictionary=source)
    return TranslatedTable(*same, language=language)


def check_suits(model: Model, language: str, source: InventorySource | None) -> None:
    """Refuse a model or an inventory that cannot serve a language."""
    if language == ENGLISH:
        return
    if model.name in ENGLISH_ONLY:
        raise ConfigError(
            f"language={language} needs a multilingual model, such as xlm-roberta-base, and "
            f"{model.short_name} knows only English. Leave out the model and the table."
        )
    if not (source in (None, WordNet()) or isinstance(source, Glossary)):
        raise ConfigError(f"With language={language}, an inventory must be CSV or JSON Lines.")
