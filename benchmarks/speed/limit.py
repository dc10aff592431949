"""The most that a model can do: full batches of one length, with no mask or pooling."""

from collections.abc import Iterator
from contextlib import contextmanager
from time import perf_counter

import torch
from torch.nn.modules.module import register_module_forward_hook

from lmms_pl.encoding.devices import usual_max_tokens
from lmms_pl.encoding.model import Model
from lmms_pl.encoding.network import Network
from lmms_pl.lightning.runner import Runner

_SECONDS_OF_A_TURN = 0.5  # or one batch, if that is longer
_SECONDS_BETWEEN_TURNS = 2


class Limit:
    """It takes turns with a pass, so that both meet the same load on a shared machine."""

    def __init__(self, model: Model, runner: Runner, length: int) -> None:
        floats = Runner().dtype if runner.dtype == torch.int8 else runner.dtype
        self.network = model.load_weights(floats).eval().to(runner.device)
        shape = usual_max_tokens(runner.device) // length, length
        self.ids = torch.randint(100, 1000, shape, device=runner.device)
        self.subwords, self.seconds = 0, 0.0
        self._forward()

    @contextmanager
    def taking_turns(self) -> Iterator[None]:
        """Once before, and then between the batches of any pass. `seconds` adds up the turns."""

        def after_forward(module: torch.nn.Module, _inputs: object, vectors: torch.Tensor) -> None:
            nonlocal ended
            if isinstance(module, Network) and perf_counter() - ended > _SECONDS_BETWEEN_TURNS:
                vectors.sum().item()  # what a GPU still has to do is the pass's
                ended = self._turn()

        ended = self._turn()
        with register_module_forward_hook(after_forward):
            yield

    def _turn(self) -> float:
        """Returns the time of its end."""
        start = now = perf_counter()
        while now - start < _SECONDS_OF_A_TURN:
            self._forward()
            self.subwords += self.ids.numel()
            now = perf_counter()
        self.seconds += now - start
        return now

    @torch.no_grad()
    def _forward(self) -> None:
        self.network(self.ids).last_hidden_state[0, 0, 0].item()  # which waits for a GPU
