"""What the entry point needs of a task."""

from abc import ABC, abstractmethod
from dataclasses import dataclass
from typing import TYPE_CHECKING, ClassVar

from lmms_pl.reporting.result import Cell, Result, Table

if TYPE_CHECKING:
    from lmms_pl.building.builder import Builder
    from lmms_pl.senses.table import SenseTable


class Task(ABC):
    @abstractmethod
    def run(self) -> Result: ...


@dataclass(frozen=True)
class ModelTask(Task):
    """A task that uses a Transformer, and reports how much it had to encode."""

    builder: "Builder"

    purpose: ClassVar[str | None] = None  # of its sense table, if it has one: `wsd` or `usm`

    @abstractmethod
    def evaluate(self) -> Result: ...

    def title(self, task: str, table: "SenseTable") -> str:
        """A heading that tells apart the runs of a sweep."""
        builder = self.builder
        options = [f"{option} {value}" for option, value in self._options().items()]
        options += [f"level {table.level}"] * (
            table.level != "sensekey" and builder.level == "auto"
        )
        options += [f"from {builder.table_folder}"] * (builder.stored is not None)
        return f"{task} with {builder.model.short_name}: {', '.join(options)}"

    def run(self) -> Result:
        passes = self.builder.passes
        subwords, seconds = passes.subwords, passes.seconds
        result = self.evaluate()
        subwords, seconds = passes.subwords - subwords, passes.seconds - seconds
        result.metrics |= {"encode/tokens": subwords, "encode/seconds": seconds}
        if self.purpose:
            result.options, result.layers = self._options(), self._layers(self.purpose)
        if (stored := self.builder.stored) and (absent := stored.table.absent):
            result.notes.append(
                f"The table has no vector for {absent:,} of its {len(stored.table.ids):,} rows. "
                "Those rank last, and a word that has only such senses gets its first."
            )
        self._report_lacking_keys(result)
        result.notes.append(
            f"Encoded {subwords:,} subwords in {seconds:,.0f} s."
            if subwords
            else "Encoded nothing: all came from the cache."
        )
        return result

    def _options(self) -> dict[str, str]:
        level = {} if self.builder.level == "auto" else {"level": self.builder.level}
        return self.builder.made_with(self.purpose or "wsd") | level

    def _layers(self, purpose: str) -> dict[str, list[float]]:
        """The profile's weights, and the scores of any probe that they rest on."""
        builder = self.builder
        if builder.stored:
            return {"weight": builder.stored.table.weights.tolist()}
        profile = builder.profile.settle(purpose, builder.method.profile)
        layers = {"weight": builder.weights(purpose).tolist()}
        if profile.probed:
            kind = purpose if profile.name == "best-layer" else profile.name.removeprefix("sp-")
            layers[f"{kind}_f1"] = [100 * score for score in builder.prober.curve(kind).scores]
        return layers

    def _report_lacking_keys(self, result: Result) -> None:
        rows: list[list[Cell]] = []
        for name, counts in self.builder.scanner.lacking.items():
            result.notes.append(
                f"{self.builder.inventory.name} lacks {len(counts):,} of the keys in {name}, so "
                f"{sum(counts.values()):,} annotations are left out. The run folder lists them, "
                "in lacking_keys.csv."
            )
            rows += [[name, key, count] for key, count in counts.items()]
        if rows:
            columns = ["corpus", "key", "annotations"]
            result.tables["lacking_keys"] = Table("Keys left out", columns, rows, long=True)
