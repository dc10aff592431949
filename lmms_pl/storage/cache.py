"""Expensive results, each stored under a digest of all that determines it."""

import hashlib
import json
import logging
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, field
from pathlib import Path

from filelock import FileLock, Timeout

from lmms_pl.storage.files import staged, write_json
from lmms_pl.storage.folders import cache_folder

log = logging.getLogger(__name__)

# Raise this whenever the same recipe would give an entry other files or other contents.
CACHE_FORMAT = 1


def digest(value: object) -> str:
    """A short name for any value that JSON can hold."""
    return hashlib.sha256(json.dumps(value, sort_keys=True).encode()).hexdigest()[:20]


def digest_files(paths: Iterable[Path]) -> str:
    """A short name for the files' contents, wherever they lie."""
    digests = []
    for path in paths:
        with path.open("rb") as file:
            digests.append(hashlib.file_digest(file, "sha256").hexdigest())
    return digest(digests)


@dataclass(frozen=True)
class Cache:
    """A folder of entries. An entry is a folder that appears whole and never changes."""

    root: Path = field(default_factory=cache_folder)

    def entry(self, kind: str, recipe: Mapping[str, object], build: Callable[[Path], None]) -> Path:
        """The entry for a recipe. If it is missing, `build` fills an empty folder with it."""
        path = self._shelf(kind) / digest(recipe)
        if path.exists():
            return path
        path.parent.mkdir(parents=True, exist_ok=True)
        with _wait_for(FileLock(path.with_suffix(".lock"))):
            if not path.exists():
                with staged(path) as draft:
                    draft.mkdir()
                    build(draft)
                    write_json(draft / "recipe.json", recipe)
        return path

    def has(self, kind: str, recipe: Mapping[str, object]) -> bool:
        return (self._shelf(kind) / digest(recipe)).exists()

    def entries(self, kind: str) -> list[Path]:
        """The finished entries of one kind."""
        return sorted(recipe.parent for recipe in self._shelf(kind).glob("*/recipe.json"))

    def _shelf(self, kind: str) -> Path:
        return self.root / f"v{CACHE_FORMAT}" / kind


def _wait_for(lock: FileLock) -> FileLock:
    """Explain the pause if another run holds the lock."""
    try:
        with lock.acquire(blocking=False):
            pass
    except Timeout:
        log.info("Waiting for another run that is making %s", Path(lock.lock_file).with_suffix(""))
    return lock
