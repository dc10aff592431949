"""The terms and corrections that a server is taught, and the tagger that follows from them."""

import logging
import re
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import NamedTuple

from filelock import FileLock

from lmms_pl.apps.tagger import SenseTagger
from lmms_pl.disambiguate.store import CorrectionStore, row_of
from lmms_pl.disambiguate.uses import LocatedCorrection
from lmms_pl.lexicon.terms import Term, term_in, terms_in, usable_terms
from lmms_pl.storage.errors import ConfigError, DataError
from lmms_pl.storage.gc_pause import collector_paused
from lmms_pl.storage.records import Record, as_typed
from lmms_pl.storage.threads import one_at_a_time
from lmms_pl.tables.stored import CORRECTIONS, MANIFEST, TERMS
from lmms_pl.text.corrected_spans import Correction

log = logging.getLogger(__name__)


class NotKeptError(ConfigError):
    """No such term or correction was made through the server."""


class _Line(NamedTuple):
    """A line of the file of corrections."""

    row: Record
    located: LocatedCorrection | None  # None if it does not suit today's table and terms

    @property
    def correction(self) -> Correction | None:
        return self.located.correction if self.located else None


class Editor:
    """Adds terms and corrections to a tagger. A change is on disk before its method returns.

    The files are read again before a change if they have changed, so that another server's
    changes and a user's own edits are never written over. A row that does not suit this table and
    these terms is kept, but not used.
    """

    def __init__(self, given: SenseTagger, folder: Path) -> None:
        if (folder / MANIFEST).exists():
            raise ConfigError(f"task.lessons={folder} is a table. Name a folder of its own.")
        self._given, self._store = given, CorrectionStore(folder)
        self._inventory = given.model.inventory.root
        self.tagger, self.terms = given, list[Term]()
        self._unused_terms: list[Record] = []
        self._lines: list[_Line] = []
        with one_at_a_time(), collector_paused():
            self._refresh()

    @property
    def corrections(self) -> dict[str, Correction]:
        """The corrections in use, by id, oldest first."""
        return {line.correction.id: line.correction for line in self._lines if line.correction}

    def correct(self, text: str, start: int, end: int, sense: str) -> Correction:
        with self._changing():
            corrections = self.tagger.corrections
            new = corrections.locator.correction_at(text, (start, end), sense)
            same = [line for line in self._lines if line.correction == new.correction]
            others = [line for line in self._lines if line.correction != new.correction]
            self._keep_lines([*others, *(same[-1:] or [_Line(row_of(new.correction), new)])])
            for _ in same:
                corrections.remove(new)
            corrections.add([new])
        return new.correction

    def undo(self, correction_id: str) -> Correction:
        with self._changing():
            if (correction := self.corrections.get(correction_id)) is None:
                raise NotKeptError(
                    "No such correction was made here. One that came from a file is undone there."
                )
            copies = [line.located for line in self._lines if line.correction == correction]
            self._keep_lines([line for line in self._lines if line.correction != correction])
            for located in filter(None, copies):
                self.tagger.corrections.remove(located)
        return correction

    def add_term(self, fields: Mapping[str, object]) -> Term:
        with self._changing():
            new = term_in(row := Record.of("The term", 1, fields), self._inventory)
            if new.entry.label in {unused.text("sense") for unused in self._unused_terms}:
                raise ConfigError(
                    f"An unused term is named {new.entry.label!r}. Give another name."
                )
            for term in self.tagger.terms:
                if (label := term.entry.label) == new.entry.label:
                    raise ConfigError(f"There is a term named {label!r}. Give this another name.")
                if term.meaning == new.meaning:
                    raise ConfigError(f"The term {label!r} has these words and this definition.")
            self._keep_terms([*(term.row for term in self.terms), row], self._lines)
        return self.terms[-1]

    def remove_term(self, label: str) -> Term:
        """Remove a term, and the corrections that name it."""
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
        self._store.folder.mkdir(0o700, parents=True, exist_ok=True)
        with FileLock(self._store.folder / ".lock"), one_at_a_time():
            self._refresh()
            try:
                yield
            except DataError as error:  # a request has no lines
                cause = re.sub(r"^The term, line 1: (.)", lambda m: m[1].upper(), str(error))
                raise ConfigError(cause) from None

    def _refresh(self) -> None:
        if not self._store.has_changed:
            return
        rows = (store := CorrectionStore(self._store.folder)).read()
        terms, unused = usable_terms(self._given.terms, rows.terms, self._inventory)
        self.tagger, self._lines = self._taught(terms, rows.corrections)
        self._store, self._unused_terms = store, unused
        self.terms = [term for term in terms if term.row.source == store.folder / TERMS]
        unused_corrections = [line.row for line in self._lines if line.located is None]
        for name, idle in ((TERMS, unused), (CORRECTIONS, unused_corrections)):
            if idle:
                log.warning(
                    "These lines of %s do not suit this table and these terms, and are kept but "
                    "not used: %s.",
                    store.folder / name,
                    ", ".join(str(row.line) for row in idle),
                )

    def _taught(
        self, terms: Sequence[Term], rows: Sequence[Record]
    ) -> tuple[SenseTagger, list[_Line]]:
        """Return a new tagger with these terms, and with these corrections after the given ones."""
        tagger = self._given.with_terms(terms)
        found = tagger.corrections.locator.corrections(rows)
        located = [None if isinstance(each, DataError) else each for each in found]
        tagger.corrections.add([*filter(None, located)])
        return tagger, list(map(_Line, rows, located))

    def _keep_terms(self, rows: Sequence[Record], lines: Sequence[_Line]) -> None:
        every = terms_in([*(term.row for term in self._given.terms), *rows], self._inventory)
        tagger, new_lines = self._taught(every, [line.row for line in lines])
        file = self._store.folder / TERMS
        edited_lines = {(row.source, row.line) for row in rows}
        terms = [term for term in every if (term.row.source, term.row.line) in edited_lines]
        self._store.write(
            [
                *(term.saved_row(self._inventory) for term in terms),
                *map(as_typed, self._unused_terms),
            ],
            None if len(lines) == len(self._lines) else map(self._saved_row, new_lines),
        )
        self.terms = [
            t._replace(row=t.row._replace(source=file, line=n)) for n, t in enumerate(terms, 1)
        ]
        self.tagger, self._lines = tagger, new_lines

    def _keep_lines(self, lines: list[_Line]) -> None:
        self._store.write(None, map(self._saved_row, lines))
        self._lines = lines

    def _saved_row(self, line: _Line) -> Mapping[str, object]:
        return line.located.saved_row(self._inventory) if line.located else as_typed(line.row)
