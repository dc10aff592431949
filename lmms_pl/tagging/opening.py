"""From the few arguments of the Python API to the options of a run."""

from pathlib import Path

from lmms_pl.building.builder import Builder
from lmms_pl.corpora.own import OwnCorpus
from lmms_pl.corpora.semcor import SemCor
from lmms_pl.encoding.hardware import Hardware
from lmms_pl.encoding.model import Model
from lmms_pl.errors import ConfigError, check_choice
from lmms_pl.inventory.glossary import Glossary
from lmms_pl.inventory.source import InventorySource
from lmms_pl.inventory.wordnet import Wndb
from lmms_pl.senses.smoothed import Smoothed
from lmms_pl.senses.stored import describe
from lmms_pl.tagging.settings import Settings

DEFAULT_MODEL = "bert-base-uncased"


def builder_for(settings: Settings) -> Builder:
    model, table, corpus, with_semcor, inventory, device = settings
    check_choice("device", device, ("auto", "cpu", "cuda", "mps"))
    if table is None and model is not None and Path(model, "table.json").exists():
        model, table = None, model
    if table is None:
        own = SemCor() if corpus is None else OwnCorpus(Path(corpus), with_semcor=with_semcor)
        source = None if inventory is None else _source(Path(inventory))
        named = Model(model or DEFAULT_MODEL)
        return Builder(named, own, source, method=Smoothed(), hardware=Hardware(device))
    if corpus is not None or inventory is not None:
        raise ConfigError("A table has its own senses: leave out corpus and inventory.")
    card, _ = describe(Path(table))
    if model is not None:
        named = Model(model, max_length=card.max_length)
    else:
        named = Model(card.name, card.version, card.max_length)
    return Builder(named, table_folder=Path(table), hardware=Hardware(device))


def _source(path: Path) -> InventorySource:
    return Wndb(path) if path.is_dir() or path.suffix.lower() == ".zip" else Glossary(path)
