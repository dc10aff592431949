"""Sharing a CPU's cores among whole pieces of work, where torch would share each small step."""

from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from typing import TypeVar

import torch

_Piece = TypeVar("_Piece")
_Result = TypeVar("_Result")


def side_by_side(
    work: Callable[[_Piece], _Result], pieces: Sequence[_Piece], workers: int
) -> list[_Result]:
    """Each piece's result. The workers divide the caller's threads, and never wait for each other.

    >>> side_by_side(abs, [-1, 2, -3], workers=2)
    [1, 2, 3]
    """
    if (workers := min(workers, len(pieces))) <= 1:
        return list(map(work, pieces))
    threads = torch.get_num_threads()

    def take_a_share() -> None:
        torch.get_num_threads()  # or torch would set this thread's number anew at its first step
        torch.set_num_threads(max(1, threads // workers))

    try:
        with ThreadPoolExecutor(workers, initializer=take_a_share) as pool:
            return list(pool.map(work, pieces))
    finally:
        torch.set_num_threads(threads)  # which is also the number for any thread that starts later
