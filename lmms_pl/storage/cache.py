"""Expensive results, each stored under a digest of all that determines it."""

import hashlib
import json
import logging
import os
import shutil
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, field
from pathlib import Path

from filelock import FileLock, Timeout

from lmms_pl.storage.checksums import damage, write_checksums
from lmms_pl.storage.files import make_private, sync, write_json, write_text
from lmms_pl.storage.folders import cache_folder
from lmms_pl.storage.scratch import PARTIAL

log = logging.getLogger(__name__)

# Raise this whenever the same key would give an entry other files or other contents.
CACHE_FORMAT = 2

KEY_FILE = "recipe.json"  # the digest of its contents is the entry's name, in every format
ABOUT_FILE = "about.txt"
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
    """A folder of entries. An entry is a folder that appears whole.

    Entries may hold a user's text, so each user has their own, which nobody else can read.
    """

    root: Path = field(default_factory=cache_folder)

    @property
    def folder(self) -> Path:
        """Where this user's entries of this format lie."""
        return self.root / f"v{CACHE_FORMAT}-{os.getuid() if os.name == 'posix' else 'user'}"

    def entry(
        self,
        kind: str,
        key: Mapping[str, object],
        build: Callable[[Path], None],
        about: str,
        resumable: bool = False,
    ) -> Path:
        """The entry for a key. If it is missing or damaged, `build` fills a folder with it.

        Args:
            key: all that determines the entry's contents.
            about: what it holds, for `task=cache` to show.
            resumable: give `build` the folder as an interrupted `build` left it.
        """
        path = self.path(kind, key)
        if _is_sound(path):
            return path
        draft = path.with_suffix(UNFINISHED)
        self.folder.mkdir(mode=0o700, parents=True, exist_ok=True)
        path.parent.mkdir(parents=True, exist_ok=True)
        with _wait_for(lock_of(path)):
            if path.exists():
                return path
            for stale in list(draft.rglob(f"*{PARTIAL}")) if resumable else [draft]:
                shutil.rmtree(stale, ignore_errors=True)
            draft.mkdir(mode=0o700, exist_ok=True)
            try:
                write_json(draft / KEY_FILE, key)
                write_text(draft / ABOUT_FILE, about)
                build(draft)
                sync(draft)
                write_checksums(draft)
                make_private(draft)
                draft.rename(path)
            finally:
                if not resumable:
                    shutil.rmtree(draft, ignore_errors=True)
        return path

    def path(self, kind: str, key: Mapping[str, object]) -> Path:
        """Where the entry for a key lies once it is finished."""
        return self.folder / kind / digest(key)

    def entries(self, kind: str) -> list[Path]:
        """The finished entries of one kind."""
        paths = sorted((self.folder / kind).glob("?" * _DIGITS))
        return [path for path in paths if _is_sound(path)]


def lock_of(entry: Path) -> FileLock:
    """The lock on an entry. The system releases it when the process that holds it ends."""
    return FileLock(entry.with_suffix(".lock"))


def _is_sound(entry: Path) -> bool:
    """Whether the entry exists and is undamaged. A damaged one is removed."""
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
