"""Keeping Python's garbage collector out of the way while something large loads."""

import gc
from collections.abc import Iterator
from contextlib import contextmanager


@contextmanager
def collector_paused() -> Iterator[None]:
    """Disable the garbage collector within the block.

    Loading makes many lasting objects, and the collector would walk them again and again.
    """
    running = gc.isenabled()
    gc.disable()
    try:
        yield
    finally:
        if running:
            if not gc.get_freeze_count():  # or the program's own frozen objects would thaw
                # This moves the new objects to the oldest generation, and walks none of them.
                gc.freeze()
                gc.unfreeze()
            gc.enable()
