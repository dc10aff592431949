"""Expensive results, each stored under a digest of all that determines it."""

import hashlib
import json
import logging
import shutil
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, field
from pathlib import Path

from filelock import FileLock, Timeout

from lmms_pl.storage.files import sync, write_json
from lmms_pl.storage.folders import cache_folder
from lmms_pl.storage.seals import damage, seal

log = logging.getLogger(__name__)

# Raise this whenever the same recipe would give an entry other files or other contents.
CACHE_FORMAT = 1

UNFINISHED = ".unfinished"
_DIGITS = 20


def digest(value: object) -> str:
    """A short name for any value that JSON can hold."""
    return hashlib.sha256(json.dumps(value, sort_keys=True).encode()).hexdigest()[:_DIGITS]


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

    def entry(
        self,
        kind: str,
        recipe: Mapping[str, object],
        build: Callable[[Path], None],
        resumable: bool = False,
    ) -> Path:
        """The entry for a recipe. If it is missing or damaged, `build` fills a folder with it.

        Args:
            resumable: the folder is as an interrupted `build` left it, and not empty.
        """
        path = self._shelf(kind) / digest(recipe)
        if _is_sound(path):
            return path
        draft = path.with_suffix(UNFINISHED)
        path.parent.mkdir(parents=True, exist_ok=True)
        with _wait_for(lock_of(path)):
            if path.exists():
                return path
            if not resumable:
                shutil.rmtree(draft, ignore_errors=True)
            draft.mkdir(exist_ok=True)
            try:
                build(draft)
                write_json(draft / "recipe.json", recipe)
                sync(draft)
                seal(draft)
                draft.rename(path)
            finally:
                if not resumable:
                    shutil.rmtree(draft, ignore_errors=True)
        return path

    def has(self, kind: str, recipe: Mapping[str, object]) -> bool:
        return (self._shelf(kind) / digest(recipe)).exists()

    def entries(self, kind: str) -> list[Path]:
        """The finished entries of one kind."""
        return [path for path in sorted(self._shelf(kind).glob("?" * _DIGITS)) if _is_sound(path)]

    def _shelf(self, kind: str) -> Path:
        return self.root / f"v{CACHE_FORMAT}" / kind


def lock_of(entry: Path) -> FileLock:
    """The system's own kind, which ends with the process that holds it."""
    return FileLock(entry.with_suffix(".lock"))


def _is_sound(entry: Path) -> bool:
    """A damaged entry is removed."""
    if entry.exists() and damage(entry):
        with _wait_for(lock_of(entry)):
            if entry.exists() and (found := damage(entry)):  # another run may have mended it
                log.warning("The cache's %s is damaged, and will be made again: %s.", entry, found)
                shutil.rmtree(entry)
    return entry.exists()


def _wait_for(lock: FileLock) -> FileLock:
    """Explain the pause if another run holds the lock."""
    try:
        with lock.acquire(blocking=False):
            pass
    except Timeout:
        log.info("Waiting for another run that is making %s", Path(lock.lock_file).with_suffix(""))
    return lock
