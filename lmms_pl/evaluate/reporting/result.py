"""What a task returns, and how the console shows it."""

import re
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import TYPE_CHECKING

from rich import box
from rich.console import Console
from rich.table import Table as RichTable

if TYPE_CHECKING:
    from matplotlib.figure import Figure

Cell = str | int | float | None


@dataclass(frozen=True)
class Table:
    """Each column holds one type, as W&B requires. None is an empty cell."""

    title: str
    columns: list[str]
    rows: list[list[Cell]]
    long: bool = False  # a long table goes to a CSV file in the run folder, not to the console


@dataclass
class Result:
    """All that a task has found. The command line shows it, saves it and logs it."""

    metrics: dict[str, float] = field(default_factory=dict)  # scores are in percent
    tables: dict[str, Table] = field(default_factory=dict)
    figures: "dict[str, Figure]" = field(default_factory=dict)
    files: dict[str, str] = field(default_factory=dict)  # by their paths in the run folder
    notes: list[str] = field(default_factory=list)
    options: dict[str, str] = field(default_factory=dict)  # the options that affect the scores
    layers: dict[str, list[float]] = field(default_factory=dict)  # curves, by layer
    # For paired tests: by a score's key, the test set's fingerprint and each instance's outcome.
    outcomes: dict[str, list[str]] = field(default_factory=dict)
    sense_table: Path | None = None  # that the task has stored
    aside: bool = False  # shown on standard error, as standard output may hold the task's data

    def without_text(self) -> "Result":
        """Return a copy without the figures and long tables, which quote sentences and labels."""
        tables = {name: table for name, table in self.tables.items() if not table.long}
        return replace(self, tables=tables, figures={})

    def keep_outcomes(self, found: str, test_set: str, *name: object) -> None:
        self.outcomes[metric_key(*name)] = [test_set, found]

    def score(self, fraction: float | None, *name: object) -> float | None:
        """Record a score under its key, unless it is undefined, and give it back in percent."""
        if fraction is None:
            return None
        self.metrics[metric_key(*name)] = 100 * fraction
        return 100 * fraction


def metric_key(*parts: object) -> str:
    """Join parts into a key of only letters, digits, `_` and `/`, which W&B can sort and filter.

    >>> metric_key("probe", "wsd", "t 0.005", "f1")
    'probe/wsd/t_0_005/f1'
    """
    return "/".join(re.sub(r"\W", "_", str(part), flags=re.ASCII) for part in parts)


def show(result: Result) -> None:
    console = Console(stderr=result.aside, markup=False, emoji=False, highlight=False)
    if not console.is_terminal:  # a file or a pipe has no edge at which to break a table's cells
        console.width = max(console.width, 160)
    for table in result.tables.values():
        if not table.long:
            console.print(f"\n{table.title}", style="bold", soft_wrap=True)
            console.print(_drawn(table))
    console.print()
    for note in result.notes:
        console.print(note, soft_wrap=True)


def _drawn(table: Table) -> RichTable:
    drawn = RichTable(box=box.SIMPLE_HEAD, show_edge=False, pad_edge=False)
    for i, column in enumerate(table.columns):
        is_text = any(isinstance(row[i], str) for row in table.rows)
        drawn.add_column(column, justify="left" if is_text else "right", overflow="fold")
    for row in table.rows:
        drawn.add_row(*map(_text, row))
    return drawn


def _text(cell: Cell) -> str:
    match cell:
        case float():
            return f"{cell:.1f}"
        case int():
            return f"{cell:,}"
        case _:
            return cell or "-"
