"""Rows that this package saves for users to edit: their stamp, and the user's own fields."""

import json
from collections.abc import Collection, Iterable, Mapping
from pathlib import Path

from lmms_pl.storage.records import Record, typed

STAMP = "lmms_pl"  # the field that says in which format, and for which inventory, a row was saved
FORMAT = 1


def stamp_of(row: Record) -> Mapping[str, object]:
    """Return a row's stamp, which is empty if it has none. A later release's row is refused."""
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
