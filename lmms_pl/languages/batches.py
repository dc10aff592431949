"""A stream, in parts that bound the memory."""

from collections.abc import Callable, Iterable, Iterator
from typing import TypeVar

_Item = TypeVar("_Item")


def batches(
    items: Iterable[_Item], size: Callable[[_Item], int], enough: int
) -> Iterator[list[_Item]]:
    """Each ends with the item that fills it, so nothing is read ahead.

    >>> list(batches(["a", "bcd", "ef", "g", "h"], len, 3))
    [['a', 'bcd'], ['ef', 'g'], ['h']]
    """
    batch, total = [], 0
    for item in items:
        batch.append(item)
        if (total := total + max(1, size(item))) >= enough:
            yield batch
            batch, total = [], 0
    if batch:
        yield batch
