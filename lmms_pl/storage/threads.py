"""What makes the package safe to use from several threads, and in forked processes."""

import ctypes
import functools
import os
import sys
import threading
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, ExitStack, contextmanager, nullcontext
from contextvars import ContextVar
from time import monotonic, process_time
from typing import TYPE_CHECKING

from threadpoolctl import ThreadpoolController

if TYPE_CHECKING or sys.version_info >= (3, 12):
    from functools import cached_property as cached_property
else:

    class cached_property(functools.cached_property):  # noqa: N801
        """Python 3.11's `cached_property`, without the lock shared by all of a class's objects.

        A property that loads a model would wait for `one_at_a_time` with that lock held, while the
        thread whose turn it is may be waiting for the property.
        """

        def __init__(self, func: Callable[..., object]) -> None:
            super().__init__(func)
            self.lock = nullcontext()


_LOCK = threading.RLock()
_IMPORTED_BY = os.getpid()
_OMP_PAUSE_SOFT = 1  # which keeps OpenMP's settings

_MEASURED_SECONDS = 0.03  # of parallel work, from which the free cores are counted
_BUSY_SHARE = 0.8  # of a core for each thread; with less, they are waiting for each other
# How long fewer threads are used. It doubles while the cores stay taken, so a blip costs little.
_SHORTEST_LIMIT_SECONDS, _LONGEST_LIMIT_SECONDS = 0.025, 3.2


@contextmanager
def one_at_a_time() -> Iterator[None]:
    """Wait until no other thread is loading a model or tagging. It also serves as a decorator.

    There is one lock for the process, since loading a model changes torch's default dtype for a
    while, and all taggers share spaCy's pipeline. The host program's torch settings are set aside
    meanwhile, and given back.
    """
    with _LOCK, ExitStack() as stack:
        if torch := sys.modules.get("torch"):
            if (dtype := torch.get_default_dtype()) != torch.float32:
                torch.set_default_dtype(torch.float32)
                stack.callback(torch.set_default_dtype, dtype)
            if torch.get_default_device().type != "cpu":
                stack.enter_context(torch.device("cpu"))
            for kind in filter(torch.is_autocast_enabled, ("cpu", "cuda")):
                stack.enter_context(torch.autocast(kind, enabled=False))
            if os.getpid() != _IMPORTED_BY:  # a pool's other children need the other cores
                stack.enter_context(torch_threads(1))
            stack.callback(end_torch_helpers)
        yield


@contextmanager
def torch_threads(count: int) -> Iterator[None]:
    """Set torch's number of threads within the block. Small steps are fastest on one."""
    import torch  # slow to import

    if (before := torch.get_num_threads()) == count:
        yield
        return
    torch.set_num_threads(count)
    try:
        yield
    finally:
        torch.set_num_threads(before)


def one_blas_thread() -> AbstractContextManager[object]:
    """Limit NumPy's BLAS to one thread. Its idle threads would spin, and slow the encoder's."""
    limiter: AbstractContextManager[object] = _thread_pools().limit(limits=1, user_api="blas")
    return limiter


@functools.cache
def _thread_pools() -> ThreadpoolController:
    return ThreadpoolController()


class FreeCores:
    """Limits torch's threads to the cores that are really free, measured as torch works.

    OpenMP's threads spin while they wait for each other. So if another process takes a core from
    one of them, every step waits for the scheduler, and all are slower than one thread alone.
    OpenMP's own remedy is read only as torch is imported, and halves the speed of a quiet machine.
    """

    def __init__(self) -> None:
        self._held_back: ContextVar[int | None] = ContextVar("threads", default=None)
        self._limit, self._limited_until = 1, 0.0
        self._next_limit_seconds = _SHORTEST_LIMIT_SECONDS
        self._wall = self._cpu = 0.0

    @property
    def threads(self) -> int:
        """The number of threads that the program has given torch, even if they are held back."""
        import torch  # slow to import

        return self._held_back.get() or torch.get_num_threads()

    @contextmanager
    def held_back(self) -> Iterator[None]:
        """Run torch on one thread within the block, except inside `in_use`."""
        earlier = self._held_back.set(self.threads)
        try:
            with torch_threads(1):
                yield
        finally:
            self._held_back.reset(earlier)

    @contextmanager
    def in_use(self) -> Iterator[None]:
        """Run a block on torch's threads, and use fewer for a while if they lack free cores."""
        threads, start, cpu_start = self.threads, monotonic(), process_time()
        is_limited = start < self._limited_until
        with torch_threads(min(threads, self._limit) if is_limited else threads):
            yield
        if not is_limited:
            self._wall += monotonic() - start
            self._cpu += process_time() - cpu_start
        if self._wall >= _MEASURED_SECONDS:
            if (cores := self._cpu / self._wall) < _BUSY_SHARE * threads:
                self._limit = max(1, int(cores))
                self._limited_until = monotonic() + self._next_limit_seconds
                self._next_limit_seconds = min(2 * self._next_limit_seconds, _LONGEST_LIMIT_SECONDS)
            else:
                self._next_limit_seconds = _SHORTEST_LIMIT_SECONDS
            self._wall = self._cpu = 0.0


free_cores = FreeCores()


def end_torch_helpers() -> None:
    """End the OpenMP threads that torch keeps for the calling thread. It restarts them at need.

    Each calling thread gets helpers of its own. With more helpers than cores, GNU's OpenMP lets
    them sleep between steps, and a sentence takes twice as long. A forked child would wait for its
    parent's helpers for ever.
    """
    if pause := _openmp_pause() if "torch" in sys.modules else None:
        pause(_OMP_PAUSE_SOFT)


@functools.cache
def _openmp_pause() -> Callable[[int], int] | None:
    """Find OpenMP's function that ends its threads, if any: torch can be built without OpenMP."""
    library = ctypes.CDLL(None) if sys.platform == "linux" else None
    return getattr(library, "omp_pause_resource_all", None)


if os.name == "posix":  # so that no child is forked while another thread holds the lock
    os.register_at_fork(
        before=_LOCK.acquire, after_in_parent=_LOCK.release, after_in_child=_LOCK.release
    )
    os.register_at_fork(before=end_torch_helpers)
