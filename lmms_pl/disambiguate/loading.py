"""Opening stored tables as a `SenseModel`: as they are, for another language, or together."""

import logging
from dataclasses import replace
from functools import partial
from os import PathLike
from typing import TYPE_CHECKING

from lmms_pl.disambiguate.definitions import DefinitionEmbedder
from lmms_pl.disambiguate.dictionaries import dictionary_table
from lmms_pl.disambiguate.ensembles import ensemble
from lmms_pl.disambiguate.model import SenseModel
from lmms_pl.encoders.encoder import Encoder
from lmms_pl.encoders.names import (
    DEFAULT_MODEL,
    ENGLISH_ONLY,
    HUB_IDS,
    MULTILINGUAL_MODEL,
    Hardware,
    ModelChoice,
)
from lmms_pl.lexicon.glossary import Glossary, InventorySource, inventory_named
from lmms_pl.lexicon.inventory import Ids, Inventory
from lmms_pl.lexicon.language_codes import ENGLISH, KNOWN, known_language
from lmms_pl.lexicon.omw import read_lexicon, translated
from lmms_pl.lexicon.wordnet import WordNet
from lmms_pl.storage.cache import Cache
from lmms_pl.storage.errors import ConfigError, check_choice
from lmms_pl.storage.folders import MULTILINGUAL_FOLDER
from lmms_pl.storage.gc_pause import collector_paused
from lmms_pl.tables.addresses import (
    BUNDLED,
    MULTILINGUAL,
    bundled_address,
    folder_of,
    is_bundled,
    shown,
)
from lmms_pl.tables.stored import lessons_in, open_table
from lmms_pl.tables.table import LEVELS, ModelReference, Provenance, SenseTable

if TYPE_CHECKING:  # it brings torch
    from lmms_pl.encoders.transformer import TransformerEncoder

log = logging.getLogger(__name__)

Name = str | PathLike[str]


def load(
    *tables: Name,
    language: str | None = None,
    inventory: Name | InventorySource | None = None,
    model: Name | ModelChoice | None = None,
    encoder: Encoder | None = None,
    level: str = "auto",
    device: str = "auto",
    precision: int | str = "auto",
    batch_subwords: int | None = None,
) -> SenseModel:
    """Open a stored table, or several that score together. By default it is the bundled one.

    Args:
        tables: each is `bundled`, a folder, a zip file or its web address, or `hf://owner/name`.
        language: of the text. The table's synsets then get that language's words.
        inventory: with a language, a dictionary whose senses take the place of the table's.
            Without one, it must be the table's own.
        model: needed only if the table's Transformer has moved.
        encoder: your own, in place of the table's Transformer.
        level: `synset-indirect` averages the senses of each synset.
    """
    check_choice("level", level, ("auto", *LEVELS))
    choice, code = ModelChoice.of(model), language and known_language(language).code
    source = inventory_named(inventory) if isinstance(inventory, str | PathLike) else inventory
    if len(tables) > 1 and (choice.name or encoder):
        raise ConfigError("Each of several tables has its own model: leave out the model.")
    members = []
    for given in tables or [BUNDLED]:
        address = table_address(str(given), choice.name, code)
        table = open_table(folder_of(address))
        hardware = Hardware(device, precision, batch_subwords)
        its_encoder = encoder or _transformer(table, choice, hardware)
        members.append(_model(address, table, its_encoder, code, source, level))
    return ensemble(members)


def default_model(language: str | None) -> str:
    return DEFAULT_MODEL if language in (None, ENGLISH) else MULTILINGUAL_MODEL


def bundled_for(model: str | None, language: str | None) -> str | None:
    """Return the address of the bundled table for a model, or else for a language, if any."""
    names = {DEFAULT_MODEL: BUNDLED, MULTILINGUAL_MODEL: MULTILINGUAL}
    name = names.get(HUB_IDS.get(model, model) if model else default_model(language))
    return name and bundled_address(name)


def table_address(table: str, model: str | None, language: str | None) -> str:
    """`bundled` stands for whichever bundled table suits the model or the language."""
    return (table == BUNDLED and is_bundled(table) and bundled_for(model, language)) or table


def check_serves_language(model: str, language: str, source: InventorySource | None) -> None:
    """Refuse a model or an inventory that cannot serve a language."""
    if language == ENGLISH:
        return
    if model in ENGLISH_ONLY:
        raise ConfigError(
            f"language={language} needs a multilingual model, such as xlm-roberta-base, and "
            f"{model.rpartition('/')[2]} knows only English. Leave out the model and the table."
        )
    if not (source in (None, WordNet()) or isinstance(source, Glossary)):
        raise ConfigError(f"With language={language}, an inventory must be CSV or JSON Lines.")


def reference_to(encoder: "TransformerEncoder") -> ModelReference:
    """Return what a table records of the model that made it."""
    model, signature = encoder.model, encoder.network.signature
    return ModelReference(model.name, model.version, signature, model.max_length, model.dimension)


def choice_for(made: ModelReference, choice: ModelChoice) -> ModelChoice:
    """Return a table's own Transformer, but for whatever the user has chosen."""
    if choice.name is None:
        choice = choice._replace(name=made.name, revision=choice.revision or made.version)
    return choice._replace(max_length=choice.max_length or made.max_length)


def _transformer(table: SenseTable, choice: ModelChoice, hardware: Hardware) -> Encoder:
    with collector_paused():
        from lmms_pl.encoders.transformer import TransformerEncoder  # it brings torch

    assert table.model
    return TransformerEncoder.of(choice_for(table.model, choice), hardware)


def _model(
    address: str,
    table: SenseTable,
    encoder: Encoder,
    language: str | None,
    source: InventorySource | None,
    level: str,
) -> SenseModel:
    folder, name = folder_of(address), shown(address)
    dictionary = source if language and isinstance(source, Glossary) else None
    if language:
        check_serves_language(encoder.space, language, source)
    if source and source not in (WordNet(), dictionary):
        _check_inventory(name, table.inventory, source.load(Cache()))
    is_as_stored = not language or (language == table.inventory.language and not dictionary)
    if not is_as_stored:
        _check_translatable(name, table.inventory.language, bool(lessons_in(folder)))
        table = table if dictionary else _translated(table, str(language))
    inventory = (
        dictionary.in_language(str(language), table.inventory) if dictionary else table.inventory
    )

    check = partial(_check_encoder, name, table, encoder)

    def make(_: Ids) -> SenseTable:
        if not dictionary:
            return table.at_level(level)
        check()
        return dictionary_table(inventory, DefinitionEmbedder(table, encoder)).at_level(level)

    is_whole = is_as_stored and folder != MULTILINGUAL_FOLDER
    model = SenseModel.of(inventory, encoder, make)
    return replace(model, folder=folder if is_whole else None, check_encoder=check)


def _translated(english: SenseTable, code: str) -> SenseTable:
    """Return a table of WordNet's synsets under another language's words."""
    language = known_language(code)
    table = english.at_level("synset-indirect") if english.level == "sensekey" else english
    frequency = table.rows.priors(table.rows.all).tolist()
    inventory = translated(table.inventory, read_lexicon(language), frequency)
    for credit in inventory.credits:
        log.info("%s words are from %s", language.name, credit)
    provenance = Provenance({**table.provenance.options, "language": code})
    return replace(table, inventory=inventory, provenance=provenance)


def _check_translatable(name: str, language: str, has_lessons: bool) -> None:
    if language != ENGLISH:
        raise ConfigError(
            f"The table {name} is for language={language}. "
            "Leave out the table, or else the language and the inventory."
        )
    if has_lessons:
        raise ConfigError(
            f"The table {name} has terms and corrections for {KNOWN[language].name} words. "
            "Name the table that it was saved from."
        )


def _check_inventory(name: str, stored: Inventory, chosen: Inventory) -> None:
    def described(of: Inventory) -> str:
        return f"{of.name} ({len(of.keys):,} senses, fingerprint {of.fingerprint[:8]})"

    if stored.fingerprint != chosen.fingerprint:
        raise ConfigError(
            f"The table {name} is for the inventory {described(stored)}, and this run has "
            f"{described(chosen)}."
        )


def _check_encoder(name: str, table: SenseTable, encoder: Encoder) -> None:
    """Refuse an encoder whose vectors are not in the table's space."""
    made = table.model
    assert made
    if not encoder.gives_vectors_of(made.name, made.version, made.signature, made.dimension):
        raise ConfigError(
            f"The table {name} was made with the model {made.name} (version {made.version[:8]}), "
            f"and this run has other weights: {encoder.space}. Leave out the model, or leave out "
            "the table to build one."
        )
