"""Writing files whole or not at all."""

import json
import lzma
import os
import shutil
import stat
from collections.abc import Iterator, Mapping
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path
from typing import Any

from lmms_pl.errors import DataError
from lmms_pl.storage.folders import user_path
from lmms_pl.storage.scratch import scratch_folder

MOST_UNPACKED_XZ = 500_000_000  # bytes


@contextmanager
def staged(path: Path, private: bool = False) -> Iterator[Path]:
    """Yield a scratch path, and move what is made there to `path` if the block succeeds.

    A symlink is followed, and what is replaced hands on its permissions. A device or a pipe cannot
    be replaced, so it is yielded itself.

    Args:
        private: make a new file or folder readable by its owner alone.
    """
    if is_stream(path):
        yield path
        return
    path = path.resolve()
    path.parent.mkdir(parents=True, exist_ok=True)
    with scratch_folder(path) as scratch:
        draft = scratch / path.name
        yield draft
        sync(draft.parent)
        if private:
            make_private(draft)
        _keep_permissions(path, draft)
        if path.is_dir() and draft.is_dir():
            path.rename(scratch / f"{path.name}.old")
        draft.replace(path)


def is_stream(path: Path) -> bool:
    """Whether it is a device, a pipe, or an open descriptor such as `/dev/stdout`."""
    descriptor = path.absolute().parent.as_posix() in ("/dev", "/dev/fd", "/proc/self/fd")
    return path.exists() and not path.is_dir() and (descriptor or not path.is_file())


def make_private(path: Path) -> None:
    """Take all rights from everyone but the owner, for a file or for all that a folder holds."""
    for each in (path, *path.rglob("*")):
        with suppress(PermissionError):  # FAT and some network drives have no permissions
            each.chmod(each.stat().st_mode & stat.S_IRWXU)


def _keep_permissions(old: Path, new: Path) -> None:
    for each in (new, *new.rglob("*")):
        if (replaced := old / each.relative_to(new)).exists():
            before = replaced.stat()
            with suppress(PermissionError):
                each.chmod(before.st_mode & stat.S_IRWXU)
                if each.stat().st_gid != before.st_gid:  # a group's rights are for that group
                    os.chown(each, -1, before.st_gid)
                shutil.copymode(replaced, each)


def sync(folder: Path) -> None:
    """Flush its files to disk, so that a power cut cannot leave one without its contents."""
    for file in filter(Path.is_file, folder.rglob("*")):
        with file.open("rb+") as stream:
            os.fsync(stream.fileno())


def write_text(path: Path, text: str, private: bool = False) -> None:
    with staged(path, private) as draft:
        draft.write_text(text, encoding="utf-8", newline="\n")


def write_together(texts: Mapping[Path, str], private: bool = False) -> None:
    """Replace all of some files or, if the disk refuses any, none. They change in this order."""
    with ExitStack() as stack:
        undo: list[tuple[Path, Path]] = []
        try:
            for path, text in texts.items():
                (path := path.resolve()).parent.mkdir(parents=True, exist_ok=True)
                backup = stack.enter_context(scratch_folder(path)) / path.name
                if path.exists():
                    shutil.copy2(path, backup)
                write_text(path, text, private)
                undo.append((backup, path))
        except BaseException:
            for backup, path in undo:
                backup.replace(path) if backup.exists() else path.unlink()
            raise
    if os.name == "posix":  # so that the new names survive a power cut too
        for folder in {path.parent for _, path in undo}:
            os.fsync(descriptor := os.open(folder, os.O_RDONLY))
            os.close(descriptor)


def write_json(path: Path, value: object) -> None:
    write_text(path, json.dumps(value, indent=1) + "\n")


def read_json(path: Path) -> Any:
    return json.loads(path.read_bytes())


def write_xz(path: Path, content: bytes) -> None:
    path.write_bytes(lzma.compress(content))


def read_xz(path: Path) -> bytes:
    """A compressed file's contents. A damaged one, or one past the limit, raises `ValueError`."""
    try:
        with lzma.open(path) as file:
            content = file.read(MOST_UNPACKED_XZ + 1)
    except (lzma.LZMAError, EOFError) as error:
        raise ValueError(f"{path.name} cannot be unpacked") from error
    if len(content) > MOST_UNPACKED_XZ:
        raise ValueError(f"{path.name} unpacks to over {MOST_UNPACKED_XZ:,} bytes")
    return content


def existing_file(typed: object) -> Path:
    path = user_path(typed)
    if not path.is_file():
        cause = "is a folder, not a file" if path.is_dir() else "does not exist"
        raise DataError(f"{path} {cause}.")
    return path
