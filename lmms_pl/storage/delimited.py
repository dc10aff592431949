"""The rows of a CSV or TSV file, as people and spreadsheets write them."""

import csv
from collections import deque
from collections.abc import Iterator, Sequence
from itertools import zip_longest
from typing import NamedTuple

from lmms_pl.storage.errors import DataError
from lmms_pl.storage.text import LONGEST

_DELIMITERS = ",;\t"
# With one column there is nothing to separate, and a spreadsheet leaves other delimiters unquoted.
_NO_DELIMITER = "\x1f"


class Header(NamedTuple):
    line: int
    delimiter: str
    names: list[str]  # in lower case
    spaced: bool  # a space follows each delimiter
    typed_names: list[str]
    ending: str  # the last character of its line


def find_header(top: Sequence[str], required: Sequence[str]) -> Header | None:
    """Find the first of a file's top lines that names the required columns, below any title."""
    for number, line in enumerate(top, 1):
        for delimiter in _DELIMITERS:
            names = _names(cells := _cells(line, delimiter))
            if set(required) <= set(names) and _only_titles(top, number, delimiter):
                return Header(
                    number, delimiter, names, f"{delimiter} " in line.strip(), cells, line[-1]
                )
    return None


def _only_titles(top: Sequence[str], number: int, delimiter: str) -> bool:
    """Whether the lines above line `number` are only a title, and not rows of another table."""
    *above, header = (_cells(line, delimiter) for line in top[:number])

    def like_a_row(cells: list[str]) -> bool:
        if len(header) == 1:  # then any text could be a row, as could a part of a wider table
            return any(cells)
        return len(cells) >= len(header) and any(cells[1:])

    if not any(map(like_a_row, above)):
        return True
    # Notes such as `Exported,2024-05-01` stand apart from a table whose own rows stand together.
    below = [_cells(line, delimiter) for line in top[number : number + 1]]
    return not any(above[-1]) and any(map(any, below)) and not _is_header(above, len(header))


def _is_header(rows: list[list[str]], width: int) -> bool:
    """Whether the first of these rows looks like the names of columns: a word for each."""
    first = next(cells for cells in rows if any(cells))
    return len(first) >= width and all(cell.isidentifier() for cell in first) and len(rows) > 2


def rows(lines: Iterator[str], header: Header, source: object) -> Iterator[tuple[int, list[str]]]:
    """The line number and the cells of each row, given the lines below the header.

    A row of empty cells counts, as does a blank line where there is only one column.
    """
    csv.field_size_limit(max(csv.field_size_limit(), LONGEST))
    width = len(header.names)
    delimiter = header.delimiter if width > 1 else _NO_DELIMITER
    taken: list[str] = []  # the lines of the current row
    again: deque[str] = deque()  # lines to read again, as they were not part of the last row

    def feed() -> Iterator[str]:
        while line := again.popleft() if again else next(lines, ""):
            taken.append(line)
            yield line

    number, ending = header.line + 1, header.ending
    while True:
        reader = csv.reader(
            feed(), delimiter=delimiter, skipinitialspace=header.spaced, strict=True
        )
        try:
            if (row := next(reader, None)) is None:
                return
        except csv.Error as error:
            # Most programs write tabs with no quoting, so a field may just start with a quote.
            bare = delimiter == "\t" or (width == 1 and len(taken) == 1)
            if "limit" in str(error) or not bare:
                raise DataError(f"{source}, line {number}: {_quoting_fault(error)}.") from error
            again.extendleft(reversed(taken[1:]))
            del taken[1:]
            row = taken[0].rstrip("\r\n").split(delimiter)
        if len(taken) > 1 and _are_rows(taken, delimiter, width):
            raise DataError(
                f"{source}, line {number}: a quote opens here and closes on line "
                f"{number + len(taken) - 1}, but the lines look like rows of their own. "
                "Put that field in double quotes, and write its own quote twice."
            )
        # Some programs on Windows end each row in CR CR LF, which holds no blank line.
        blank = not "".join(taken).strip(" \r\n") and (
            width > 1 or (ending, taken) == ("\r", ["\r\n"])
        )
        if not blank and not (width > 1 and _names(row) == header.names):
            yield number, row
        number, ending = number + len(taken), taken[-1][-1]
        taken.clear()


def named_cells(names: Sequence[str], row: Sequence[str]) -> dict[str, object]:
    """Map column names to a row's cells. A nameless or repeated column is named by its number.

    >>> named_cells(["", "id", "ID", ""], ["7", "a", "b", ""])
    {'column 1': '7', 'id': 'a', 'ID (column 3)': 'b'}
    """
    cells: dict[str, object] = {}
    taken: set[str] = set()
    for number, (typed, cell) in enumerate(zip_longest(names, row, fillvalue=""), 1):
        if name := typed.strip():
            cells[f"{name} (column {number})" if name.lower() in taken else name] = cell
            taken.add(name.lower())
        elif cell:
            cells[f"column {number}"] = cell
    return cells


def _are_rows(lines: list[str], delimiter: str, width: int) -> bool:
    """Whether the lines that one quoted field spans would each be a whole row if unquoted."""
    split = [line.split(delimiter) for line in lines if line.strip()]
    if width == 1 or len(split) == 1 or any(len(cells) < width for cells in split):
        return False
    # Text seldom has tabs. It does have commas, so those rows must be numbered as well.
    return delimiter == "\t" or all(cells[0].strip().isdecimal() for cells in split)


def _quoting_fault(error: csv.Error) -> str:
    if "limit" in str(error):
        return f"a field is over {LONGEST:,} characters. Close its quote"
    return "a quoted field does not end at its closing quote. In one, write a quote twice"


def _cells(line: str, delimiter: str) -> list[str]:
    (row,) = csv.reader([line[:10_000]], delimiter=delimiter, skipinitialspace=True)
    return [cell.strip() for cell in row]


def _names(row: list[str]) -> list[str]:
    return [cell.strip().lower() for cell in row]
