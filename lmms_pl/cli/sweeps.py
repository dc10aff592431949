"""The end of a sweep."""

from pathlib import Path

from lmms_pl.reporting import console
from lmms_pl.reporting.overview import overview
from lmms_pl.reporting.report import page
from lmms_pl.reporting.runs import runs_in
from lmms_pl.storage.files import write_text


def summarise(folder: Path) -> int:
    """Show its results and failures, and write its report. Returns the number of failures."""
    # Hydra writes this file as a sweep starts, and the folder may have been an earlier sweep's.
    started = folder / "multirun.yaml"
    runs = runs_in(folder, since=started.stat().st_mtime) if started.exists() else []
    if runs:
        write_text(folder / "report.html", page(folder.name, runs))
        result = overview(runs)
        result.notes.append(f"The report is {folder / 'report.html'}")
        console.show(result)
    return sum(run.error is not None for run in runs)
