"""A key-value store for many small values, in one cache entry that grows with use."""

import logging
import sqlite3
from collections.abc import Iterator, Mapping, Sequence
from contextlib import closing, contextmanager

from lmms_pl.storage.cache import Cache

log = logging.getLogger(__name__)


class KeyValueCache:
    """Stores bytes by key: in the cache, or in memory if that fails, as on a read-only disk.

    The arguments are those of `Cache.entry`.
    """

    def __init__(self, kind: str, key: Mapping[str, object], about: str) -> None:
        self._entry = kind, key, about
        self._in_memory: dict[str, bytes] = {}

    def get(self, keys: Sequence[str]) -> dict[str, bytes]:
        """Return the stored values by key. Keys that have no value are left out."""
        found = {key: self._in_memory[key] for key in keys if key in self._in_memory}
        try:
            with self._database() as database:
                for key in keys:
                    found.update(database.execute("SELECT * FROM items WHERE key = ?", [key]))
        except (OSError, sqlite3.Error) as error:
            log.debug("Could not read the cache: %s", error)
        return found

    def put(self, values: Mapping[str, bytes]) -> None:
        try:
            with self._database() as database:
                database.executemany("INSERT OR REPLACE INTO items VALUES (?, ?)", values.items())
        except (OSError, sqlite3.Error) as error:
            log.debug("Could not write to the cache: %s", error)
            self._in_memory.update(values)

    @contextmanager
    def _database(self) -> Iterator[sqlite3.Connection]:
        """Open a new connection for each use, so that no thread or forked process shares one."""
        kind, key, about = self._entry
        file = Cache().entry(kind, key, lambda _: None, about) / "values.sqlite"
        file.touch(mode=0o600)
        try:
            with closing(sqlite3.connect(file, timeout=60)) as database, database:
                database.execute("CREATE TABLE IF NOT EXISTS items (key TEXT PRIMARY KEY, value)")
                yield database
        except sqlite3.DatabaseError as error:
            if error.sqlite_errorcode in (sqlite3.SQLITE_CORRUPT, sqlite3.SQLITE_NOTADB):
                file.unlink()
            raise
