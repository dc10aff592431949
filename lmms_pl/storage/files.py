"""Writing files atomically, and checking an `output=` before any work is spent on it."""

import json
import lzma
import os
import shutil
import stat
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path
from typing import Any

from lmms_pl.storage.errors import ConfigError, DataError
from lmms_pl.storage.folders import user_path
from lmms_pl.storage.scratch import scratch_folder

MOST_UNPACKED_XZ = 500_000_000  # bytes


@contextmanager
def staged(path: Path, private: bool = False) -> Iterator[Path]:
    """Yield a scratch path, and move what is made there to `path` if the block succeeds.

    A symlink is followed, and a new file keeps the permissions of the one that it replaces. A
    device or a pipe cannot be replaced, so its own path is yielded.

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
    """Whether a path is a device, a pipe, or an open descriptor such as `/dev/stdout`."""
    descriptor = path.absolute().parent.as_posix() in ("/dev", "/dev/fd", "/proc/self/fd")
    return path.exists() and not path.is_dir() and (descriptor or not path.is_file())


def make_private(path: Path) -> None:
    """Remove all permissions but the owner's, from a file or from a folder and its contents."""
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
    """Flush a folder's files to disk, so that a power cut cannot leave one without contents."""
    for file in filter(Path.is_file, folder.rglob("*")):
        with file.open("rb+") as stream:
            os.fsync(stream.fileno())


def write_text(path: Path, text: str, private: bool = False) -> None:
    with staged(path, private) as draft:
        draft.write_text(text, encoding="utf-8", newline="\n")


def write_together(texts: Mapping[Path, str], private: bool = False) -> None:
    """Write several files in the given order. If any write fails, undo the earlier ones."""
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
    """Decompress an xz file. Raise `ValueError` if it is damaged or over `MOST_UNPACKED_XZ`."""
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


def check_output(path: Path, contents: Sequence[str] | None = None) -> None:
    """Refuse an output that cannot be written, or a folder that holds other people's files.

    Args:
        contents: for a folder, all the paths that it will hold. An existing folder that has the
            first of them counts as an earlier output of this package.
    """
    if path.exists() and path.is_dir() != (contents is not None):
        kinds = ("a folder", "a file") if path.is_dir() else ("a file", "a folder")
        raise ConfigError("output={} is {}, and this task writes {}.".format(path, *kinds))
    if path.exists() and not os.access(path, os.W_OK):
        raise ConfigError(f"output={path} cannot be written: it is read-only.")
    if is_stream(path):
        return
    earlier_output = contents if contents and (path / contents[0]).exists() else ()
    held = (file.relative_to(path).as_posix() for file in path.glob("**/*"))
    if name := next((name for name in held if name not in earlier_output), None):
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
    """Whether any file is not world-readable, in which case its outputs must not be either."""
    return any(not file.stat().st_mode & stat.S_IROTH for file in files if file.is_file())
