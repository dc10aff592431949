"""Child processes, for work that may use up the memory or be killed for that."""

import os
import signal
import threading
from collections.abc import Callable
from concurrent.futures import BrokenExecutor, Future, ProcessPoolExecutor
from contextlib import suppress
from multiprocessing import get_context, parent_process
from typing import Any, TypeVar

from lmms_pl.storage.errors import LmmsError
from lmms_pl.storage.scratch import remove_scratch_folders

_Value = TypeVar("_Value")


class Worker:
    """A child process that is reused from one job to the next, as its imports take seconds."""

    def __init__(self) -> None:
        self._pool: ProcessPoolExecutor | None = None

    def submit(self, work: Callable[..., _Value], *arguments: Any) -> Future[_Value]:
        if self._pool is None:
            self._pool = ProcessPoolExecutor(1, get_context("spawn"), end_with_parent)
            self._pid = self._pool.submit(os.getpid).result()
        self._last: Future[Any] = self._pool.submit(work, *arguments)
        return self._last

    def close(self) -> None:
        """End the process, and so free all its memory. The next job gets a new one."""
        if self._pool is not None:
            if not self._last.done():
                with suppress(ProcessLookupError):
                    os.kill(self._pid, signal.SIGTERM)
            self._pool.shutdown()
            self._pool = None


def end_with_parent() -> None:
    """Make this process exit with its parent. An orphan would keep its devices and cache locks."""
    if parent := parent_process():

        def watch() -> None:
            parent.join()
            remove_scratch_folders()
            os._exit(1)

        threading.Thread(target=watch, daemon=True).start()


def cause_of(error: BaseException) -> str:
    """Describe an error in one line for the user. An `LmmsError` keeps its whole message."""
    if isinstance(error, LmmsError):
        return str(error)
    if isinstance(error, BrokenExecutor) or getattr(error, "signal_name", None) == "SIGKILL":
        return "Its process was killed, most likely for running out of memory."
    lines = str(error).strip().splitlines() or [""]
    if lines[0].startswith("-- Process"):  # torch gives another rank's traceback as the message
        return lines[-1]
    if isinstance(error, OSError):
        return lines[0]
    return f"{type(error).__name__}: {lines[0]}".removesuffix(": ")
