"""Store a vector for every sense, as a table that any task can use."""

from dataclasses import dataclass, field
from pathlib import Path

from lmms_pl.building.pipeline import Request
from lmms_pl.errors import check_flag, check_given
from lmms_pl.reporting.result import Cell, Result, Table, metric_key
from lmms_pl.senses.compacting import compacted
from lmms_pl.senses.propagation import Origin
from lmms_pl.senses.stored import CONTENTS, StoredTable, check_card_unedited
from lmms_pl.senses.table import SenseTable
from lmms_pl.storage.folders import user_path
from lmms_pl.storage.outputs import check_output
from lmms_pl.tables.opened import reference_to
from lmms_pl.tasks.task import ModelTask


@dataclass(frozen=True)
class Embed(ModelTask):
    output: Path
    private: bool = field(default=False, kw_only=True)  # a new table is for its owner alone
    compact: bool = field(default=False, kw_only=True)

    def __post_init__(self) -> None:
        check_given(output=self.output)

    def make(self) -> tuple[SenseTable, dict[str, str]]:
        """The table, and the options behind it."""
        whole = self.pipeline.whole_table()
        return whole.table, whole.made_with

    def perform(self) -> Result:
        output = user_path(self.output).resolve()
        check_flag("task.compact", self.compact)
        _check_replaceable(output)
        table, made_with = self.make()
        if self.compact or table.gains is not None:  # what comes of a compact table stays compact
            table = compacted(table, self.pipeline.model.dimension)
        stored = StoredTable(table, reference_to(self.pipeline.encoder), made_with)
        _check_replaceable(output)  # again, as that may have taken an hour
        replaced = ", in place of an earlier table" * any(output.glob("*"))
        stored.save(output, self.private, self.pipeline.examples())

        counts = {origin.name.lower(): int((table.origins == origin).sum()) for origin in Origin}
        total, width = table.vectors.shape
        rows: list[list[Cell]] = [[name, n, 100 * n / total] for name, n in counts.items() if n]
        result = Result({metric_key("table", "origin", name): n for name, n in counts.items()})
        result.sense_table = output
        result.metrics |= {"table/rows": total, "table/width": width}
        title = f"{total:,} {table.level} vectors of {width:,} dimensions"
        result.tables["origins"] = Table(title, ["origin", "vectors", "%"], rows)
        result.notes.append(f"Stored{replaced}. To use it: table={output}")
        return self._described(result, self.pipeline.provenance(Request()))


def _check_replaceable(output: Path) -> None:
    check_output(output, CONTENTS)
    check_card_unedited(output)
