"""What the command line needs of a task."""

from abc import ABC, abstractmethod
from collections.abc import Callable
from dataclasses import dataclass
from typing import TYPE_CHECKING

from lmms_pl.reporting.result import Cell, Result, Table
from lmms_pl.tables.addresses import shown

if TYPE_CHECKING:  # it brings Lightning, which most housekeeping tasks never need
    from lmms_pl.building.pipeline import Pipeline, Provenance
    from lmms_pl.encoding.encoder import TransformerEncoder
    from lmms_pl.tables.opened import OpenedTable


class Task(ABC):
    @abstractmethod
    def run(self) -> Result: ...


@dataclass(frozen=True)
class ModelTask(Task):
    """A task that uses a Transformer, and reports how much it had to encode."""

    pipeline: "Pipeline"

    @abstractmethod
    def perform(self) -> Result: ...

    def run(self) -> Result:
        result = with_encoding_counted(self.perform, self.pipeline.encoder, self.pipeline.opened)
        report_lacking_keys(self.pipeline, result)
        return result

    def _described(self, result: Result, provenance: "Provenance") -> Result:
        """The result, with the options and the curves that reports and loggers show beside it."""
        result.options, result.layers = self._options(provenance), provenance.layers
        return result

    def _setting(self, provenance: "Provenance", scorer: object) -> str:
        """The part of a heading that tells apart the runs of a sweep."""
        options = self._options(provenance)
        if (level := getattr(scorer, "level", "sensekey")) != "sensekey":
            options.setdefault("level", level)
        if self.pipeline.table is not None:
            options["from"] = shown(self.pipeline.table)
        listed = ", ".join(f"{option} {value}" for option, value in options.items())
        return f"with {self.pipeline.name}: {listed}"

    def _options(self, provenance: "Provenance") -> dict[str, str]:
        level = self.pipeline.level
        return provenance.options | ({} if level == "auto" else {"level": level})


def report_lacking_keys(pipeline: "Pipeline", result: Result) -> None:
    rows: list[list[Cell]] = []
    for name, counts in pipeline.scanner.lacking.items():
        result.notes.append(
            f"{pipeline.inventory.name} lacks {len(counts):,} of the keys in {name}, so "
            f"{sum(counts.values()):,} annotations are left out. The run folder lists them, "
            "in lacking_keys.csv."
        )
        rows += [[name, key, count] for key, count in counts.items()]
    if rows:
        columns = ["corpus", "key", "annotations"]
        result.tables["lacking_keys"] = Table("Keys left out", columns, rows, long=True)


def with_encoding_counted(
    work: Callable[[], Result], encoder: "TransformerEncoder", opened: "OpenedTable | None"
) -> Result:
    """The result of some work, with how much it encoded, and with what its table lacks."""
    subwords, seconds = encoder.subwords, encoder.seconds
    result = work()
    subwords, seconds = encoder.subwords - subwords, encoder.seconds - seconds
    result.metrics |= {"encode/tokens": subwords, "encode/seconds": seconds}
    if opened and (table := opened.stored.table).absent:
        result.notes.append(
            f"The table has no vector for {table.absent:,} of its {len(table.ids):,} rows. "
            "Those rank last, and a word that has only such senses gets its first."
        )
    result.notes.append(
        f"Encoded {subwords:,} subwords in {seconds:,.0f} s."
        if subwords
        else "Encoded nothing: all came from the cache."
    )
    return result
