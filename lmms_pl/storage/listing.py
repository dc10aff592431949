"""What the cache holds, for people who want its space back."""

import re
import shutil
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from filelock import Timeout

from lmms_pl.storage.cache import UNFINISHED, Cache, lock_of
from lmms_pl.storage.files import read_json

_NAME = re.compile(rf"[0-9a-f]{{20}}({re.escape(UNFINISHED)})?")
_BY_MODEL = ("glosses", "pooled-sums")  # these have a folder of entries for each model


class Entry(NamedTuple):
    path: Path
    kind: str
    model: str
    text: str
    size: int

    @property
    def id(self) -> str:
        return self.path.name[:8]

    def remove(self) -> bool:
        """Unless a run is making it."""
        with suppress(Timeout), lock_of(self.path).acquire(blocking=False):
            shutil.rmtree(self.path)
            return True
        return False


def entries_of(cache: Cache) -> Iterator[Entry]:
    """Of any release, finished or not. Nothing else in the cache's folder is ours to remove."""
    for path in sorted([*cache.root.glob("v*/*/*"), *cache.root.glob("v*/*/*/*")]):
        kind, *inside = path.relative_to(cache.root).parts[1:]
        if not _NAME.fullmatch(path.name) or len(inside) != 1 + (kind in _BY_MODEL):
            continue
        recipe = {}
        with suppress(OSError, ValueError):
            recipe = read_json(path / "recipe.json")
        text = "unfinished" if path.suffix else recipe.get("corpus", "")
        size = sum(file.stat().st_size for file in path.rglob("*") if file.is_file())
        yield Entry(path, kind, recipe.get("model", ""), text, size)
