"""Linear layers that multiply in 8-bit integers, which some CPUs do faster than in bf16."""

import torch
from torch import Tensor, nn

# Not 127: in bf16, a row's largest value over its scale can round up by one.
_LARGEST = 126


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


def quantise_layers(network: nn.Module) -> None:
    """Replace each `Linear` by an int8 one. Its subclasses may do more, so they are left alone."""
    for module in list(network.modules()):
        for name, child in module.named_children():
            if type(child) is nn.Linear:
                setattr(module, name, Int8Linear(child))
