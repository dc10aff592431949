"""Opening the binary formats: their optional libraries, their limits and their failures."""

import shlex
import sys
import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from importlib import import_module
from pathlib import Path
from typing import Any
from zipfile import ZipFile

from lmms_pl.storage.errors import LmmsError
from lmms_pl.text.documents.document import Reading, UnreadableError

# In bytes.
LARGEST_FILE = 500_000_000
LARGEST_UNPACKED = 200_000_000  # of a zip file's contents, apart from its pictures and media

_MEDIA = (".png", ".jpg", ".jpeg", ".gif", ".tif", ".tiff", ".emf", ".mp3", ".mp4", ".otf", ".ttf")
_MOST_MEDIA_RATIO = 20  # media are compressed already, so what shrinks more is not media


def library(name: str, file: Reading) -> Any:
    """Import a library of the `documents` extra, or say how to install it."""
    try:
        return import_module(name)
    except ImportError as error:
        raise UnreadableError(
            f"{file.name} needs this package's documents extra: pip install 'lmms-pl[documents]', "
            f"or {shlex.quote(sys.executable)} -m pip install {name}"
        ) from error


def checked_path(file: Reading) -> Path:
    if file.path is None or not file.path.is_file():
        raise UnreadableError(f"{file.name} is a pipe, and this format is read only from a file.")
    if file.path.stat().st_size > LARGEST_FILE:
        raise UnreadableError(f"{file.name} is over {LARGEST_FILE:,} bytes. Split it.")
    return file.path


def checked_zip(file: Reading) -> ZipFile:
    """The file as a zip archive, unless it would unpack to more than the limit."""
    with ZipFile(checked_path(file)) as archive:
        unpacked = sum(
            member.file_size
            for member in archive.infolist()
            if not member.filename.lower().endswith(_MEDIA)
            or member.file_size > _MOST_MEDIA_RATIO * member.compress_size
        )
    if unpacked > LARGEST_UNPACKED:
        raise UnreadableError(f"{file.name} unpacks to over {LARGEST_UNPACKED:,} bytes. Split it.")
    return ZipFile(checked_path(file))


@contextmanager
def explaining_failures(file: Reading, kind: str) -> Iterator[None]:
    """Turn any error of a format's library into `UnreadableError`, and hide openpyxl's warnings.

    The libraries raise errors of any class for a damaged file, and warn of its styles.
    """
    warnings.filterwarnings("ignore", module="openpyxl")
    try:
        yield
    except LmmsError:
        raise
    except Exception as error:
        raise UnreadableError(
            f"{file.name} cannot be read as {kind}: it is damaged, has a password, or is of "
            f"another format ({str(error)[:200] or type(error).__name__})."
        ) from error
