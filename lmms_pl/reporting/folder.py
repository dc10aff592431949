"""Results as files in the run folder."""

from pathlib import Path

from lmms_pl.reporting.result import Result
from lmms_pl.storage.files import staged, write_json, write_text


def save(result: Result, folder: Path) -> None:
    """`metrics.json` comes last, so a folder that has it has everything."""
    for name, text in result.files.items():
        write_text(folder / name, text)
    for name, figure in result.figures.items():
        with staged(folder / f"{name}.png") as draft:
            figure.savefig(draft, dpi=150)
    write_json(folder / "metrics.json", result.metrics)
