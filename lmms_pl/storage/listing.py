"""What the cache holds, for people who want its space back."""

import os
import shutil
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from filelock import Timeout

from lmms_pl.storage.cache import ABOUT_FILE, KEY_FILE, UNFINISHED, Cache, digest, lock_of
from lmms_pl.storage.files import read_json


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
        """Delete it, and tell whether that was done: it is spared while a run is making it."""
        with suppress(Timeout), lock_of(self.path).acquire(blocking=False):
            shutil.rmtree(self.path)
            return True
        return False


def entries_of(cache: Cache) -> Iterator[CacheEntry]:
    """The entries of any format, finished or not.

    A folder counts only if its name is the digest of the key in it, which nobody else's can be.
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
