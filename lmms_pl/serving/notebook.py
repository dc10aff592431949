"""What a server has been taught, in two files that `terms=` and `corrections=` also read."""

import logging
import re
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import NamedTuple

from filelock import FileLock

from lmms_pl.errors import ConfigError, DataError
from lmms_pl.inventory.inventory import Inventory
from lmms_pl.inventory.terms import Term, stamp_for, term_in, term_rows, terms_in
from lmms_pl.senses.stored import CORRECTIONS, MANIFEST, TERMS, lessons_in
from lmms_pl.storage.cache import digest
from lmms_pl.storage.files import write_together
from lmms_pl.storage.records import Record
from lmms_pl.storage.saved_rows import added_fields, as_typed, json_lines
from lmms_pl.tagging import lessons
from lmms_pl.tagging.pins import Correction
from lmms_pl.tagging.teaching import Teacher

log = logging.getLogger(__name__)


class NotKeptError(ConfigError):
    """The notebook has no such term or correction."""


class _Line(NamedTuple):
    """A line of the file of corrections."""

    row: Record
    correction: Correction | None  # None if it does not suit today's table and terms

    def saved_row(self, inventory: Inventory) -> Mapping[str, object]:
        if self.correction is None:
            return as_typed(self.row)
        added = added_fields(self.row, Correction._fields)
        return self.correction._asdict() | added | stamp_for(inventory)


class Notebook:
    """Teaches on top of what a teacher knows. A change is on disk before its method returns.

    The files are read again before a change if they have changed, so that another server's
    lessons and a user's own edits are never written over.
    """

    def __init__(self, given: Teacher, folder: Path) -> None:
        if (folder / MANIFEST).exists():
            raise ConfigError(f"task.lessons={folder} is a table. Name a folder of its own.")
        self._given, self._folder = given, folder
        self.teacher, self._inventory = given, given.annotator.source.inventory
        self.terms: list[Term] = []
        self._idle_terms: list[Record] = []  # those that do not suit today's table and terms
        self._lines: list[_Line] = []
        self._seen: dict[str, bytes] | None = None
        self._refresh()

    @property
    def corrections(self) -> dict[str, Correction]:
        """By their ids, oldest first."""
        return {id_of(own): own for _, own in self._lines if own}

    def correct(self, text: str, start: int, end: int, sense: str) -> Correction:
        with self._changing():
            annotator = self.teacher.annotator
            (sentences,) = lessons.parsed(annotator.finder, [text])
            lesson = lessons.lesson_at(annotator, text, sentences, (start, end), sense)
            correction = lesson.correction
            repeated = [line for line in self._lines if line.correction == correction]
            kept = [line for line in self._lines if line.correction != correction]
            self._keep_lines([*kept, *(repeated[-1:] or [_Line(_row_of(correction), correction)])])
            if repeated:
                self.teacher.forget(correction)
            self.teacher.take([lesson])
        return correction

    def undo(self, correction_id: str) -> Correction:
        with self._changing():
            if (correction := self.corrections.get(correction_id)) is None:
                raise NotKeptError(
                    "No such correction was made here. One that came from a file is undone there."
                )
            copies = sum(line.correction == correction for line in self._lines)
            self._keep_lines([line for line in self._lines if line.correction != correction])
            for _ in range(copies):
                self.teacher.forget(correction)
        return correction

    def add_term(self, fields: Mapping[str, object]) -> Term:
        with self._changing():
            row, annotator = Record.of("The term", 1, fields), self.teacher.annotator
            new = term_in(row, annotator.source.inventory)
            idle = {own.text("sense") for own in self._idle_terms}
            if new.entry.label in idle:
                raise ConfigError(
                    f"An unused term is named {new.entry.label!r}. Give another name."
                )
            for term in annotator.terms:
                if (label := term.entry.label) == new.entry.label:
                    raise ConfigError(f"There is a term named {label!r}. Give this another name.")
                if term.meaning == new.meaning:
                    raise ConfigError(f"The term {label!r} has these words and this definition.")
            self._keep_terms([*(term.row for term in self.terms), row], self._lines)
        return self.terms[-1]

    def remove_term(self, label: str) -> Term:
        """The corrections to it go too."""
        with self._changing():
            if (term := next((t for t in self.terms if t.entry.label == label), None)) is None:
                raise NotKeptError(
                    "No such term was added here. One that came from a file is removed there."
                )
            if below := [t.entry.label for t in self.terms if label in t.entry.parents]:
                raise ConfigError(f"It is the parent of {below[0]!r}. Remove that first.")
            kept = [line for line in self._lines if line.row.text("sense").strip() != label]
            self._keep_terms([other.row for other in self.terms if other is not term], kept)
        return term

    @contextmanager
    def _changing(self) -> Iterator[None]:
        self._folder.mkdir(0o700, parents=True, exist_ok=True)
        with FileLock(self._folder / ".lock"):
            self._refresh()
            try:
                yield
            except DataError as error:  # a request has no lines
                cause = re.sub(r"^The term, line 1: (.)", lambda m: m[1].upper(), str(error))
                raise ConfigError(cause) from None

    def _refresh(self) -> None:
        if (found := lessons_in(self._folder)) == self._seen:
            return
        terms, corrections = (
            list(rows(self._folder / name)) if found.get(name, b"").strip() else []
            for name, rows in ((TERMS, term_rows), (CORRECTIONS, lessons.correction_rows))
        )
        suited = self._suited(terms)
        self.teacher, self.terms, self._lines = self._taught(suited, corrections)
        self._idle_terms, self._seen = [row for row in terms if row not in suited], found
        idle_corrections = [line.row for line in self._lines if line.correction is None]
        for name, rows in ((TERMS, self._idle_terms), (CORRECTIONS, idle_corrections)):
            if rows:
                log.warning(
                    "These lines of %s do not suit this table and these terms, and are kept but "
                    "not used: %s.",
                    self._folder / name,
                    ", ".join(str(row.line) for row in rows),
                )

    def _terms_in(self, rows: Sequence[Record]) -> list[Term]:
        """The given terms, and then those of some rows."""
        annotator = self._given.annotator
        return terms_in([*(t.row for t in annotator.terms), *rows], annotator.source.inventory)

    def _suited(self, rows: list[Record]) -> list[Record]:
        """Those rows of terms that have their parents, and that clash with no other."""
        with suppress(DataError):
            self._terms_in(rows)
            return rows
        suited = list[Record]()
        for row in rows:
            with suppress(DataError):
                self._terms_in([*suited, row])
                suited.append(row)
        return suited

    def _taught(
        self, term_rows: Sequence[Record], correction_rows: Sequence[Record]
    ) -> tuple[Teacher, list[Term], list[_Line]]:
        """A new teacher, with these lessons after the given ones."""
        terms = self._terms_in(term_rows)
        teacher, lines, usable = self._given.with_terms(terms), list[_Line](), []
        texts = [row.text("text") for row in correction_rows]
        parsed = lessons.parsed(teacher.annotator.finder, texts)
        for row, sentences in zip(correction_rows, parsed, strict=True):
            try:
                usable.append(lessons.lesson_in(teacher.annotator, row, sentences))
                lines.append(_Line(row, usable[-1].correction))
            except DataError:
                lines.append(_Line(row, None))
        teacher.take(usable)
        own = {(row.source, row.line) for row in term_rows}
        return teacher, [t for t in terms if (t.row.source, t.row.line) in own], lines

    def _keep_terms(self, rows: Sequence[Record], lines: Sequence[_Line]) -> None:
        file = self._folder / TERMS
        numbered = [r._replace(source=file, line=n) for n, r in enumerate(rows, 1)]
        teacher, terms, new_lines = self._taught(rows, [line.row for line in lines])
        saved = [term.saved_row(self._inventory) for term in terms]
        # Terms go first: if the machine stops between the two, a correction only waits unused.
        files = {TERMS: json_lines([*saved, *map(as_typed, self._idle_terms)])}
        if len(lines) != len(self._lines):
            files[CORRECTIONS] = json_lines(line.saved_row(self._inventory) for line in new_lines)
        self._write(files)
        self.terms = [t._replace(row=row) for t, row in zip(terms, numbered, strict=True)]
        self.teacher, self._lines = teacher, new_lines

    def _keep_lines(self, lines: list[_Line]) -> None:
        self._write({CORRECTIONS: json_lines(line.saved_row(self._inventory) for line in lines)})
        self._lines = lines

    def _write(self, texts: Mapping[str, str]) -> None:
        write_together({self._folder / name: text for name, text in texts.items()}, private=True)
        self._seen = (self._seen or {}) | {name: text.encode() for name, text in texts.items()}


def id_of(correction: Correction) -> str:
    return digest(correction)


def _row_of(correction: Correction) -> Record:
    return Record("The correction", 1, correction._asdict() | {"start": str(correction.start)})
