"""A frozen Transformer as an encoder: sentences in, a vector for each target and layer out."""

from collections.abc import Callable, Sequence
from contextlib import nullcontext
from dataclasses import dataclass
from time import perf_counter
from typing import Any, Self
from weakref import WeakValueDictionary

import torch
from torch import Tensor
from torch.nn.functional import pad, scaled_dot_product_attention
from torch.overrides import TorchFunctionMode

from lmms_pl.encoders.batching import Aligner, Inputs, collate, group_by_length
from lmms_pl.encoders.devices import (
    ACCELERATORS,
    PRECISIONS,
    choose_device,
    choose_dtype,
    usual_max_tokens,
)
from lmms_pl.encoders.encoder import Encoder, Vectors
from lmms_pl.encoders.names import Hardware, ModelChoice
from lmms_pl.encoders.network import Network
from lmms_pl.encoders.pretrained import Model
from lmms_pl.storage.cache import digest
from lmms_pl.storage.errors import check_choice
from lmms_pl.storage.threads import cached_property, free_cores, one_at_a_time
from lmms_pl.text.sentences import Sentence

# The CPU's attention kernel takes subwords in blocks of this size, and the remainder one by one.
# In bf16 the two ways round differently, by enough to turn a near tie between senses.
_BLOCK = 16

_in_use: WeakValueDictionary[object, Network] = WeakValueDictionary()
_latest: list[Network] = []  # kept for the next pass or job, until another model is wanted


@dataclass
class TransformerEncoder(Encoder):
    """A frozen Transformer on one device. Its weights load at first use, once in a process.

    Args:
        max_tokens: the most subwords in a batch, padding included.
    """

    model: Model
    device: torch.device
    dtype: torch.dtype
    max_tokens: int | None = None

    # How many subwords have been encoded, and in how long. Cached vectors do not count.
    subwords: int = 0
    seconds: float = 0.0

    @classmethod
    def of(cls, choice: ModelChoice, hardware: Hardware) -> Self:
        check_choice("device", hardware.device, ACCELERATORS)
        check_choice("precision", hardware.precision, PRECISIONS)
        model = Model(str(choice.name), *choice[1:])
        device = choose_device(hardware.device, "device")
        dtype = choose_dtype(hardware.precision, device, model.name)
        return cls(model, device, dtype, hardware.batch_subwords)

    def gives_vectors_of(self, name: str, version: str, signature: str, dimension: int) -> bool:
        """Whether the model has the weights that a table records, even under another name."""
        if self.model.version == version:
            return True
        return self.model.dimension == dimension and self.network.signature == signature

    @property
    def space(self) -> str:
        return self.model.name

    @property
    def on_gpu(self) -> bool:
        return self.device.type != "cpu"

    @cached_property
    def fingerprint(self) -> str:
        """A digest of the model and its dtype. Device and batch size change only the rounding."""
        model = self.model
        return digest(
            [model.fingerprint, model.max_length, model.trust_remote_code, str(self.dtype)]
        )

    @property
    def cache_key(self) -> dict[str, object]:
        """The encoder's part of a cache key, with the model's name for `task=cache` to show."""
        return {"model": self.model.short_name, "encoder": self.fingerprint}

    @cached_property
    def network(self) -> Network:
        return _shared_network(self.model, self.device, self.dtype)

    @cached_property
    def _aligner(self) -> Aligner:
        return Aligner(self.model.tokenizer, self.model.window, self.model.known_causal)

    def load(self) -> None:
        """Load the weights now. Converting them to bf16 briefly holds them in both types."""
        _ = self.network

    def encode(self, sentences: Sequence[Sentence]) -> Vectors:
        if any(sentence.targets for sentence in sentences):
            self.load()
        with free_cores.held_back() if self.device.type == "cpu" else nullcontext():
            return self._encode(sentences).numpy()

    def _encode(self, sentences: Sequence[Sentence]) -> Tensor:
        start, targets = perf_counter(), sum(len(sentence.targets) for sentence in sentences)
        vectors = torch.zeros(self.model.layers, targets, self.model.dimension)
        windows = self._aligner.windows(sentences) if targets else []
        rounds_by_length = self.device.type == "cpu" and self.dtype == torch.bfloat16
        unpadded = bool(windows and self.network.unpadded)
        max_tokens = self.max_tokens or usual_max_tokens(self.device)
        for group in group_by_length(windows, max_tokens, unpadded):
            inputs = collate(group, self._aligner.padding)
            with WholeBlocks() if rounds_by_length and not unpadded else nullcontext():
                found = self.encode_batch(inputs)
            vectors.index_add_(1, inputs.targets, found.cpu())
        self.subwords += sum(len(window.ids) for window in windows)
        self.seconds += perf_counter() - start
        return vectors

    @torch.no_grad()
    def encode_batch(self, inputs: Inputs) -> Tensor:
        """The vectors `[layers, targets, dimension]` of one batch, in float32 on the device."""
        vectors: Tensor = self.network(Inputs(*(tensor.to(self.device) for tensor in inputs)))
        return vectors


@one_at_a_time()
def _shared_network(model: Model, device: torch.device, dtype: torch.dtype) -> Network:
    files = [(file.name, file.stat().st_mtime_ns) for file in sorted(model.folder.iterdir())]
    key = model.folder, tuple(files), model.trust_remote_code, device.type, device.index or 0, dtype
    if (network := _in_use.get(key)) is None:
        _latest.clear()
        with torch.inference_mode(False):  # or its weights would serve only in that mode
            network = _in_use[key] = Network(model, dtype, device)
    _latest[:] = [network]
    return network


class WholeBlocks(TorchFunctionMode):
    """A context in which attention pads its inputs, with masked subwords, to whole blocks."""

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
    if attn_mask is None and not is_causal:  # causal attention hides the padding by itself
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
