"""A run's record, and the folder that holds its results."""

import csv
import logging
import re
from dataclasses import asdict, dataclass, field, replace
from itertools import count
from pathlib import Path
from typing import Self

from lmms_pl.evaluate.reporting.result import Result, Table
from lmms_pl.storage.errors import ConfigError, DataError
from lmms_pl.storage.files import read_json, staged, write_json, write_text
from lmms_pl.storage.records import inert

log = logging.getLogger(__name__)

_FILE = "run.json"

# Overrides that a run's name already shows, or that do not affect its results.
_UNNAMED = re.compile(r"\+*((task|model|model\.name|experiment|output)=|logger|trainer\.[adnb])")
_MAIN_SCORE = re.compile(
    r"(wsd|usm)/\w+/(f1|p_at_5)|wic/\w+/accuracy|gwcs/subtask1|scws/all/spearman|sid/all/pearson"
    r"|knn/k_[17]/f1|probe/\w+/best_layer/f1|clusters/sp_wsd/silhouette|score/f1"
)


@dataclass(frozen=True)
class Run:
    folder: Path
    task: str
    model: str | None
    overrides: list[str]
    sweep: str | None = None
    error: str | None = "It has not finished: it is still running, or was stopped."
    seconds: float | None = None
    options: dict[str, str] = field(default_factory=dict)
    layers: dict[str, list[float]] = field(default_factory=dict)
    metrics: dict[str, float] = field(default_factory=dict)
    outcomes: dict[str, list[str]] = field(default_factory=dict)
    files: list[str] | None = None  # the files in `folder` that this run or an earlier one wrote

    @property
    def short_model(self) -> str:
        return Path(self.model or "").name

    @property
    def settings(self) -> str:
        return " ".join(override for override in self.overrides if not _UNNAMED.match(override))

    @property
    def name(self) -> str:
        return " ".join(filter(None, [self.task, self.short_model, self.settings]))

    @property
    def main_scores(self) -> dict[str, float]:
        """The run's headline scores. ALL stands for the five test sets that it is made of."""
        scores = {key: score for key, score in self.metrics.items() if _MAIN_SCORE.fullmatch(key)}
        return {key: score for key, score in scores.items() if "/ALL/" in key} or scores

    @property
    def speed(self) -> float | None:
        """The subwords that the run encoded in a second, or None if it encoded nothing."""
        subwords = self.metrics.get("encode/tokens")
        return subwords / self.metrics["encode/seconds"] if subwords else None

    def with_result(self, result: Result, seconds: float) -> Self:
        found = replace(self, options=result.options, layers=result.layers, metrics=result.metrics)
        return replace(found, outcomes=result.outcomes, error=None, seconds=seconds)

    def save(self) -> None:
        fields = asdict(self)
        del fields["folder"], fields["metrics"]
        write_json(self.folder / _FILE, fields)

    @classmethod
    def open(cls, folder: Path) -> Self:
        try:
            run = cls(folder, **read_json(folder / _FILE))
            return run if run.error else replace(run, metrics=read_json(folder / "metrics.json"))
        except (OSError, ValueError, TypeError) as error:
            raise DataError(f"The run in {folder} cannot be read: {error}") from error


def runs_in(folder: Path, since: float = 0) -> list[Run]:
    """The runs at any depth, with job 2 before job 10. An unreadable one counts as a failure."""

    def order(file: Path) -> list[str]:
        return [part.zfill(12) if part.isdigit() else part for part in file.parts]

    runs = []
    for file in sorted(folder.rglob(_FILE), key=order):
        try:
            runs += [Run.open(file.parent)] if file.stat().st_mtime >= since else []
        except DataError as error:
            runs.append(Run(file.parent, "unknown", None, [], error=str(error)))
    return runs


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
    """Write a result into its run's folder, and return the run with its list of files.

    `metrics.json` comes last, so a folder that has it has everything.

    Args:
        private: the results may quote the user's text, so only the user may read the files.
    """
    written = set(run.files or ())

    def place(name: str) -> Path:
        """Return a path for a file, numbered if a file that no run wrote already has the name."""
        path = Path(name)
        names = (path.with_stem(f"{path.stem}-{n}").as_posix() if n else name for n in count())
        free = next(
            candidate
            for candidate in names
            if run.files is None or candidate in written or not (run.folder / candidate).exists()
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
