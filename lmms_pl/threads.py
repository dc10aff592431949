"""What makes the package safe to use from several threads, and in forked processes."""

import os
import threading
from collections.abc import Iterator
from contextlib import contextmanager

_LOCK = threading.RLock()
_IMPORTED_BY = os.getpid()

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
