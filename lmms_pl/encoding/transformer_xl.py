"""Transformer-XL, which transformers last shipped in 4.57, in a state that does not run."""

from collections.abc import Callable
from typing import Any

import torch
from torch import Tensor, nn
from torch.overrides import TorchFunctionMode


class TransformerXl(nn.Module):
    """Transformer-XL, in float32: it counts its 1,600 positions in the type of its weights."""

    def __init__(self, network: nn.Module) -> None:
        super().__init__()
        self.network = network

    def forward(self, ids: Tensor, output_hidden_states: bool) -> Any:
        """Run the model without a mask. It never looks to the right, so padding cannot reach it."""
        with _CastablePositions():
            return self.network(ids, output_hidden_states=output_hidden_states)


class _Positions(Tensor):
    """The model calls `type_as(dtype=…)` on its positions, where it means `to`."""

    def type_as(self, dtype: torch.dtype) -> Tensor:  # type: ignore[override]
        return self.as_subclass(Tensor).to(dtype)


class _CastablePositions(TorchFunctionMode):
    """Within it, in this thread alone, `torch.arange` gives `_Positions`."""

    def __torch_function__(
        self, func: Callable[..., Any], types: Any, args: Any = (), kwargs: Any = None
    ) -> Any:
        result = func(*args, **kwargs or {})
        return result.as_subclass(_Positions) if func is torch.arange else result
