"""A record of a folder's files, by which damage to them is noticed."""

import zlib
from pathlib import Path

from lmms_pl.storage.files import read_json, write_json

SEAL = "seal.json"

_BLOCK = 2**22


def seal(folder: Path) -> None:
    files = sorted(file for file in folder.rglob("*") if file.is_file() and file.name != SEAL)
    files = [file for file in files if not file.parent.name.startswith(".")]  # unfinished writes
    write_json(
        folder / SEAL,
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
    """What is wrong, if anything. Gigabytes are read only if their time has changed."""
    try:
        for name, sealed in read_json(folder / SEAL).items():
            if not (file := folder / name).is_file():
                return f"{name} is missing"
            found = file.stat()
            untouched = found.st_mtime_ns == sealed["modified"]
            if found.st_size != sealed["bytes"]:
                return f"{name} has {found.st_size:,} bytes, and should have {sealed['bytes']:,}"
            if not untouched and _checksum(file) != sealed["crc32"]:
                return f"{name} has changed"
    except (FileNotFoundError, ValueError, KeyError, TypeError, AttributeError):
        return f"{SEAL} cannot be read"
    return None


def _checksum(file: Path) -> int:
    checksum = 0
    with file.open("rb") as stream:
        while block := stream.read(_BLOCK):
            checksum = zlib.crc32(block, checksum)
    return checksum
