"""The two files in which terms and corrections are kept: by a saved tagger, and by a server."""

from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import NamedTuple

from lmms_pl.storage.files import existing_file, write_together
from lmms_pl.storage.records import Record, json_lines, records
from lmms_pl.storage.text import numbered_lines, text_lines
from lmms_pl.tables.stored import CORRECTIONS, TERMS, lessons_in
from lmms_pl.text.corrected_spans import Correction

SavedRows = Iterable[Mapping[str, object]]


class TaughtRows(NamedTuple):
    """Rows of terms and of corrections, as yet unchecked."""

    terms: list[Record]
    corrections: list[Record]

    @classmethod
    def read(cls, terms: object = None, corrections: object = None) -> "TaughtRows":
        """Read either file, or both, as CSV or JSON Lines."""
        return cls(_rows(terms, "definition"), _rows(corrections, "text", "target", "sense"))

    def followed_by(self, later: "TaughtRows") -> "TaughtRows":
        return TaughtRows(self.terms + later.terms, self.corrections + later.corrections)


class CorrectionStore:
    """A folder's `terms.jsonl` and `corrections.jsonl`. It notices if others change them."""

    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self._seen: dict[str, bytes] | None = None

    @property
    def has_changed(self) -> bool:
        """Whether the files differ from those that this store last read or wrote."""
        return lessons_in(self.folder) != self._seen

    def read(self) -> TaughtRows:
        seen = lessons_in(self.folder)
        rows = TaughtRows.read(
            *(self.folder / n if n in seen else None for n in (TERMS, CORRECTIONS))
        )
        self._seen = seen
        return rows

    def write(self, terms: SavedRows | None, corrections: SavedRows | None) -> None:
        """Replace either file, or both, whole or not at all."""
        # Terms go first: if the machine stops between the two, a correction only waits unused.
        given = {TERMS: terms, CORRECTIONS: corrections}
        texts = {name: json_lines(rows) for name, rows in given.items() if rows is not None}
        write_together({self.folder / name: text for name, text in texts.items()}, private=True)
        self._seen = (self._seen or {}) | {name: text.encode() for name, text in texts.items()}


def row_of(correction: Correction, line: int = 1) -> Record:
    return Record("The corrections", line, correction._asdict() | {"start": str(correction.start)})


def _rows(name: object, *required: str) -> list[Record]:
    """JSON Lines with no line has no rows: it is what remains when all has been undone."""
    if name is None:
        return []
    file = existing_file(name)
    is_empty = file.suffix == ".jsonl" and not any(numbered_lines(file))
    return [] if is_empty else list(records(text_lines(file), file, required))
