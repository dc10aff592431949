"""Several runs, as tables for the console."""

from collections.abc import Sequence

from lmms_pl.reporting.published import published
from lmms_pl.reporting.result import Cell, Result, Table
from lmms_pl.reporting.runs import Run


def overview(runs: Sequence[Run]) -> Result:
    rows: list[list[Cell]] = []
    for run in runs:
        scores: dict[str, float | None] = {"failed" if run.error else "done": None}
        for place, (key, score) in enumerate((run.main_scores or scores).items()):
            paper = published(run, key)
            job: list[Cell] = [" ", " "] if place else [run.folder.name, run.name]
            rows.append([*job, key, score, paper.score if paper else None])
    failed = [run for run in runs if run.error]
    title = f"Results: {len(runs) - len(failed)}. Failures: {len(failed)}."
    return Result(
        tables={"runs": Table(title, ["job", "run", "measure", "score", "paper"], rows)},
        notes=[f"Job {run.folder.name} ({run.name}) failed. {run.error}" for run in failed],
    )
