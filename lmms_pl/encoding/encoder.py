"""The frozen Transformer, with its subwords pooled into targets."""

import inspect

import torch
from torch import Tensor, nn

from lmms_pl.encoding.batching import Inputs
from lmms_pl.encoding.model import Model
from lmms_pl.errors import ConfigError


class Encoder(nn.Module):
    def __init__(self, source: Model, dtype: torch.dtype) -> None:
        super().__init__()
        self.source = source
        self.network = source.load_weights(dtype).requires_grad_(False).eval()
        self.accepted = set(inspect.signature(self.network.forward).parameters)

    def forward(self, inputs: Inputs) -> Tensor:
        """Each target's vector at each layer: `[layers, targets, dimension]`, in float32."""
        states = self._hidden_states(inputs)
        shape = len(states), len(inputs.targets), self.source.dimension
        vectors = torch.zeros(shape, dtype=torch.float32, device=inputs.ids.device)
        for pooled, state in zip(vectors, states, strict=True):
            subwords = state.flatten(0, 1)[inputs.positions].float()
            pooled.index_add_(0, inputs.slots, subwords * inputs.weights[:, None])
        return vectors

    def _hidden_states(self, inputs: Inputs) -> list[Tensor]:
        options = {"attention_mask": inputs.mask, "use_cache": False}
        options = {name: value for name, value in options.items() if name in self.accepted}
        output = self.network(inputs.ids, output_hidden_states=True, **options)
        # Some models pad further, to a whole number of attention blocks.
        states = [state[:, : inputs.ids.shape[1]] for state in output.hidden_states]
        source = self.source
        if [state.shape for state in states] != [
            (*inputs.ids.shape, source.dimension)
        ] * source.layers:
            raise ConfigError(
                f"The model {source.name} cannot be used: it does not give each subword a vector "
                f"of {source.dimension} dimensions at each of {source.layers} layers."
            )
        return states
