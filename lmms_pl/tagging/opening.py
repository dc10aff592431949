"""From the arguments of the Python API to a stored table, or to the pipeline that builds one."""

from pathlib import Path

from lmms_pl.encoding.devices import choose_device, choose_dtype
from lmms_pl.encoding.encoder import TransformerEncoder
from lmms_pl.encoding.model import Model
from lmms_pl.errors import ConfigError, check_choice
from lmms_pl.senses.stored import describe
from lmms_pl.tables.addresses import BUNDLED_FOLDER, BUNDLED_MODEL, folder_of, names_a_table
from lmms_pl.tables.opened import OpenedTable
from lmms_pl.tagging.annotator import SenseSource
from lmms_pl.tagging.settings import Settings
from lmms_pl.tagging.teaching import Teacher


def open_teacher(settings: Settings) -> Teacher:
    lessons = settings.terms, settings.corrections
    return Teacher(_source(settings), *lessons, min_confidence=settings.min_confidence)


def _source(settings: Settings) -> SenseSource:
    model, table = settings.model, settings.table
    check_choice("device", settings.device, ("auto", "cpu", "cuda", "mps"))
    own_senses = settings.corpus is not None or settings.inventory is not None
    if table is None and model is not None and names_a_table(model):
        model, table = None, model
    if table is None and not own_senses and (model is None or Model(model).name == BUNDLED_MODEL):
        model, table = None, BUNDLED_FOLDER.as_posix()
    if table is None:
        return _pipeline(settings)
    if own_senses:
        raise ConfigError("A table has its own senses: leave out corpus and inventory.")
    made, _ = describe(folder_of(table))
    named = Model(model or made.name, None if model else made.version, made.max_length)
    device = choose_device(settings.device, "device")
    return OpenedTable(table, TransformerEncoder(named, device, choose_dtype("auto", device)))


def _pipeline(settings: Settings) -> SenseSource:
    """Its imports are here, since using a stored table needs no Lightning and no corpus."""
    from lmms_pl.building.pipeline import Pipeline
    from lmms_pl.corpora.naming import inventory_named
    from lmms_pl.corpora.own import OwnCorpus
    from lmms_pl.corpora.semcor import SemCor
    from lmms_pl.lightning.runner import Runner
    from lmms_pl.senses.smoothed import Smoothed

    model, _, corpus, with_semcor, inventory, device, *_ = settings
    own = SemCor() if corpus is None else OwnCorpus(Path(corpus), with_semcor=with_semcor)
    source = None if inventory is None else inventory_named(inventory)
    named = Model(model or BUNDLED_MODEL)
    return Pipeline(named, own, source, method=Smoothed(), runner=Runner(device))
