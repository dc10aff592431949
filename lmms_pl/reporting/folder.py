"""Results as files in the run folder."""

import csv
import logging
from dataclasses import replace
from itertools import count
from pathlib import Path

from lmms_pl.errors import ConfigError, DataError
from lmms_pl.reporting.result import Result, Table
from lmms_pl.reporting.runs import Run
from lmms_pl.storage.files import staged, write_json, write_text
from lmms_pl.storage.records import inert

log = logging.getLogger(__name__)


def claim(run: Run) -> Run:
    """Start a run in its folder, which may be an earlier run's, or hold the user's own files."""
    files: list[str] | None = []
    if any((run.folder / name).exists() for name in ("run.json", "metrics.json")):
        try:
            files = Run.open(run.folder).files
        except DataError as error:
            raise ConfigError(
                f"{run.folder} has a run.json or metrics.json that is not from a run of this "
                "program. Set hydra.run.dir to another folder."
            ) from error
    run = replace(run, files=files)
    run.save()
    return run


def save(result: Result, run: Run, private: bool) -> Run:
    """`metrics.json` comes last, so a folder that has it has everything.

    Args:
        private: the results may quote the user's text, so only they may read the files.
    """
    written = set(run.files or ())

    def place(name: str) -> Path:
        """Beside a file of that name that no run has written, and never in its place."""
        path = Path(name)
        names = (path.with_stem(f"{path.stem}-{n}").as_posix() if n else name for n in count())
        free = next(
            own
            for own in names
            if run.files is None or own in written or not (run.folder / own).exists()
        )
        if free != name:
            log.warning("%s is not from an earlier run, so ours is %s.", run.folder / name, free)
        written.add(free)
        return run.folder / free

    for name, text in result.files.items():
        write_text(place(name), text, private)
    for name, table in result.tables.items():
        if table.long:
            _write_csv(table, place(f"{name}.csv"), private)
    for name, figure in result.figures.items():
        with staged(place(f"{name}.png"), private) as draft:
            figure.savefig(draft, dpi=150)
    write_json(run.folder / "metrics.json", result.metrics)
    return replace(run, files=sorted(written))


def _write_csv(table: Table, path: Path, private: bool) -> None:
    """Write a table as CSV, with the byte-order mark by which Excel knows UTF-8."""
    with staged(path, private) as draft, draft.open("w", encoding="utf-8-sig", newline="") as file:
        csv.writer(file).writerows([table.columns, *(map(inert, row) for row in table.rows)])
