"""The tasks that need no model: the cache, downloads, the report and the W&B workspace."""

import json
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from lmms_pl.evaluate.reporting.loggers import wandb_mode
from lmms_pl.evaluate.reporting.published import overview
from lmms_pl.evaluate.reporting.report import page
from lmms_pl.evaluate.reporting.result import Cell, Result, Table
from lmms_pl.evaluate.reporting.runs import runs_in
from lmms_pl.evaluate.task import Task
from lmms_pl.storage.cache import Cache, CacheEntry, entries_of
from lmms_pl.storage.downloads import fetch
from lmms_pl.storage.errors import DataError, DownloadError, LmmsError, check_choice
from lmms_pl.storage.files import check_output, check_spares, write_text
from lmms_pl.storage.folders import user_path
from lmms_pl.storage.sources import SOURCES


@dataclass(frozen=True)
class CacheTask(Task):
    """Lists the cache, and removes entries.

    `remove` has ids, models or kinds from the list; or `unfinished`, `outdated` or `all`.
    """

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


@dataclass(frozen=True)
class Fetch(Task):
    """Fetches the named `sources`, or all, and the `model`. A failure does not stop the others."""

    sources: Sequence[str] | None = None
    model: Mapping[str, Any] | None = None

    def run(self) -> Result:
        listed = list(SOURCES) if self.sources is None else self.sources
        names = listed if isinstance(listed, list | tuple) else [str(listed)]
        for name in names:
            check_choice("task.sources", name, SOURCES)

        rows: list[list[Cell]] = []
        notes, failures = [], []
        for name in names:
            source = SOURCES[name]
            try:
                notes.append(f"{name}: {fetch(source)}")
                rows.append([name, f"{source.title} ({source.makers})", source.terms])
            except DownloadError as error:
                failures.append(str(error))
        if self.model:
            from lmms_pl.encoders.pretrained import Model  # slow to import

            try:
                notes.append(f"{(model := Model(**self.model)).name}: {model.folder}")
            except DownloadError as error:
                failures.append(str(error))
        if failures:
            raise DownloadError("\n".join(failures))
        table = Table("On this machine", ["source", "data set", "terms"], rows)
        return Result(tables={"sources": table} if rows else {}, notes=notes)


@dataclass(frozen=True)
class Report(Task):
    input: Path | None = None
    output: Path | None = None

    def run(self) -> Result:
        folder = user_path("outputs" if self.input is None else self.input)
        runs = [run for run in runs_in(folder) if run.task != "report"]
        if not runs:
            raise DataError(f"input={folder} is not a folder of runs: it has no run.json.")
        output = folder / "report.html" if self.output is None else user_path(self.output)
        check_output(output)
        check_spares(output, (file for run in runs for file in run.folder.glob("*.json")))
        write_text(output, page(folder.resolve().name, runs))
        result = overview(runs)
        result.notes.append(f"The report is {output}")
        return result


@dataclass(frozen=True)
class Workspace(Task):
    """Saves the dashboard as a new view of the W&B project, and changes none of the user's."""

    project: str = "lmms_pl"
    entity: str | None = None
    name: str = "Senses by model and layer"
    offline: bool = False

    def run(self) -> Result:
        import wandb  # slow to import

        from lmms_pl.evaluate.reporting.workspace import workspace

        try:
            online = wandb_mode(self.offline) == "online"
            entity = self.entity or (wandb.Api().default_entity if online else None)
            view = workspace(str(entity or ""), str(self.project), str(self.name))
            note = f"The dashboard is at {view.save().url}" if online else _OFFLINE
        except wandb.Error as error:
            raise LmmsError(f"W&B did not take the dashboard: {error}") from error
        rows: list[list[Cell]] = [[section.name, len(section.panels)] for section in view.sections]
        return Result(
            tables={"panels": Table(view.name, ["section", "panels"], rows)},
            files={"workspace.json": json.dumps(view._spec, indent=1)},
            notes=[note],
        )


_OFFLINE = "W&B is offline, so the dashboard is not saved there. Run wandb login, and this again."
