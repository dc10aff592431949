"""Scratch folders, which may hold a user's text and so must not outlive their process."""

import os
import shutil
import signal
import threading
import zlib
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from tempfile import mkdtemp

from filelock import FileLock

PARTIAL = ".lmms-partial"  # ends the name of a scratch folder

_FATAL_SIGNALS = [getattr(signal, name) for name in ("SIGTERM", "SIGHUP") if hasattr(signal, name)]
_owners: dict[Path, int] = {}  # by scratch folder, the pid that made it (a fork has another)


@contextmanager
def scratch_folder(beside: Path) -> Iterator[Path]:
    """Yield a hidden, private folder next to a path, and remove it afterwards.

    SIGTERM and SIGHUP remove it too, before they end the process. If the process is killed
    outright, the next scratch folder for the same path removes it.
    """
    prefix, lock_name = f".{zlib.crc32(os.fsencode(beside.name)):08x}-", f"{beside.name[:9]}.lock"
    for abandoned in beside.parent.glob(f"{prefix}*{PARTIAL}"):
        with suppress(OSError):  # it is in use, or another user's
            if (abandoned / lock_name).exists():
                with FileLock(abandoned / lock_name, blocking=False):
                    shutil.rmtree(abandoned)
    with _removing_on_signals():
        folder = Path(mkdtemp(PARTIAL, prefix, beside.parent))
        _owners[folder] = os.getpid()
        try:
            with FileLock(folder / lock_name):
                (inner := folder / "draft").mkdir()
                yield inner
        finally:
            shutil.rmtree(folder, ignore_errors=True)
            del _owners[folder]


def remove_scratch_folders() -> None:
    """Remove this process's scratch folders, before it ends without running `finally` blocks."""
    for folder, owner in list(_owners.items()):
        if owner == os.getpid():
            shutil.rmtree(folder, ignore_errors=True)


@contextmanager
def _removing_on_signals() -> Iterator[None]:
    """Remove scratch folders on a fatal signal, if the program has left its default handler."""
    is_main = threading.current_thread() is threading.main_thread()
    handled = [n for n in _FATAL_SIGNALS if is_main and signal.getsignal(n) == signal.SIG_DFL]
    for number in handled:
        signal.signal(number, _remove_and_die)
    try:
        yield
    finally:
        for number in handled:
            signal.signal(number, signal.SIG_DFL)


def _remove_and_die(number: int, _frame: object) -> None:
    remove_scratch_folders()
    signal.signal(number, signal.SIG_DFL)
    signal.raise_signal(number)
