"""Reading users' text files."""

import math
import sys
from collections.abc import Iterator
from functools import partial
from pathlib import Path
from typing import NamedTuple

from lmms_pl.storage.errors import ConfigError, DataError

# The most characters in a line or a field. The Bible has under half as many.
LONGEST = 10_000_000

_FLOAT32_MAX = 3.4e38


class Encoding(NamedTuple):
    name: str = "utf-8"
    option: str | None = None  # the option that sets the encoding, for messages

    @property
    def advice(self) -> str:
        if self.option is None:
            return "Save it as UTF-8."
        return f"Name its encoding, as in {self.option}=cp1252, utf-16 or utf-16-le."


UTF8 = Encoding()


def text_lines(path: Path | None, encoding: Encoding = UTF8) -> Iterator[str]:
    """Every line of a file, or of standard input, with its ending."""
    name = path or "Standard input"
    try:
        source = path or sys.stdin.fileno()
        with open(source, encoding=str(encoding.name), newline="", closefd=bool(path)) as file:
            for number, line in enumerate(iter(partial(file.readline, LONGEST + 1), ""), 1):
                if len(line) > LONGEST:
                    raise DataError(f"{name}, line {number}: it is over {LONGEST:,} characters.")
                if 4 * line.count("\0") >= len(line):
                    raise UnicodeError("UTF-16 decodes as UTF-8, with a NUL beside each letter")
                yield line.removeprefix("\ufeff")
    except UnicodeError as error:
        raise DataError(f"{name} is not {encoding.name.upper()} text. {encoding.advice}") from error
    except LookupError as error:
        raise ConfigError(f"{encoding.option}={encoding.name} is not an encoding.") from error
    except OSError as error:
        raise DataError(f"Cannot read {name}: {error.strerror}.") from error


def numbered_lines(path: Path, encoding: Encoding = UTF8) -> Iterator[tuple[int, str]]:
    """The lines that are not blank, stripped, with their numbers."""
    stripped = enumerate(map(str.strip, text_lines(path, encoding)), 1)
    return ((number, line) for number, line in stripped if line)


def parse_number(text: str, path: Path, line: int) -> float:
    try:
        number = float(text)
    except ValueError:
        number = math.nan
    if not abs(number) < _FLOAT32_MAX:
        raise DataError(f"{path}, line {line}: {text[:40]!r} is not a number such as 0.25.")
    return number
