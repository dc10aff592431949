"""Results as files in the run folder."""

import csv
from pathlib import Path

from lmms_pl.reporting.result import Result, Table
from lmms_pl.storage.files import staged, write_json, write_text
from lmms_pl.storage.records import inert


def save(result: Result, folder: Path) -> None:
    """`metrics.json` comes last, so a folder that has it has everything."""
    for name, text in result.files.items():
        write_text(folder / name, text)
    for name, table in result.tables.items():
        if table.long:
            _write_csv(table, folder / f"{name}.csv")
    for name, figure in result.figures.items():
        with staged(folder / f"{name}.png") as draft:
            figure.savefig(draft, dpi=150)
    write_json(folder / "metrics.json", result.metrics)


def _write_csv(table: Table, path: Path) -> None:
    """With the byte-order mark by which Excel knows UTF-8."""
    with staged(path) as draft, draft.open("w", encoding="utf-8-sig", newline="") as file:
        csv.writer(file).writerows([table.columns, *(map(inert, row) for row in table.rows)])
