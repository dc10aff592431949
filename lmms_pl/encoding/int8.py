"""Linear layers that multiply in 8-bit integers, which some CPUs do faster than in floats."""

import torch
from torch import Tensor, nn

# Not 127: in bf16, a row's largest value over its scale can round up by one.
_LARGEST = 126

# AVX2 adds pairs of products in 16 bits, which weights of more than 7 bits would overflow.
_LARGEST_FOR_AVX2 = 63
_OUTLIERS = 32  # dimensions of a layer's input that stay in float32


def quantised(rows: Tensor) -> tuple[Tensor, Tensor]:
    """Integers `[rows, width]`, and the scale `[rows, 1]` of each row.

    >>> quantised(torch.tensor([[63.0, -0.9], [0.0, 0.0]]))[0].tolist()
    [[126, -2], [0, 0]]
    """
    largest = rows.abs().amax(dim=1, keepdim=True)
    scales = (largest / _LARGEST).clamp_(min=torch.finfo(rows.dtype).tiny)
    return (rows / scales).round_().to(torch.int8), scales


class Int8Linear(nn.Module):
    """Each subword has its own scale, so that its vector does not depend on its batch."""

    def __init__(self, linear: nn.Linear) -> None:
        super().__init__()
        weight, scales = quantised(linear.weight.data)
        self.weight, self.scales = weight.T.contiguous(), scales.flatten()
        self.bias = torch.zeros_like(self.scales) if linear.bias is None else linear.bias.data

    def forward(self, inputs: Tensor) -> Tensor:
        rows, scales = quantised(inputs.reshape(-1, inputs.shape[-1]))
        outputs = torch._int_mm(rows, self.weight).to(inputs.dtype).mul_(scales)
        torch.addcmul(self.bias, outputs, self.scales, out=outputs)
        return outputs.view(*inputs.shape[:-1], -1)


class SplitInt8Linear(nn.Module):
    """For float32, on a CPU without bf16. Each subword has its own scale and offset.

    A few dimensions of the input are far larger than the others, and would use up the 8 bits. They
    are found in the first input, which must always be the same, and are multiplied in float32.
    """

    def __init__(self, linear: nn.Linear) -> None:
        super().__init__()
        self.linear: nn.Linear | None = linear
        self.weight = torch.empty(0)  # T5 looks at its type

    def forward(self, inputs: Tensor) -> Tensor:
        rows = inputs.reshape(-1, inputs.shape[-1])
        if self.linear is not None:
            self._split(self.linear, rows)
        usual = rows * self.is_usual
        least = usual.amin(dim=1, keepdim=True)
        scales = ((usual.amax(dim=1, keepdim=True) - least) / 255).clamp_(min=1e-12)
        codes = torch.addcmul(0.5 - least / scales, usual, 1 / scales, out=usual).to(torch.uint8)
        outputs: Tensor = torch.ops.onednn.qlinear_pointwise(
            codes, 1.0, 0, *self.packed, None, 1.0, 0, torch.float32, "none", [], ""
        )
        rest = torch.cat([rows[:, self.outliers], least, torch.ones_like(least)], dim=1)
        return outputs.mul_(scales).addmm_(rest, self.exact).view(*inputs.shape[:-1], -1)

    def _split(self, linear: nn.Linear, rows: Tensor) -> None:
        width, weight = rows.shape[1], linear.weight.data
        self.outliers = rows.square().mean(dim=0).topk(min(_OUTLIERS, width // 8)).indices
        self.is_usual = torch.ones(width).index_fill_(0, self.outliers, 0)
        usual = weight * self.is_usual
        scales = (usual.abs().amax(dim=1) / _LARGEST_FOR_AVX2).clamp_(min=1e-12)
        codes = (usual / scales[:, None]).round_()
        packed = torch.ops.onednn.qlinear_prepack(codes.to(torch.int8), [1024, width])
        self.packed = packed, scales, torch.zeros(len(weight), dtype=torch.long)
        bias = torch.zeros(len(weight)) if linear.bias is None else linear.bias.data
        per_offset = codes.sum(dim=1) * scales
        self.exact = torch.cat([weight[:, self.outliers].T, per_offset[None], bias[None]])
        self.linear = None


def quantise_layers(network: nn.Module, floats: torch.dtype) -> None:
    """Replace each `Linear` by an int8 one. Its subclasses may do more, so they are left alone."""
    kind = Int8Linear if floats == torch.bfloat16 else SplitInt8Linear
    for module in list(network.modules()):
        for name, child in module.named_children():
            if type(child) is nn.Linear:
                setattr(module, name, kind(child))
