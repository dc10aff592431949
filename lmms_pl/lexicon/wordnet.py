"""Wordnets, read once and then kept in the cache as arrays."""

import logging
import zipfile
from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import partial
from importlib.resources.abc import Traversable
from pathlib import Path
from typing import ClassVar

from lmms_pl.lexicon.inventory import Inventory, Relations
from lmms_pl.lexicon.wndb import Database
from lmms_pl.storage.cache import Cache, digest_files
from lmms_pl.storage.downloads import fetch
from lmms_pl.storage.errors import DataError
from lmms_pl.storage.folders import BUNDLED_FOLDER, user_path
from lmms_pl.storage.source_code import code_digest
from lmms_pl.storage.sources import SOURCES

log = logging.getLogger(__name__)


@dataclass(frozen=True)
class WordNet:
    """Princeton WordNet 3.0, as NLTK ships it."""

    NAME: ClassVar = "WordNet 3.0"

    def load(self, cache: Cache) -> Inventory:
        inventory = Inventory.load(self._entry(cache, Inventory, Database.inventory))
        return replace(inventory, read_examples=partial(self._examples, cache))

    def relations(self, cache: Cache) -> Relations:
        return Relations.load(self._entry(cache, Relations, Database.relations))

    def _examples(self, cache: Cache) -> list[list[str]]:
        return self.relations(cache).examples

    def _location(self) -> Path:
        return fetch(SOURCES["wordnet"])

    def _entry(
        self, cache: Cache, kind: type, read: Callable[[Database], Inventory | Relations]
    ) -> Path:
        path, name = self._location(), kind.__name__.lower()
        files = [path] if path.is_file() else sorted(filter(Path.is_file, path.iterdir()))

        def build(folder: Path) -> None:
            log.info("Indexing WordNet's %s, once", name)
            try:
                found = read(Database(_database_in(zipfile.Path(path) if path.is_file() else path)))
            except (OSError, zipfile.BadZipFile) as error:
                raise DataError(f"Cannot read WordNet from {path}: {error}") from error
            except (ValueError, LookupError) as error:
                raise DataError(f"The wordnet in {path} is damaged: {error!r}.") from error
            found.save(folder)

        key = {"wordnet": digest_files(files), "code": code_digest(Database)}
        return cache.entry(name, key, build, f"the {name} of {path.name}, as arrays")


@dataclass(frozen=True)
class Wndb(WordNet):
    """Any wordnet in Princeton's database format: a folder, or a zip file of one."""

    path: Path

    def __post_init__(self) -> None:
        self._location()

    def _location(self) -> Path:
        path = user_path(self.path)
        if zipfile.is_zipfile(path):
            return path
        if not path.is_dir():
            raise DataError(f"inventory.path={path} is not a folder or a zip file.")
        return Path(str(_database_in(path)))


def bundled_wordnet() -> Inventory:
    """Load WordNet 3.0 from the table that comes with the package, which needs no download."""
    return Inventory.load(BUNDLED_FOLDER / "inventory", compressed=True)


def _database_in(root: Traversable) -> Traversable:
    """The folder that has `data.noun`: the top one, or one below it such as `dict`."""
    for folder in (root, *sorted(root.iterdir(), key=str)):
        if (folder / "data.noun").is_file():
            return folder
    raise DataError(f"{root} is not a wordnet in database format: it has no data.noun.")
