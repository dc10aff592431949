"""Linear layers that multiply in 8-bit integers, which many CPUs do twice as fast as in floats."""

import torch
from torch import Tensor, nn
from torch.nn.functional import linear

from lmms_pl.encoders.int8_matmul import int8_matmul, largest_weight

_LARGEST = 127

# Most of GELU's values are near zero, so zero must have a code of its own, or their errors add up.
_LEAST_OF_GELU, _ZERO_OF_GELU = -0.17, 24
_TINY = 1e-12


class Int8Linear(nn.Module):
    """A linear layer that multiplies in int8, with float32 inputs and outputs.

    Each subword has its own scale, so its result does not depend on its batch.

    A few dimensions of the input are far larger than the others, and would use up the 8 bits. So
    each dimension is first centred and scaled, and the weights make up for that. The statistics
    are those of the first input, which must always be the same.

    Args:
        after_gelu: the input is hardly ever negative, so most of the 256 codes serve its positive
            values. The input is overwritten.
    """

    def __init__(self, weight: Tensor, bias: Tensor | None, after_gelu: bool = False) -> None:
        super().__init__()
        self.weight, self.after_gelu = weight.data, after_gelu
        self.bias = torch.zeros(len(weight)) if bias is None else bias.data

    def forward(self, inputs: Tensor) -> Tensor:
        rows = inputs.reshape(-1, inputs.shape[-1])
        outputs = self._quantise_weights(rows) if self.weight.numel() else self._multiply(rows)
        return outputs.view(*inputs.shape[:-1], -1)

    def _multiply(self, rows: Tensor) -> Tensor:
        if self.after_gelu:
            steps = rows.amax(dim=1, keepdim=True) / (255 - _ZERO_OF_GELU)
            steps.clamp_(min=-_LEAST_OF_GELU / _ZERO_OF_GELU)
            rows.mul_(1 / steps).sub_(128 - _ZERO_OF_GELU)
        else:
            rows = torch.addcmul(self.shift, rows, self.gain)
            steps = (rows.abs().amax(dim=1, keepdim=True) + _TINY) / _LARGEST
            rows.mul_(1 / steps)
        # oneDNN is fast only on unsigned bytes, and torch converts fast only to signed ones.
        # Flipping the top bit adds 128.
        outputs = self.product(rows.round_().to(torch.int8).view(torch.uint8).bitwise_xor_(128))
        return torch.addcmul(self.bias, outputs, steps, out=outputs)

    def _quantise_weights(self, rows: Tensor) -> Tensor:
        """Quantise the weights by the statistics of the first rows. Return their exact outputs."""
        weight, exact = self.weight, linear(rows, self.weight, self.bias)
        if self.after_gelu:
            scaled, zero = weight.clone(), _ZERO_OF_GELU
        else:
            mean, spread = rows.mean(dim=0), rows.std(dim=0, correction=0)
            spread = spread.clamp(min=max(float(spread.median()), _TINY))
            # Half of each dimension's excess moves to the weights (Xiao et al., SmoothQuant).
            self.gain = ((weight.square().sum(dim=0).sqrt() + _TINY) / spread).sqrt()
            self.shift, self.bias = -mean * self.gain, self.bias + weight @ mean
            scaled, zero = weight / self.gain, 128
        largest = largest_weight()
        steps = torch.maximum(scaled.amax(dim=1), -scaled.amin(dim=1)).add_(_TINY) / largest
        codes = scaled.mul_(1 / steps[:, None]).round_()
        self.product = int8_matmul(codes.to(torch.int8), steps, -zero * codes.sum(dim=1) * steps)
        self.weight = torch.empty(0)  # T5 looks at its type
        return exact


def quantise_layers(network: nn.Module) -> None:
    """Replace each `Linear` by an int8 one. Its subclasses may do more, so they are left alone."""
    for module in list(network.modules()):
        for name, child in module.named_children():
            if type(child) is nn.Linear:
                setattr(module, name, Int8Linear(child.weight, child.bias))
