"""Writing files whole or not at all."""

import json
import os
import shutil
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from lmms_pl.errors import ConfigError, DataError
from lmms_pl.storage.folders import user_path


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


def existing_file(typed: object) -> Path:
    path = user_path(typed)
    if not path.is_file():
        cause = "is a folder, not a file" if path.is_dir() else "does not exist"
        raise DataError(f"{path} {cause}.")
    return path
