"""Users' rows of named fields, as CSV, JSON Lines or a JSON array."""

import json
import re
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from decimal import Decimal
from itertools import chain, islice
from pathlib import Path
from typing import NamedTuple

from lmms_pl.storage import delimited
from lmms_pl.storage.errors import DataError

SUFFIXES = (".csv", ".tsv", ".jsonl", ".ndjson", ".json")

# In characters. Unlike the other formats, a JSON array is held in memory whole.
LONGEST_ARRAY = 50_000_000

# How far down a header is sought, below any title.
HEADER_LINES = 30
_SPACE = re.compile(r"\s*")
_SIGNED_NUMBER = re.compile(r"[-+]\d+([.,]\d+)?")

STAMP = "lmms_pl"  # the field that says in which format, and for which inventory, a row was saved
FORMAT = 1


class _Number(str):
    """A JSON number, kept as it was typed, since a label or a text may look like a number."""


_JSON = json.JSONDecoder(parse_int=_Number, parse_float=_Number, strict=False)


class Record(NamedTuple):
    """One row of a file, with accessors whose errors name the row's line."""

    source: Path | str
    line: int
    fields: dict[str, object]  # by their names in lower case
    given: Mapping[str, object] = {}  # by their names as typed

    @classmethod
    def of(cls, source: Path | str, line: int, given: Mapping[str, object]) -> "Record":
        return cls(source, line, {name.strip().lower(): x for name, x in given.items()}, given)

    def error(self, problem: str) -> DataError:
        return DataError(f"{self.source}, line {self.line}: {problem}.")

    def text(self, name: str) -> str:
        """A field exactly as it was given, or an empty text if the row has none."""
        value = self.fields.get(name)
        if not isinstance(value, str | None):
            raise self.error(f"{name} must be text, not {json.dumps(value)[:40]}")
        return value or ""

    def word(self, name: str) -> str:
        """A field that must not be empty, without the spaces around it."""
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
    """A cell for a CSV file, with `'` before any text that a spreadsheet would run as a formula."""
    formula = isinstance(cell, str) and cell.lstrip().startswith(tuple("=+-@"))
    return f"'{cell}" if formula and not _SIGNED_NUMBER.fullmatch(str(cell)) else cell


def typed(value: object) -> object:
    """Turn the JSON numbers in a field back into numbers, where Python can hold them exactly."""
    if isinstance(value, dict):
        return {name: typed(item) for name, item in value.items()}
    if isinstance(value, list):
        return list(map(typed, value))
    if (
        isinstance(value, _Number)
        and len(value) < 100
        and Decimal(repr(number := json.loads(value))) == Decimal(value)
    ):
        return number
    return value


class MissingFieldError(DataError):
    """The rows lack a field that is required."""


def records(
    lines: Iterable[str], source: Path | str, required: Sequence[str], keep_empty: bool = False
) -> Iterator[Record]:
    """Parse lines of CSV, JSON Lines or a JSON array into rows, detecting the format.

    Args:
        lines: with their line endings.
        required: the fields that every row must have, in lower case.
        keep_empty: yield the empty rows too, except those at the end.
    """
    lines = iter(lines)
    top = list(islice(lines, HEADER_LINES))
    start = "".join(line[:100] for line in top).lstrip()
    if start.startswith("{"):
        return _json_lines(chain(top, lines), source, required)
    if re.match(r'\[\s*[{"\]]', start):
        return _json_array(chain(top, lines), source, required)
    return _rows(top, lines, source, required, keep_empty)


def _json_lines(
    lines: Iterable[str], source: Path | str, required: Sequence[str]
) -> Iterator[Record]:
    for number, line in enumerate(lines, 1):
        if not line.strip():
            continue
        record = Record(source, number, {})
        try:
            value = _JSON.decode(line)
        except RecursionError:
            raise record.error("it is nested too deeply") from None
        except ValueError:
            value = None
        if not isinstance(value, dict):
            raise record.error("this is not a whole JSON object, as JSON Lines has on each line")
        yield _filled(record, value, required)


def _json_array(
    lines: Iterable[str], source: Path | str, required: Sequence[str]
) -> Iterator[Record]:
    """The rows of a JSON array: objects, or bare texts where only one field is wanted."""
    parts, length = [], 0
    for line in lines:
        parts.append(line)
        if (length := length + len(line)) > LONGEST_ARRAY:
            raise DataError(f"{source} is over {LONGEST_ARRAY:,} characters. Use JSON Lines.")
    text = "".join(parts)
    try:
        items = _JSON.decode(text)
    except RecursionError:
        raise DataError(f"{source} is nested too deeply.") from None
    except json.JSONDecodeError as error:
        raise Record(source, error.lineno, {}).error(f"this is not JSON: {error.msg}") from None
    number, counted, end = 1, 0, 0
    for item in items:
        start = _after_space(text, _after_space(text, end) + 1)  # past the bracket or comma
        number, counted = number + text.count("\n", counted, start), start
        record, end = Record(source, number, {}), _JSON.raw_decode(text, start)[1]
        if isinstance(item, str) and len(required) == 1:
            item = {required[0]: item}
        if not isinstance(item, dict):
            raise record.error("this item of the array is not a JSON object")
        yield _filled(record, item, required)


def _after_space(text: str, place: int) -> int:
    return next(_SPACE.finditer(text, place)).end()


def _filled(record: Record, fields: dict[str, object], required: Sequence[str]) -> Record:
    record = Record.of(record.source, record.line, fields)
    if missing := [name for name in required if name not in record.fields]:
        problem = f"there is no {missing[0]!r}, only {', '.join(fields)[:200] or '{}'}"
        raise MissingFieldError(record.error(problem))
    return record


def _rows(
    top: list[str],
    rest: Iterator[str],
    source: Path | str,
    required: Sequence[str],
    keep_empty: bool,
) -> Iterator[Record]:
    if (header := delimited.find_header(top, required)) is None:
        first = next((line.strip() for line in top if line.strip()), "")
        columns = ", ".join(cell.strip(' "') for cell in re.split(r"[,;\t]", first[:200]))
        found = f"The columns of its first line are {columns}" if first else "It is empty"
        raise MissingFieldError(
            f"{source} needs a CSV header, or JSON objects, with {', '.join(required)}. {found}."
        )
    names = header.names
    if twice := [name for name in required if names.count(name) > 1]:
        raise DataError(f"{source}, line {header.line}: two columns are named {twice[0]}.")
    empty: list[int] = []
    for number, row in delimited.rows(chain(top[header.line :], rest), header, source):
        if not any(map(str.strip, row)):
            empty += [number] * keep_empty
            continue
        yield from (
            Record.of(source, n, delimited.named_cells(header.typed_names, [])) for n in empty
        )
        empty.clear()
        given = delimited.named_cells(header.typed_names, row)
        record = Record(source, number, dict(zip(names, row, strict=False)), given)
        counts = f"the header has {len(names)} fields, and this row has {len(row)}"
        if any(cell.strip() for cell in row[len(names) :]):
            raise record.error(
                f"{counts}. Put a field that has {header.delimiter!r} in double quotes"
            )
        if missing := [name for name in required if name not in record.fields]:
            raise record.error(f"{counts}, so {missing[0]} is missing")
        yield record


def stamp_of(row: Record) -> Mapping[str, object]:
    """Return a row's `STAMP` field, or {} if it has none. Refuse a later release's format."""
    stamp = typed(row.fields.get(STAMP))
    if not isinstance(stamp, dict):
        return {}
    if stamp.get("format", FORMAT) != FORMAT:
        raise row.error(f"it is in format {stamp['format']}. Upgrade lmms_pl to read it")
    return stamp


def added_fields(row: Record, known: Collection[str]) -> dict[str, object]:
    """Return the fields that a user has added to a saved row.

    The other columns of a spreadsheet are not such fields: they may hold more of the user's text
    than a saved tagger should.
    """
    if Path(row.source).suffix.lower() != ".jsonl":
        return {}
    given = as_typed(row).items()
    return {name: value for name, value in given if name.strip().lower() not in (*known, STAMP)}


def as_typed(row: Record) -> dict[str, object]:
    return {name: typed(value) for name, value in row.given.items() or row.fields.items()}


def json_lines(rows: Iterable[Mapping[str, object]]) -> str:
    text = "".join(json.dumps(row, ensure_ascii=False) + "\n" for row in rows)
    return text.encode(errors="backslashreplace").decode()  # half an emoji stays, as JSON's escape
