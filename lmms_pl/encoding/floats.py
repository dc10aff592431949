"""Linear layers in float32 or bf16, with the fastest kernel that torch has for the CPU."""

import torch
from torch import Tensor, nn
from torch.nn.functional import linear

_USUAL_ROWS = 640  # weights are laid out for this many, and serve any number


class FloatLinear(nn.Module):
    """Where oneDNN beats an ordinary `Linear`, it multiplies by weights that are laid out once."""

    def __init__(self, weight: Tensor, bias: Tensor | None) -> None:
        super().__init__()
        self.weight, self.bias = weight.data, None if bias is None else bias.data
        if weight.is_cpu and _onednn_is_faster(weight.dtype):
            self.weight = torch.ops.mkldnn._reorder_linear_weight(self.weight, _USUAL_ROWS)

    def forward(self, rows: Tensor) -> Tensor:
        if not self.weight.is_mkldnn:
            return linear(rows, self.weight, self.bias)
        product = torch.ops.mkldnn._linear_pointwise
        outputs: Tensor = product(rows, self.weight, self.bias, "none", [], "")
        return outputs


def _onednn_is_faster(dtype: torch.dtype) -> bool:
    """In float32 a `Linear` calls MKL, which has half the speed on AMD's CPUs with AVX-512."""
    if dtype == torch.bfloat16:
        return bool(torch.ops.mkldnn._is_mkldnn_bf16_supported())
    return bool(torch.cpu.get_capabilities().get("avx512_f"))
