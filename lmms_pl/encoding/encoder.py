"""The frozen Transformer, with its subwords pooled into targets."""

import torch
from torch import Tensor, nn

from lmms_pl.encoding.batching import Inputs


class Encoder(nn.Module):
    def __init__(self, network: nn.Module) -> None:
        super().__init__()
        self.network = network.requires_grad_(False).eval()

    def forward(self, inputs: Inputs) -> Tensor:
        """Each target's vector at each layer: `[layers, targets, dimension]`, in float32."""
        output = self.network(inputs.ids, attention_mask=inputs.mask, output_hidden_states=True)
        states = output.hidden_states
        shape = len(states), len(inputs.targets), states[0].shape[-1]
        vectors = torch.zeros(shape, dtype=torch.float32, device=inputs.ids.device)
        for pooled, state in zip(vectors, states, strict=True):
            subwords = state.flatten(0, 1)[inputs.positions].float()
            pooled.index_add_(0, inputs.slots, subwords * inputs.weights[:, None])
        return vectors
