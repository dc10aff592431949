"""List the cache's entries, and remove some."""

from collections.abc import Sequence
from dataclasses import dataclass

from lmms_pl.errors import check_choice
from lmms_pl.reporting.result import Cell, Result, Table
from lmms_pl.storage.cache import Cache
from lmms_pl.storage.listing import CacheEntry, entries_of
from lmms_pl.tasks.task import Task


@dataclass(frozen=True)
class CacheTask(Task):
    """`remove` has ids, models or kinds from the list; or `unfinished`, `outdated` or `all`."""

    remove: Sequence[str] | str | None = None

    def run(self) -> Result:
        cache = Cache()
        entries = sorted(entries_of(cache), key=lambda entry: (entry.model, -entry.size))
        listed = self.remove if isinstance(self.remove, list | tuple) else [self.remove]
        chosen = {str(name) for name in listed if name is not None}
        for name in chosen:
            check_choice(
                "task.remove",
                name,
                sorted({"all", "unfinished", "outdated"}.union(*map(_names, entries))),
            )

        result = Result()
        if wanted := [entry for entry in entries if chosen & _names(entry)]:
            removed = [entry for entry in wanted if entry.remove()]
            entries = [entry for entry in entries if entry not in removed]
            result.notes.append(f"Removed {len(removed):,} of the entries: {_size(removed)}.")
            if busy := len(wanted) - len(removed):
                result.notes.append(f"Left {busy:,} that another run is making.")
        rows: list[list[Cell]] = [
            [e.id, e.kind, e.model, e.about + f" ({e.state})" * bool(e.state), e.size / 1e6]
            for e in entries
        ]
        result.tables["cache"] = Table(
            str(cache.root), ["id", "kind", "model", "holds", "MB"], rows
        )
        result.metrics = {"cache/entries": len(rows), "cache/bytes": sum(e.size for e in entries)}
        result.notes.append(f"The cache holds {_size(entries)}.")
        return result


def _names(entry: CacheEntry) -> set[str]:
    return {"all", entry.id, entry.kind, entry.model, entry.state} - {""}


def _size(entries: Sequence[CacheEntry]) -> str:
    return f"{sum(entry.size for entry in entries) / 1e6:,.1f} MB"
