"""What a run was and how it ended, as its folder's `run.json` has it."""

import re
from dataclasses import asdict, dataclass, field, replace
from pathlib import Path
from typing import Self

from lmms_pl.errors import DataError
from lmms_pl.reporting.result import Result
from lmms_pl.storage.files import read_json, write_json

_FILE = "run.json"

# Overrides that its name already shows, or that do not bear on its results.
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
    files: list[str] | None = None  # those in its folder that this run or an earlier one wrote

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
