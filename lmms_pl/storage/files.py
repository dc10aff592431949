"""Reading users' text files, and writing files whole or not at all."""

import json
import math
import os
import shutil
import sys
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from lmms_pl.errors import ConfigError, DataError
from lmms_pl.storage.folders import user_path

_FLOAT32_MAX = 3.4e38


@contextmanager
def staged(path: Path) -> Iterator[Path]:
    """Yield a scratch path, and rename what is made there to `path` if the block succeeds.

    Where several processes may want the same path, the caller holds a lock.
    """
    scratch = path.with_name(f".{path.name}.lmms-partial")
    shutil.rmtree(scratch, ignore_errors=True)
    scratch.mkdir(parents=True)
    try:
        yield scratch / path.name
        sync(scratch)
        if path.is_dir() and (scratch / path.name).is_dir():
            path.rename(scratch / f"{path.name}.old")
        (scratch / path.name).replace(path)
    finally:
        shutil.rmtree(scratch, ignore_errors=True)


def sync(folder: Path) -> None:
    """Or a power cut could leave a file with its name and size, but without its contents."""
    for file in filter(Path.is_file, folder.rglob("*")):
        with file.open("rb+") as stream:
            os.fsync(stream.fileno())


def check_output(path: Path, contents: Sequence[str] | None = None) -> None:
    """Refuse, before any work is spent on it, an output that `staged` cannot or must not replace.

    Args:
        contents: for a folder, all the paths that it will hold. The first marks it as ours.
    """
    if path.exists() and path.is_dir() != (contents is not None):
        kinds = ("a folder", "a file") if path.is_dir() else ("a file", "a folder")
        raise ConfigError("output={} is {}, and this task writes {}.".format(path, *kinds))
    ours = contents if contents and (path / contents[0]).exists() else ()
    held = (file.relative_to(path).as_posix() for file in path.glob("**/*"))
    if name := next((name for name in held if name not in ours), None):
        raise ConfigError(f"output={path} holds other files, such as {name}. Name a new folder.")
    parent = next(folder for folder in path.absolute().parents if folder.exists())
    if not (parent.is_dir() and os.access(parent, os.W_OK)):
        raise ConfigError(f"output={path} cannot be written: {parent} is not a writable folder.")


def write_text(path: Path, text: str) -> None:
    with staged(path) as draft:
        draft.write_text(text, encoding="utf-8", newline="\n")


def write_json(path: Path, value: object) -> None:
    write_text(path, json.dumps(value, indent=1) + "\n")


def read_json(path: Path) -> Any:
    return json.loads(path.read_bytes())


def numbered_lines(path: Path) -> Iterator[tuple[int, str]]:
    """The lines of a text file that are not blank, stripped, with their line numbers."""
    try:
        with path.open(encoding="utf-8-sig") as lines:
            yield from ((n, line.strip()) for n, line in enumerate(lines, 1) if line.strip())
    except UnicodeDecodeError as error:
        raise DataError(f"{path} is not UTF-8 text. Save it as UTF-8.") from error
    except OSError as error:
        raise DataError(f"Cannot read {path}: {error.strerror}.") from error


def text_lines(path: Path | None, encoding: str, option: str) -> Iterator[str]:
    """Every line of a file, or of standard input, with its ending. `option` sets the encoding."""
    name = path or "Standard input"
    try:
        source = path or sys.stdin.fileno()
        with open(source, encoding=str(encoding), newline="", closefd=bool(path)) as lines:
            yield from (line.removeprefix("\ufeff") for line in lines)
    except UnicodeError as error:
        raise DataError(
            f"{name} is not {encoding} text. Name its encoding, as in {option}=cp1252 or utf-16."
        ) from error
    except LookupError as error:
        raise ConfigError(f"{option}={encoding} is not an encoding such as cp1252.") from error
    except OSError as error:
        raise DataError(f"Cannot read {name}: {error.strerror}.") from error


def existing_file(typed: object) -> Path:
    path = user_path(typed)
    if not path.is_file():
        cause = "is a folder, not a file" if path.is_dir() else "does not exist"
        raise DataError(f"{path} {cause}.")
    return path


def parse_number(text: str, path: Path, line: int) -> float:
    try:
        number = float(text)
    except ValueError:
        number = math.nan
    if not abs(number) < _FLOAT32_MAX:
        raise DataError(f"{path}, line {line}: {text[:40]!r} is not a number such as 0.25.")
    return number
