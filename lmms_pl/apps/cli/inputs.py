"""The user's own files that a job reads: what must not be overwritten, and must not leak."""

from collections.abc import Iterator
from copy import deepcopy
from glob import escape
from pathlib import Path
from typing import Any

from omegaconf import DictConfig, ListConfig, OmegaConf

from lmms_pl.storage.folders import user_path
from lmms_pl.tables.addresses import is_bundled, listed_tables, names_a_table, shown

_DATA = (
    *("input", "table", "terms", "corrections", "inventory.path", "corpus.path"),
    *("validation.corpus.path", "task.data", "task.gold", "task.predictions"),
)
_NOT_TEXT = ("model.name", "profile.path")
_READERS = ("corpus", "validation.corpus", "inventory", "task")  # a plug-in may read anything
_TABLE = "table.*", "seal.json", "inventory/*", "*.jsonl"

_TYPED_TEXT = ("task.sentence", "task.word", "task.lemma", "task.lemmas", "task.sense")
_CORPUS_WORDS = ("corpus.lemmas", "validation.corpus.lemmas", "experiment.lemmas")


def data_files(config: DictConfig) -> list[Path]:
    """The files of text, senses and vectors that the options name."""
    return [file for option in _DATA for file in _files(config, option)]


def all_files(config: DictConfig) -> list[Path]:
    return data_files(config) + [file for option in _NOT_TEXT for file in _files(config, option)]


def has_own_text(config: DictConfig, overrides: list[str]) -> bool:
    """Whether the job's results may quote the user's text, labels or definitions."""
    values = (value for option in _DATA for value in _values(config, option))
    named = any(value not in ("validation", "build") and not is_bundled(value) for value in values)
    classes = (OmegaConf.select(config, f"{group}._target_") for group in _READERS)
    foreign = any(not name.startswith("lmms_pl.") for name in classes if name)
    return named or foreign or "task.sentence" in map(option_of, overrides)


def hidden_options(has_user_text: bool) -> tuple[str, ...]:
    """The options whose values are the user's own words, which no logger may have."""
    return _TYPED_TEXT + _CORPUS_WORDS if has_user_text else _TYPED_TEXT


def secret_options(options: dict[str, Any]) -> tuple[str, ...]:
    """The options that hold a table's address, if that has a password or a query."""
    secret = any(shown(table) != table for table in listed_tables(options["table"]))
    return ("table", "task.table") if secret else ()


def without(options: dict[str, Any], hidden: tuple[str, ...]) -> dict[str, Any]:
    """A copy of the options without those that `hidden` names."""
    options = deepcopy(options)
    for *groups, name in (option.split(".") for option in hidden):
        group = options
        for part in groups:
            group = group.get(part) or {}
        group.pop(name, None)
    return options


def reads_text(overrides: list[str]) -> bool:
    """Whether the task is one of those that tag the user's text."""
    return not {"task=tag", "task=vocabulary", "task=search", "task=serve"}.isdisjoint(overrides)


def option_of(override: str) -> str:
    return override.lstrip("+~").split("=")[0]


def _values(config: DictConfig, option: str) -> list[object]:
    """Return an option's values as a list. Model names in a list of tables are left out."""
    value = OmegaConf.select(config, option)
    if option == "table" and isinstance(value, ListConfig):
        return [member for member in listed_tables(value) if names_a_table(member)]
    return [] if value is None else [value]


def _files(config: DictConfig, option: str) -> Iterator[Path]:
    for value in _values(config, option):
        yield from _files_at(user_path(value), option)


def _files_at(path: Path, option: str) -> Iterator[Path]:
    if not path.is_dir():
        yield path
        yield from path.parent.glob(f"{escape(path.name.split('.data.')[0])}.gold.*")
    elif option == "table":
        yield from (file for pattern in _TABLE for file in path.glob(pattern))
    elif option != "input":  # a task knows best which files of its input folder it reads
        yield from path.rglob("*")
