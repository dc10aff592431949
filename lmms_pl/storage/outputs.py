"""Checks on what `output=` names, made before any work is spent on it."""

import os
import stat
from collections.abc import Iterable, Sequence
from pathlib import Path

from lmms_pl.errors import ConfigError
from lmms_pl.storage.files import is_stream


def check_output(path: Path, contents: Sequence[str] | None = None) -> None:
    """Refuse an output that cannot be written, or a folder that holds other people's files.

    Args:
        contents: for a folder, all the paths that it will hold. The first marks it as ours.
    """
    if path.exists() and path.is_dir() != (contents is not None):
        kinds = ("a folder", "a file") if path.is_dir() else ("a file", "a folder")
        raise ConfigError("output={} is {}, and this task writes {}.".format(path, *kinds))
    if path.exists() and not os.access(path, os.W_OK):
        raise ConfigError(f"output={path} cannot be written: it is read-only.")
    if is_stream(path):
        return
    ours = contents if contents and (path / contents[0]).exists() else ()
    held = (file.relative_to(path).as_posix() for file in path.glob("**/*"))
    if name := next((name for name in held if name not in ours), None):
        raise ConfigError(f"output={path} holds other files, such as {name}. Name a new folder.")
    parent = next(folder for folder in path.resolve().parents if folder.exists())
    if not (parent.is_dir() and os.access(parent, os.W_OK)):
        raise ConfigError(f"output={path} cannot be written: {parent} is not a writable folder.")


def check_spares(output: Path, inputs: Iterable[Path]) -> None:
    """Refuse an output that is one of the files that the run reads, by any name, or holds one."""
    if not output.exists():
        return
    for file in filter(Path.is_file, inputs):
        if file.samefile(output):
            raise ConfigError(f"output={output} is the input {file}. Name another file.")
        if file.resolve().is_relative_to(output.resolve()):
            raise ConfigError(f"output={output} holds the input {file}. Name another folder.")


def any_private(files: Iterable[Path]) -> bool:
    """Whether some file is not readable by everyone, so that what derives from it must not be."""
    return any(not file.stat().st_mode & stat.S_IROTH for file in files if file.is_file())
