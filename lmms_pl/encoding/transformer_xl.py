"""Transformer-XL, which transformers last shipped in 4.57, in a state that does not run."""

from typing import Any
from unittest.mock import patch

import torch
from torch import Tensor, nn


class TransformerXl(nn.Module):
    """In float32, since it counts its 1,600 positions in the type of its weights."""

    def __init__(self, network: nn.Module) -> None:
        super().__init__()
        self.network = network

    def forward(self, ids: Tensor, output_hidden_states: bool) -> Any:
        """It takes no mask, and needs none: it never looks to the right."""
        # It calls `type_as(dtype=...)`, which torch has never had, where it means `to`.
        with patch.object(torch.Tensor, "type_as", torch.Tensor.to):
            return self.network(ids, output_hidden_states=output_hidden_states)
