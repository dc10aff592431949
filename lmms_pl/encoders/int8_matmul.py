"""Int8 matrix multiplication on the CPU, through oneDNN."""

from collections.abc import Callable
from functools import cache

import torch
from torch import Tensor

Product = Callable[[Tensor], Tensor]

_VNNI = ("avx512_vnni", "avx_vnni", "amx_int8")
_USUAL_ROWS = 512  # weights are laid out for this many, and serve any number

_INPUT_AS_IT_IS = 1.0, 0  # its scale and zero point
_OUTPUT_IN_FLOATS = 1.0, 0, torch.float32, "none", (), ""
_POINTWISE = (1, 1), (0, 0), (1, 1), 1  # a convolution's stride, padding, dilation and groups


def largest_weight() -> int:
    """Return the largest magnitude that a quantised weight may have on this CPU.

    Without VNNI, pairs of products are added in 16 bits, which 8-bit weights would overflow.
    """
    return 127 if _has_any(*_VNNI) else 63


def int8_matmul(weights: Tensor, scales: Tensor, bias: Tensor) -> Product:
    """A function from uint8 `[rows, inputs]` to `rows @ weights.T * scales + bias`, in float32.

    Args:
        weights: int8 `[outputs, inputs]`, none beyond `largest_weight`.
        scales, bias: `[outputs]`.
    """
    terms = scales, torch.zeros_like(scales, dtype=torch.long), bias
    beyond_avx2 = _has_any("avx512_f", *_VNNI)
    return (_as_matrix_product if beyond_avx2 else _as_convolution)(weights, terms)


@cache
def has_int8_matmul() -> bool:
    """Whether torch's int8 matmul operators, which are private, work as expected here."""
    weights = torch.arange(-32, 32, dtype=torch.int8, device="cpu").view(4, 16)
    rows, scales = weights.view(torch.uint8), torch.arange(1, 5, device="cpu").float()
    try:
        found = int8_matmul(weights, scales, scales)(rows)
        return found.equal(rows.float() @ weights.float().T * scales + scales)
    except (AttributeError, RuntimeError, TypeError):
        return False


def _as_matrix_product(weights: Tensor, terms: tuple[Tensor, ...]) -> Product:
    packed = torch.ops.onednn.qlinear_prepack(weights, [_USUAL_ROWS, weights.shape[1]])
    return lambda rows: torch.ops.onednn.qlinear_pointwise(
        rows, *_INPUT_AS_IT_IS, packed, *terms, *_OUTPUT_IN_FLOATS
    )


def _as_convolution(weights: Tensor, terms: tuple[Tensor, ...]) -> Product:
    """Return the matmul as a 1x1 convolution, with the rows as the pixels of a one-line image.

    With only AVX2, oneDNN's matrix product lays the weights out anew at each call, which nearly
    doubles its time for one sentence. Its convolution gives the same numbers without that.
    """
    usual_shape = 1, weights.shape[1], 1, _USUAL_ROWS
    packed = torch.ops.onednn.qconv_prepack(
        weights[:, :, None, None], terms[0], *_INPUT_AS_IT_IS, *_POINTWISE, usual_shape
    )

    def product(rows: Tensor) -> Tensor:
        image = rows[None, None].permute(0, 3, 1, 2)
        outputs: Tensor = torch.ops.onednn.qconv_pointwise(
            image, *_INPUT_AS_IT_IS, packed, *terms, *_POINTWISE, *_OUTPUT_IN_FLOATS
        )
        return outputs.permute(0, 2, 3, 1).reshape(len(rows), -1)

    return product


def _has_any(*instructions: str) -> bool:
    return any(map(torch.cpu.get_capabilities().get, instructions))
