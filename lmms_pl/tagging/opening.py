"""From the arguments of the Python API to a stored table, or to the pipeline that builds one."""

from pathlib import Path

from lmms_pl.encoding.devices import PRECISIONS, choose_device, choose_dtype
from lmms_pl.encoding.encoder import TransformerEncoder
from lmms_pl.encoding.model import Model
from lmms_pl.errors import ConfigError, check_choice
from lmms_pl.inventory.glossary import Glossary
from lmms_pl.inventory.language_codes import ENGLISH
from lmms_pl.inventory.source import inventory_named
from lmms_pl.senses.stored import describe
from lmms_pl.tables.addresses import (
    BUNDLED,
    BUNDLED_MODEL,
    MULTILINGUAL_MODEL,
    bundled_for,
    folder_of,
    is_bundled,
    names_a_table,
    table_for,
)
from lmms_pl.tables.ensemble import Ensemble
from lmms_pl.tables.opened import OpenedTable
from lmms_pl.tables.opening import in_language
from lmms_pl.tables.source import SenseSource, SingleSource
from lmms_pl.tagging.settings import Settings
from lmms_pl.tagging.teaching import Teacher


def open_teacher(settings: Settings) -> Teacher:
    lessons = settings.terms, settings.corrections
    return Teacher(_source(settings), *lessons, min_confidence=settings.min_confidence)


def _source(settings: Settings) -> SenseSource:
    if not isinstance(settings.table, tuple):
        return _single(settings, settings.table)
    if settings.model is not None:
        raise ConfigError("Each of several tables has its own model: leave out the model.")
    tables = ((member, table_for(member, settings.language)) for member in settings.table)
    members = (_single(settings._replace(model=None if t else name), t) for name, t in tables)
    return Ensemble(list(members))


def _single(settings: Settings, table: str | None) -> SingleSource:
    model, language = settings.model, settings.language
    check_choice("device", settings.device, ("auto", "cpu", "cuda", "mps"))
    check_choice("precision", settings.precision, PRECISIONS)
    dictionary = _dictionary(settings)
    own_senses = dictionary is None and (settings.corpus, settings.inventory) != (None, None)
    if table is None and model is not None and names_a_table(model):
        model, table = None, model
    if table is None and not own_senses and (table := bundled_for(model, language)):
        model = None
    elif table == BUNDLED and is_bundled(table):
        table = bundled_for(model, language) or table
    if table is None:
        return _pipeline(settings)
    if own_senses:
        raise ConfigError("A table has its own senses: leave out corpus and inventory.")
    made, _ = describe(folder_of(table))
    named = Model(model or made.name, None if model else made.version, made.max_length)
    device = choose_device(settings.device, "device")
    dtype = choose_dtype(settings.precision, device, named.name)
    opened = OpenedTable(table, TransformerEncoder(named, device, dtype))
    return opened if language is None else in_language(opened, language, dictionary)


def _dictionary(settings: Settings) -> Glossary | None:
    """The inventory, if it is a language's dictionary, whose senses need nothing to be built."""
    if settings.language is None or settings.inventory is None or settings.corpus is not None:
        return None
    source = inventory_named(settings.inventory)
    return source if isinstance(source, Glossary) else None


def _pipeline(settings: Settings) -> SingleSource:
    """Its imports are here, since using a stored table needs no Lightning and no corpus."""
    from lmms_pl.building.pipeline import Pipeline
    from lmms_pl.corpora.own import OwnCorpus
    from lmms_pl.corpora.semcor import SemCor
    from lmms_pl.lightning.runner import Runner
    from lmms_pl.senses.smoothed import Smoothed

    model, _, corpus, with_semcor, inventory, device, *_ = settings
    own = SemCor() if corpus is None else OwnCorpus(Path(corpus), with_semcor=with_semcor)
    source = None if inventory is None else inventory_named(inventory)
    language, is_english = settings.language, settings.language in (None, ENGLISH)
    named = Model(model or (BUNDLED_MODEL if is_english else MULTILINGUAL_MODEL))
    method = Smoothed() if is_english else Smoothed(glosses="shared")
    runner = Runner(device, precision=settings.precision)
    return Pipeline(named, own, source, method=method, runner=runner, language=language)
