"""Download data sets and a model ahead of their first use, for a machine that will be offline."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING

from lmms_pl.errors import DownloadError, check_choice
from lmms_pl.reporting.result import Cell, Result, Table
from lmms_pl.storage.downloads import fetch
from lmms_pl.storage.sources import SOURCES
from lmms_pl.tasks.task import Task

if TYPE_CHECKING:
    from lmms_pl.encoding.model import Model


@dataclass(frozen=True)
class Fetch(Task):
    """Fetches the named `sources`, or all, and the `model`. A failure does not stop the others."""

    sources: Sequence[str] | None = None
    model: "Model | None" = None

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
            try:
                notes.append(f"{self.model.name}: {self.model.folder}")
            except DownloadError as error:
                failures.append(str(error))
        if failures:
            raise DownloadError("\n".join(failures))
        table = Table("On this machine", ["source", "data set", "terms"], rows)
        return Result(tables={"sources": table} if rows else {}, notes=notes)
