"""Expensive results, each stored under a digest of all that determines it."""

import hashlib
import json
import logging
import os
import shutil
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path
from typing import NamedTuple

from filelock import FileLock, Timeout

from lmms_pl.storage.checksums import damage, write_checksums
from lmms_pl.storage.files import make_private, read_json, sync, write_json, write_text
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
    """Return a short hash of any value that JSON can hold."""
    return hashlib.sha256(json.dumps(value, sort_keys=True).encode()).hexdigest()[:_DIGITS]


def digest_files(paths: Iterable[Path]) -> str:
    """Return a short hash of the files' contents, which does not depend on their paths."""
    digests = []
    for path in paths:
        with path.open("rb") as file:
            digests.append(hashlib.file_digest(file, "sha256").hexdigest())
    return digest(digests)


@dataclass(frozen=True)
class Cache:
    """A folder of cached results. Each entry is a folder, which is created atomically.

    Entries may hold a user's text, so each user has their own, which nobody else can read.
    """

    root: Path = field(default_factory=cache_folder)

    @property
    def folder(self) -> Path:
        """The folder of this user's entries in the current cache format."""
        return self.root / f"v{CACHE_FORMAT}-{os.getuid() if os.name == 'posix' else 'user'}"

    def entry(
        self,
        kind: str,
        key: Mapping[str, object],
        build: Callable[[Path], None],
        about: str,
        resumable: bool = False,
    ) -> Path:
        """Return the folder of a key's entry. If it is missing or damaged, `build` fills it first.

        Args:
            key: all that determines the entry's contents.
            about: what the entry holds, for `task=cache` to show.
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
        """Return the path that a key's entry has once it is finished."""
        return self.folder / kind / digest(key)

    def entries(self, kind: str) -> list[Path]:
        """The finished entries of one kind."""
        paths = sorted((self.folder / kind).glob("?" * _DIGITS))
        return [path for path in paths if _is_sound(path)]


def lock_of(entry: Path) -> FileLock:
    """Return an entry's lock. The system releases it when the process that holds it ends."""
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
    """Return the lock, after logging the reason for the wait if another run holds it."""
    try:
        with lock.acquire(blocking=False):
            pass
    except Timeout:
        log.info("Waiting for another run that is making %s", Path(lock.lock_file).with_suffix(""))
    return lock


class CacheEntry(NamedTuple):
    path: Path
    kind: str
    model: str
    about: str
    state: str  # `unfinished`, `outdated` if it is of another format, or empty
    size: int

    @property
    def id(self) -> str:
        return self.path.name[:8]

    def remove(self) -> bool:
        """Delete the entry, unless a run is making it. Return whether it was deleted."""
        with suppress(Timeout), lock_of(self.path).acquire(blocking=False):
            shutil.rmtree(self.path)
            return True
        return False


def entries_of(cache: Cache) -> Iterator[CacheEntry]:
    """Yield the cache's entries, of any format, finished or not.

    A folder counts only if its name is the digest of the key in it, which rules out the folders
    of other programs.
    """
    patterns = (f"v[0-9]*/{shelves}/*/{KEY_FILE}" for shelves in ("*", "*/*"))
    for file in sorted(file for pattern in patterns for file in cache.root.glob(pattern)):
        path = file.parent
        try:
            key = read_json(file)
        except (OSError, ValueError):
            continue
        if digest(key) != path.name.removesuffix(UNFINISHED) or path.is_symlink():
            continue
        if not os.access(path, os.W_OK):  # another user's
            continue
        version, kind, *_ = path.relative_to(cache.root).parts
        current = version.partition("-")[0] == cache.folder.name.partition("-")[0]
        about = key.get("corpus", "")
        with suppress(OSError):
            about = (path / ABOUT_FILE).read_text(encoding="utf-8")
        size = sum(file.stat().st_size for file in path.rglob("*") if file.is_file())
        state = path.suffix.lstrip(".") if current else "outdated"
        yield CacheEntry(path, kind, key.get("model", ""), about, state, size)
