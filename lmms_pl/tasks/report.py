"""One HTML page for any folder of runs."""

from dataclasses import dataclass
from pathlib import Path

from lmms_pl.errors import DataError
from lmms_pl.reporting.overview import overview
from lmms_pl.reporting.report import page
from lmms_pl.reporting.result import Result
from lmms_pl.reporting.runs import runs_in
from lmms_pl.storage.files import write_text
from lmms_pl.storage.folders import user_path
from lmms_pl.storage.outputs import check_output, check_spares
from lmms_pl.tasks.task import Task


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
