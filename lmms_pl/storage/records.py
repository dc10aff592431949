"""Users' rows of named fields, as CSV or JSON Lines."""

import csv
import json
from collections.abc import Iterable, Iterator, Sequence
from itertools import chain, islice
from pathlib import Path
from typing import NamedTuple

from lmms_pl.errors import DataError
from lmms_pl.storage.text import LONGEST

SUFFIXES = (".csv", ".tsv", ".jsonl", ".ndjson", ".json")

# How far down a header is sought, below any title.
_HEADER_LINES = 30
_DELIMITERS = ",;\t"
# With one column there is nothing to part, and a spreadsheet leaves the other delimiters bare.
_NO_DELIMITER = "\x1f"


class Record(NamedTuple):
    """One row, and ways to read it that name its line when they fail."""

    source: Path | str
    line: int
    fields: dict[str, object]  # by their names in lower case

    def error(self, problem: str) -> DataError:
        return DataError(f"{self.source}, line {self.line}: {problem}.")

    def text(self, name: str) -> str:
        """Exactly as given; empty if there is none."""
        value = self.fields.get(name)
        if not isinstance(value, str | None):
            raise self.error(f"{name} must be text, not {json.dumps(value)[:40]}")
        return value or ""

    def word(self, name: str) -> str:
        """Stripped, and never empty."""
        if word := self.text(name).strip():
            return word
        raise self.error(f"{name} is empty")

    def words(self, name: str) -> list[str]:
        """The items of a JSON list, or else the one value; stripped, and without empty ones."""
        value = self.fields.get(name)
        items = value if isinstance(value, list) else [value]
        texts = (self._replace(fields={name: item}).text(name).strip() for item in items)
        return [text for text in texts if text]


def inert(cell: object) -> object:
    """For a CSV file: a spreadsheet would run text that starts like a formula."""
    formula = isinstance(cell, str) and cell.lstrip().startswith(tuple("=+-@"))
    return f"'{cell}" if formula else cell


class MissingFieldError(DataError):
    """The rows lack a field that is required."""


def records(lines: Iterable[str], source: Path | str, required: Sequence[str]) -> Iterator[Record]:
    """The rows that are not blank. `lines` keep their endings, and `required` is in lower case."""
    lines = iter(lines)
    top = list(islice(lines, _HEADER_LINES))
    read = _objects if "".join(top).lstrip().startswith("{") else _rows
    return read(top, lines, source, required)


def _objects(
    top: list[str], rest: Iterator[str], source: Path | str, required: Sequence[str]
) -> Iterator[Record]:
    for number, line in enumerate(chain(top, rest), 1):
        if not line.strip():
            continue
        record = Record(source, number, {})
        try:
            value = json.loads(line, parse_int=str, parse_float=str, strict=False)
        except RecursionError:
            raise record.error("it is nested too deeply") from None
        except ValueError:
            value = None
        if not isinstance(value, dict):
            raise record.error("this is not a whole JSON object, as JSON Lines has on each line")
        record.fields.update((name.strip().lower(), field) for name, field in value.items())
        if missing := [name for name in required if name not in record.fields]:
            problem = f"there is no {missing[0]!r}, only {', '.join(value)[:200] or '{}'}"
            raise MissingFieldError(record.error(problem))
        yield record


def _rows(
    top: list[str], rest: Iterator[str], source: Path | str, required: Sequence[str]
) -> Iterator[Record]:
    above, delimiter, header = _header(top, source, required)
    csv.field_size_limit(max(csv.field_size_limit(), LONGEST))
    reader = csv.reader(
        chain(top[above:], rest),
        delimiter=delimiter if len(header) > 1 else _NO_DELIMITER,
        skipinitialspace=f"{delimiter} " in top[above - 1].strip(),
        strict=True,
    )
    record = Record(source, above + 1, {})
    try:
        for row in reader:
            if any(cell.strip() for cell in row[len(header) :]):
                raise record.error(
                    f"there are {len(row)} fields, and the header has {len(header)}. "
                    f"Put a field that has {delimiter!r} in double quotes"
                )
            if any(cell.strip() for cell in row) and _names(row) != header:
                yield record._replace(fields=dict(zip(header, row, strict=False)))
            record = Record(source, above + reader.line_num + 1, {})
    except csv.Error as error:
        if "limit" in str(error):
            raise record.error(
                f"a field is over {LONGEST:,} characters. Close its quote"
            ) from error
        raise record.error(
            "a quoted field does not end at its closing quote. In one, write a quote twice"
        ) from error


def _header(
    top: list[str], source: Path | str, required: Sequence[str]
) -> tuple[int, str, list[str]]:
    """Its line number, its delimiter and its names."""
    for number, line in enumerate(top, 1):
        for delimiter in _DELIMITERS:
            (row,) = csv.reader([line[:10_000]], delimiter=delimiter, skipinitialspace=True)
            names = _names(row)
            if twice := [name for name in required if names.count(name) > 1]:
                raise DataError(f"{source}, line {number}: two columns are named {twice[0]}.")
            if set(required) <= set(names):
                return number, delimiter, names
    first = next((line.strip() for line in top if line.strip()), None)
    found = f"Its first line is {first[:100]!r}" if first else "It is empty"
    raise MissingFieldError(
        f"{source} needs a CSV header, or a JSON object on each line, with {', '.join(required)}. "
        f"{found}."
    )


def _names(row: list[str]) -> list[str]:
    return [cell.strip().lower() for cell in row]
