"""CSV, JSON and Excel: a document for each row, which keeps its number and its other columns."""

import csv
import io
from collections.abc import Iterable, Iterator
from contextlib import closing
from dataclasses import replace
from datetime import datetime, time
from itertools import chain, islice
from typing import Any

from lmms_pl.storage.delimited import find_header, named_cells
from lmms_pl.storage.records import HEADER_LINES, MissingFieldError, Record, records, typed
from lmms_pl.storage.text import text_lines
from lmms_pl.text.documents.document import Document, Reading, UnreadableError
from lmms_pl.text.documents.packages import checked_zip, explaining_failures, library


def read_rows(file: Reading) -> Iterator[Document]:
    lines = text_lines(file.path, file.encoding)
    try:
        yield from _documents(records(lines, file.name, [file.column], keep_empty=True), file)
    except MissingFieldError as error:
        raise MissingFieldError(f"{error} To read another, set {file.group}.column.") from error


def read_xlsx(file: Reading) -> Iterator[Document]:
    """The rows of each sheet that has the column. A formula gives its last value."""
    openpyxl, seen, found = library("openpyxl", file), list[str](), False
    with explaining_failures(file, "an Excel workbook"), checked_zip(file) as archive:
        book = openpyxl.load_workbook(archive.fp, read_only=True, data_only=True)
        with closing(book):
            for sheet in book.worksheets:
                sheet.reset_dimensions()  # some programs state them wrongly
                rows = ([*map(_as_text, row)] for row in sheet.iter_rows(values_only=True))
                top = list(islice(rows, HEADER_LINES))
                if header := find_header([*map(_as_csv, top)], [file.column]):
                    sheet_records = _records(
                        top[header.line - 1], chain(top[header.line :], rows), header.line, file
                    )
                    found, place = True, [(0, {"sheet": sheet.title})]
                    yield from (replace(d, places=place) for d in _documents(sheet_records, file))
                else:
                    seen += filter(None, next(filter(any, top), []))
                    if any(map(any, top)):
                        file.notes.append(
                            f"{file.name}, sheet {sheet.title}: it has no column {file.column}."
                        )
    if not found:
        raise UnreadableError(
            f"{file.name} has no column {file.column}, only {', '.join(seen)[:200] or 'blanks'}. "
            f"To read another, set {file.group}.column."
        )


def _records(
    names: list[str], rows: Iterable[list[str]], header_line: int, file: Reading
) -> Iterator[Record]:
    """The rows below a header, without the empty ones at the end."""
    done = header_line
    for line, row in enumerate(rows, header_line + 1):
        if any(map(str.strip, row)):
            for number in range(done + 1, line + 1):
                given = named_cells(names, row if number == line else [])
                yield Record.of(file.name, number, given)
            done = line


def _documents(rows: Iterable[Record], file: Reading) -> Iterator[Document]:
    for number, row in enumerate(rows, 1):
        fields = {n: typed(v) for n, v in row.given.items() if n.strip().lower() != file.column}
        yield Document(row.text(file.column), row.line, row=number, fields=fields)


def _as_text(value: Any) -> str:
    if isinstance(value, datetime) and value.time() == time():
        value = value.date()
    return "" if value is None else str(value)


def _as_csv(row: list[str]) -> str:
    csv.writer(line := io.StringIO()).writerow(" ".join(cell.split()) for cell in row)
    return line.getvalue()
