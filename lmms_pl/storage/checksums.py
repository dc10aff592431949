"""The size and checksum of each file in a folder, by which damage to them is noticed."""

import zlib
from pathlib import Path

from lmms_pl.storage.files import read_json, write_json

CHECKSUMS = "seal.json"  # the name is part of the format of sense tables

_BLOCK = 2**22


def write_checksums(folder: Path) -> None:
    files = sorted(file for file in folder.rglob("*") if file.is_file() and file.name != CHECKSUMS)
    write_json(
        folder / CHECKSUMS,
        {
            file.relative_to(folder).as_posix(): {
                "bytes": file.stat().st_size,
                "modified": file.stat().st_mtime_ns,
                "crc32": _checksum(file),
            }
            for file in files
        },
    )


def damage(folder: Path) -> str | None:
    """Describe how a folder's files differ from their checksums, or return None if they match.

    A file is read only if its modification time has changed.
    """
    try:
        for name, recorded in read_json(folder / CHECKSUMS).items():
            if not (file := folder / name).is_file():
                return f"{name} is missing"
            found = file.stat()
            untouched = found.st_mtime_ns == recorded["modified"]
            if found.st_size != recorded["bytes"]:
                return f"{name} has {found.st_size:,} bytes, and should have {recorded['bytes']:,}"
            if not untouched and _checksum(file) != recorded["crc32"]:
                return f"{name} has changed"
    except (FileNotFoundError, ValueError, KeyError, TypeError, AttributeError):
        return f"{CHECKSUMS} cannot be read"
    return None


def _checksum(file: Path) -> int:
    checksum = 0
    with file.open("rb") as stream:
        while block := stream.read(_BLOCK):
            checksum = zlib.crc32(block, checksum)
    return checksum
