"""Attention that rounds a sentence alike, whether it is alone or padded in a batch."""

from collections.abc import Callable
from typing import Any

import torch
from torch import Tensor
from torch.nn.functional import pad, scaled_dot_product_attention
from torch.overrides import TorchFunctionMode

# The CPU's kernel takes subwords in blocks, and what is left over from them one by one. In
# bf16 the two ways round differently, by enough to turn a near tie between senses.
_BLOCK = 16


class WholeBlocks(TorchFunctionMode):
    """Within this context, attention adds masked subwords until none is left over from a block."""

    def __torch_function__(
        self, func: Callable[..., Any], types: Any, args: Any = (), kwargs: Any = None
    ) -> Any:
        return (_attend if func is scaled_dot_product_attention else func)(*args, **kwargs or {})


def _attend(
    query: Tensor,
    key: Tensor,
    value: Tensor,
    attn_mask: Tensor | None = None,
    dropout_p: float = 0.0,
    is_causal: bool = False,
    **options: Any,
) -> Tensor:
    queries, keys = query.shape[-2], key.shape[-2]
    if attn_mask is None and not is_causal:  # which hides later keys by itself
        attn_mask = torch.ones(1, 1, dtype=torch.bool)
    if attn_mask is not None:
        hidden = False if attn_mask.dtype == torch.bool else -torch.inf
        attn_mask = attn_mask.expand(*attn_mask.shape[:-2], queries, keys)
        attn_mask = pad(attn_mask, (0, -keys % _BLOCK, 0, -queries % _BLOCK), value=hidden)
    query, key, value = (pad(x, (0, 0, 0, -x.shape[-2] % _BLOCK)) for x in (query, key, value))
    attended = scaled_dot_product_attention(
        query, key, value, attn_mask, dropout_p, is_causal, **options
    )
    return attended[..., :queries, :]
