"""What makes the package safe to use from several threads, and in forked processes."""

import ctypes
import functools
import os
import sys
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager, nullcontext
from typing import TYPE_CHECKING

if TYPE_CHECKING or sys.version_info >= (3, 12):
    from functools import cached_property as cached_property
else:

    class cached_property(functools.cached_property):  # noqa: N801
        """Python 3.11's, without the lock that it holds for all of a class's objects.

        A property that loads a model would wait for `one_at_a_time` with that lock held, while the
        thread whose turn it is may be waiting for the property.
        """

        def __init__(self, func: Callable[..., object]) -> None:
            super().__init__(func)
            self.lock = nullcontext()


_LOCK = threading.RLock()
_IMPORTED_BY = os.getpid()
_OMP_PAUSE_SOFT = 1  # which keeps OpenMP's settings

if os.name == "posix":  # so that no child starts from the middle of another thread's turn
    os.register_at_fork(
        before=_LOCK.acquire, after_in_parent=_LOCK.release, after_in_child=_LOCK.release
    )


@contextmanager
def one_at_a_time() -> Iterator[None]:
    """Wait until no other thread is loading a model or tagging. It also serves as a decorator.

    There is one lock for the process, since loading a model changes torch's default dtype for a
    while, and all taggers share spaCy's pipeline. Little is lost: torch uses every core for a call.
    """
    with _LOCK:
        if os.getpid() != _IMPORTED_BY:  # a forked child would wait for its parent's threads
            import torch  # slow to import

            torch.set_num_threads(1)
        yield


def end_torch_helpers() -> None:
    """End the OpenMP threads that torch keeps for the calling thread. It restarts them at need.

    Call it before leaving the model to another thread, which gets helpers of its own. With more
    helpers than cores, GNU's OpenMP lets them sleep between steps, and a sentence takes far longer.
    """
    if sys.platform == "linux":
        pause = getattr(ctypes.CDLL(None), "omp_pause_resource_all", None)
        if pause is not None:  # torch can be built without OpenMP
            pause(_OMP_PAUSE_SOFT)
