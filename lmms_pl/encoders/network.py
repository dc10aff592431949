"""The frozen Transformer, with its subwords pooled into targets."""

import inspect
import os
from contextlib import nullcontext

import torch
from torch import Tensor, nn
from torch.nn.attention import SDPBackend, sdpa_kernel
from torch.nn.utils.rnn import pad_sequence

from lmms_pl.encoders.batching import Inputs
from lmms_pl.encoders.devices import is_out_of_memory
from lmms_pl.encoders.int8 import quantise_layers
from lmms_pl.encoders.pretrained import Model, TransformerXl
from lmms_pl.encoders.unpadded import Unpadded, can_run_unpadded
from lmms_pl.storage.cache import digest
from lmms_pl.storage.errors import ConfigError
from lmms_pl.storage.threads import free_cores

_TRIAL_LENGTH = 12
# Layers in int8 learn from their first input how large each dimension is.
_TYPICAL_TEXT = (
    "When the rain stopped, Maria walked slowly along the bank of the river, and thought about "
    "the 25 letters that her old friend had written. Nobody knew why the company was closing."
)

# On a CPU, torch and oneDNN each keep 1,024 kernels, compiled for one shape of input apiece. In
# bf16 they take 700 MB. Nearly every batch has a shape of its own, and needs about ten.
_KERNEL_CACHES = {"LRU_CACHE_CAPACITY": "64", "ONEDNN_PRIMITIVE_CACHE_CAPACITY": "64"}

# Attention kernels, without cuDNN's: torch prefers it on an H100, but it makes a new plan for each
# shape of batch.
_ATTENTION = [SDPBackend.FLASH_ATTENTION, SDPBackend.EFFICIENT_ATTENTION, SDPBackend.MATH]


class Network(nn.Module):
    """A model's weights in one precision, which turn batches of subwords into vectors."""

    def __init__(self, model: Model, dtype: torch.dtype, device: torch.device) -> None:
        super().__init__()
        for name, capacity in _KERNEL_CACHES.items():  # read when the first kernel is compiled
            os.environ.setdefault(name, capacity)
        self.model = model
        in_int8 = dtype == torch.int8
        transformer = model.load_weights(torch.float32 if in_int8 else dtype)
        self.transformer = transformer.requires_grad_(False).eval().to(device)
        self.signature = _signature(transformer)
        self.accepted = set(inspect.signature(transformer.forward).parameters)
        self.reads_padding: bool | None = None  # tried at the first batch
        self.unpadded: Unpadded | None = None
        if device.type == "cpu" and can_run_unpadded(transformer):
            self.unpadded = Unpadded(transformer, in_int8)
        elif in_int8:
            quantise_layers(transformer)
        if in_int8:
            typical = model.tokenizer(_TYPICAL_TEXT, truncation=True, max_length=model.window)
            ids = torch.tensor([typical["input_ids"]])
            if self.unpadded:
                self.unpadded(ids, torch.ones_like(ids), torch.arange(ids.shape[1]))
            else:
                self._states(ids, torch.ones_like(ids))

    def forward(self, inputs: Inputs) -> Tensor:
        """Each target's vector at each layer: `[layers, targets, dimension]`, in float32.

        A batch that runs out of a device's memory is tried again in halves.
        """
        try:
            return self._pooled(inputs)
        except RuntimeError as error:  # left before the retry, which frees the batch's tensors
            if len(inputs.ids) == 1 or not is_out_of_memory(error):
                raise
        first, second = inputs.halves()
        return self.forward(first).add_(self.forward(second))

    def _pooled(self, inputs: Inputs) -> Tensor:
        states = self._hidden_states(inputs)
        shape = len(states), len(inputs.targets), self.model.dimension
        vectors = torch.zeros(shape, dtype=torch.float32, device=inputs.ids.device)
        for pooled, state in zip(vectors, states, strict=True):
            pooled.index_add_(0, inputs.slots, state.float() * inputs.weights[:, None])
        return vectors

    def _hidden_states(self, inputs: Inputs) -> list[Tensor]:
        """For each layer, the states `[shares, dimension]` at the batch's positions."""
        if self.unpadded:
            return self.unpadded.forward(inputs.ids, inputs.mask, inputs.positions)
        return [state.flatten(0, 1)[inputs.positions] for state in self._padded_states(inputs)]

    def _padded_states(self, inputs: Inputs) -> list[Tensor]:
        if self.reads_padding is None:
            self.reads_padding = self._reads_padding(inputs.ids.device)
        if not self.reads_padding:
            return self._states(inputs.ids, inputs.mask)
        rows = (ids[mask.bool()][None] for ids, mask in zip(inputs.ids, inputs.mask, strict=True))
        alone = [torch.cat(self._states(ids, torch.ones_like(ids))).transpose(0, 1) for ids in rows]
        return list(pad_sequence(alone, batch_first=True).unbind(2))

    def _reads_padding(self, device: torch.device) -> bool:
        """Whether masked padding changes the other subwords' states, as in FNet and ConvBERT."""
        ids = torch.arange(5, 5 + _TRIAL_LENGTH, device=device)[None]
        mask = ids < ids.median()
        one, other = (self._states(x, mask.long())[-1] for x in (ids, ids.where(mask, ids + 1)))
        return not torch.allclose(one[mask], other[mask], atol=1e-4)

    def _states(self, ids: Tensor, mask: Tensor) -> list[Tensor]:
        options = {"attention_mask": mask, "use_cache": False}
        options = {name: value for name, value in options.items() if name in self.accepted}
        with sdpa_kernel(_ATTENTION), free_cores.in_use() if ids.is_cpu else nullcontext():
            output = self.transformer(ids, output_hidden_states=True, **options)
        # Some models pad further, to a whole number of attention blocks.
        states = [state[:, : ids.shape[1]] for state in output.hidden_states]
        model = self.model
        if [state.shape for state in states] != [(*ids.shape, model.dimension)] * model.layers:
            raise ConfigError(
                f"The model {model.name} cannot be used: it does not give each subword a vector "
                f"of {model.dimension} dimensions at each of {model.layers} layers."
            )
        return states


def _signature(transformer: nn.Module) -> str:
    """A digest of a sample of every weight. Copies share it, whatever their name or precision."""
    rounded = torch.float32 if isinstance(transformer, TransformerXl) else torch.bfloat16
    weights = (weight for name, weight in transformer.named_parameters() if "pooler" not in name)
    return digest(sorted(weight.flatten()[:64].to(rounded).tolist() for weight in weights))
