"""Users' plain text, a document at a time: from a file, a folder or standard input."""

import logging
import re
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import NamedTuple

from lmms_pl.errors import DataError
from lmms_pl.storage.files import is_stream
from lmms_pl.storage.records import SUFFIXES, MissingFieldError, records
from lmms_pl.storage.text import Encoding, text_lines

log = logging.getLogger(__name__)

_TEXT_SUFFIXES = (".txt", ".text", ".md", ".rst")

# How `task=tag` starts a file of CSV, of JSON Lines and of console text.
_OUR_OUTPUT = re.compile(
    rb"(\xef\xbb\xbf)?source[,;]line[,;]start[,;]end[,;]text[,;]lemma"
    rb'|\{"source": "[^\n]{0,4096}?", "line": \d+, "text": ".*", "words": \['
    rb"|(.+\n\n)*.+\n(  \S.*  +\d+%(  .*)?\n)+\n"
)
# Each marks a folder that this package has written: a run's, or a table.
_OUR_FOLDERS = (".hydra/hydra.yaml", "table.safetensors", "multirun.yaml")


class Document(NamedTuple):
    source: str
    line: int
    text: str


@dataclass(frozen=True)
class Documents:
    """Each line or row that is not blank.

    Args:
        path: None for standard input.
        column: of CSV and JSON Lines. If it is given, a single file has rows whatever its name.
        group: the options' prefix, for messages.
    """

    path: Path | None
    column: str | None = None
    encoding: str = "utf-8"
    group: str = "task"

    @property
    def rereadable(self) -> bool:
        """Whether the input can be read twice, as a pipe cannot."""
        return self.path is not None and not any(map(is_stream, self.files))

    @cached_property
    def files(self) -> list[Path]:
        if self.path is None:
            return []
        if not self.path.is_dir():
            if not self.path.exists():
                raise DataError(f"{self.path} does not exist.")
            return [self.path]
        inside = (file.relative_to(self.path) for file in sorted(self.path.rglob("*")))
        visible = [self.path / f for f in inside if not any(p.startswith(".") for p in f.parts)]
        ours = {f for f in visible if any((f / x).exists() for x in _OUR_FOLDERS)}
        files = [file for file in visible if file.is_file() and ours.isdisjoint(file.parents)]
        if outputs := set(filter(_is_our_output, files)):
            log.info("Leaving out earlier outputs, such as %s.", min(outputs))
            files = [file for file in files if file not in outputs]
        suffixes = (*_TEXT_SUFFIXES, *SUFFIXES)
        others = [file for file in files if file.suffix.lower() not in suffixes]
        if len(others) == len(files):
            raise DataError(f"{self.path} has no file that ends in {', '.join(suffixes)}.")
        if others:
            log.warning(
                "Leaving out %s of the files, such as %s: only those that end in %s are read.",
                f"{len(others):,}", others[0], ", ".join(suffixes),
            )  # fmt: skip
        return [file for file in files if file.suffix.lower() in suffixes]

    def __iter__(self) -> Iterator[Document]:
        for file in [*self.files] if self.path else [self.path]:
            yield from (document for document in self._read(file) if document.text.strip())

    def _read(self, file: Path | None) -> Iterator[Document]:
        source = file.as_posix() if file else "-"
        lines = text_lines(file, Encoding(self.encoding, f"{self.group}.encoding"))
        asked = self.column is not None and file == self.path
        if asked or (file and file.suffix.lower() in SUFFIXES):
            column = "text" if self.column is None else str(self.column).strip().lower()
            try:
                for row in records(lines, file or "Standard input", [column]):
                    yield Document(source, row.line, row.text(column))
            except MissingFieldError as error:
                raise DataError(f"{error} To read another, set {self.group}.column.") from error
        else:
            yield from (Document(source, n, line.rstrip("\r\n")) for n, line in enumerate(lines, 1))


def _is_our_output(file: Path) -> bool:
    if file.suffix.lower() not in (*_TEXT_SUFFIXES, *SUFFIXES):
        return False
    with file.open("rb") as stream:
        start = stream.read(2**16)
        return bool(_OUR_OUTPUT.match(start + stream.readline(2**26)))
