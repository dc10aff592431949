"""Results as tables on standard output."""

from rich import box
from rich.console import Console
from rich.table import Table as RichTable

from lmms_pl.reporting.result import Cell, Result, Table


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
