"""Any system's key file, scored as the official scorer does."""

from dataclasses import dataclass
from pathlib import Path

from lmms_pl.corpora.corpus import read_keys
from lmms_pl.evaluate.metrics import SenseF1
from lmms_pl.evaluate.reporting.result import Result, Table
from lmms_pl.evaluate.task import Task
from lmms_pl.storage.errors import DataError
from lmms_pl.storage.folders import user_path
from lmms_pl.storage.text import Encoding


@dataclass(frozen=True)
class Score(Task):
    gold: Path
    predictions: Path
    encoding: str = "utf-8"

    def run(self) -> Result:
        encoding = Encoding(self.encoding, "task.encoding")
        gold, answers = (read_keys(user_path(p), encoding) for p in (self.gold, self.predictions))
        answered = len(gold.keys() & answers.keys())
        if not answered:
            raise DataError(
                f"{self.predictions} and {self.gold} have no id in common: "
                f"one starts with {next(iter(answers))}, the other with {next(iter(gold))}."
            )

        metric = SenseF1()
        metric.update([answers.get(instance, ()) for instance in gold], list(gold.values()))
        scores = {
            "precision": metric.precision(),
            "recall": metric.recall(),
            "f1": metric.compute(),
        }
        result = Result({f"score/{name}": 100 * float(value) for name, value in scores.items()})
        result.tables["score"] = Table(
            f"{user_path(self.predictions).name} against {user_path(self.gold).name}",
            ["instances", "answered", "precision", "recall", "F1"],
            [[len(gold), answered, *result.metrics.values()]],
        )
        if ignored := len(answers) - answered:
            result.notes.append(f"Answers ignored because the gold lacks their ids: {ignored:,}.")
        return result
