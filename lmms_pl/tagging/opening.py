"""From the few arguments of the Python API to the options of a run."""

from os import PathLike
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
from lmms_pl.storage.folders import user_path

DEFAULT_MODEL = "bert-base-uncased"

_Name = str | PathLike[str] | None


def builder_for(
    model: _Name, table: _Name, corpus: _Name, with_semcor: bool, inventory: _Name, device: str
) -> Builder:
    check_choice("device", device, ("auto", "cpu", "cuda", "mps"))
    if table is None and model is not None and (user_path(model) / "table.json").exists():
        model, table = None, model
    if table is None:
        own = SemCor() if corpus is None else OwnCorpus(user_path(corpus), with_semcor=with_semcor)
        source = None if inventory is None else _source(user_path(inventory))
        named = Model(str(model or DEFAULT_MODEL))
        return Builder(named, own, source, method=Smoothed(), hardware=Hardware(device))
    if corpus is not None or inventory is not None:
        raise ConfigError("A table has its own senses: leave out corpus and inventory.")
    card, _ = describe(user_path(table))
    if model is not None:
        named = Model(str(model), max_length=card.max_length)
    else:
        named = Model(card.name, card.version, card.max_length)
    return Builder(named, table_folder=user_path(table), hardware=Hardware(device))


def _source(path: Path) -> InventorySource:
    return Wndb(path) if path.is_dir() or path.suffix.lower() == ".zip" else Glossary(path)
