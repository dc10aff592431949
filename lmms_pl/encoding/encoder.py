"""Sentences in, a vector for each target and layer out."""

from collections.abc import Sequence
from contextlib import nullcontext
from dataclasses import dataclass
from time import perf_counter
from typing import Protocol
from weakref import WeakValueDictionary

import torch
from torch import Tensor

from lmms_pl.corpora.sentence import Sentence
from lmms_pl.encoding.alignment import Aligner
from lmms_pl.encoding.attention import WholeBlocks
from lmms_pl.encoding.batching import Inputs, collate, group_by_length
from lmms_pl.encoding.devices import usual_max_tokens
from lmms_pl.encoding.model import Model
from lmms_pl.encoding.network import Network
from lmms_pl.storage.cache import digest
from lmms_pl.threads import cached_property, free_cores, one_at_a_time


class Encoder(Protocol):
    @property
    def fingerprint(self) -> str:
        """A digest of all that decides a word's vector. It is part of every cache key."""

    def encode(self, sentences: Sequence[Sentence]) -> Tensor:
        """The vector of each target at each layer: `[layers, targets, dimension]`, on the CPU."""


@dataclass
class TransformerEncoder:
    """A frozen Transformer on one device. Its weights load at first use, once in a process.

    Args:
        max_tokens: the most subwords in a batch, padding included.
    """

    model: Model
    device: torch.device
    dtype: torch.dtype
    max_tokens: int | None = None

    # How much has been encoded with it, and in how long. What the cache had adds nothing.
    subwords: int = 0
    seconds: float = 0.0

    @cached_property
    def fingerprint(self) -> str:
        """The device and the batches change only the rounding, so they are no part of it."""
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

    def encode(self, sentences: Sequence[Sentence]) -> Tensor:
        if any(sentence.targets for sentence in sentences):
            self.load()
        with free_cores.held_back() if self.device.type == "cpu" else nullcontext():
            return self._encode(sentences)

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


_in_use: WeakValueDictionary[object, Network] = WeakValueDictionary()
_latest: list[Network] = []  # kept for the next pass or job, until another model is wanted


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
