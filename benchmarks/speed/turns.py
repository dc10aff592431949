"""Rivals that take turns with a pass, so that all meet the same load on a shared machine."""

from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager
from time import perf_counter

import torch
from torch.nn.modules.module import register_module_forward_hook

from benchmarks.speed.rivals import Forward
from lmms_pl.encoders.network import Network

_SECONDS_OF_A_TURN = 0.5  # or one batch, if that is longer
_SECONDS_BETWEEN_TURNS = 6


class Turns:
    """Times some rivals, each on `ids`, which is a full batch with no padding."""

    def __init__(self, rivals: dict[str, Forward], ids: torch.Tensor) -> None:
        self.rivals, self.inputs = rivals, (ids, torch.ones_like(ids))
        self.subwords, self.seconds = Counter[str](), Counter[str]()
        for forward in rivals.values():
            forward(*self.inputs)

    def speeds(self) -> dict[str, float]:
        """Return each rival's speed, in subwords a second."""
        return {name: self.subwords[name] / self.seconds[name] for name in self.rivals}

    @contextmanager
    def taken(self) -> Iterator[None]:
        """Give the rivals a turn on entry, and then between the batches of any pass within."""

        def after_forward(module: torch.nn.Module, _inputs: object, vectors: torch.Tensor) -> None:
            nonlocal ended
            if isinstance(module, Network) and perf_counter() - ended > _SECONDS_BETWEEN_TURNS:
                vectors.sum().item()  # what a GPU still has to do is the pass's
                ended = self._round()

        ended = self._round()
        with register_module_forward_hook(after_forward):
            yield

    def _round(self) -> float:
        """Give each rival one turn, and return the time at which the last one ended."""
        for name, forward in self.rivals.items():
            start = now = perf_counter()
            while now - start < _SECONDS_OF_A_TURN:
                forward(*self.inputs)
                self.subwords[name] += self.inputs[0].numel()
                now = perf_counter()
            self.seconds[name] += now - start
        return perf_counter()
