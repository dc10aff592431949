"""Linear layers in float32 or bf16, with the fastest kernel that torch has for the CPU."""

from functools import cache

import torch
from torch import Tensor, nn
from torch.nn.functional import linear

_USUAL_ROWS = 640  # weights are laid out for this many, and serve any number


class FloatLinear(nn.Module):
    """A linear layer that uses oneDNN, with prepacked weights, where that beats `nn.Linear`."""

    def __init__(self, weight: Tensor, bias: Tensor | None) -> None:
        super().__init__()
        self.weight, self.bias = weight.data, None if bias is None else bias.data
        if weight.is_cpu and _onednn_is_faster(weight.dtype):
            self.weight = _laid_out(self.weight)

    def forward(self, rows: Tensor) -> Tensor:
        return (_onednn_linear if self.weight.is_mkldnn else linear)(rows, self.weight, self.bias)


def _laid_out(weight: Tensor) -> Tensor:
    laid_out: Tensor = torch.ops.mkldnn._reorder_linear_weight(weight, _USUAL_ROWS)
    return laid_out


def _onednn_linear(rows: Tensor, weight: Tensor, bias: Tensor | None) -> Tensor:
    outputs: Tensor = torch.ops.mkldnn._linear_pointwise(rows, weight, bias, "none", [], "")
    return outputs


def _onednn_is_faster(dtype: torch.dtype) -> bool:
    """Whether oneDNN's linear kernel works here, and is faster than `nn.Linear`.

    In float32, `nn.Linear` calls MKL, which has half the speed on AMD's CPUs with AVX-512.
    """
    suits_cpu = dtype == torch.bfloat16 or torch.cpu.get_capabilities().get("avx512_f")
    return bool(suits_cpu) and _has_onednn_linear(dtype)


@cache
def _has_onednn_linear(dtype: torch.dtype) -> bool:
    """Whether oneDNN's linear operators, which are private to torch, work as expected here."""
    weight = (torch.arange(64, device="cpu") % 3).view(4, 16).to(dtype)
    bias = weight[:, 0].clone()
    try:
        return _onednn_linear(weight, _laid_out(weight), bias).equal(linear(weight, weight, bias))
    except (AttributeError, RuntimeError, TypeError):
        return False
