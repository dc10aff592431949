"""A faster forward pass for BERT-like models on a CPU: no padding, and prepacked weights."""

from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from operator import attrgetter
from typing import Any, TypeVar

import torch
from torch import Tensor, nn
from torch.nn.functional import scaled_dot_product_attention

from lmms_pl.encoders.float_linear import FloatLinear
from lmms_pl.encoders.int8 import Int8Linear
from lmms_pl.storage.threads import free_cores, torch_threads

_Piece = TypeVar("_Piece")
_Result = TypeVar("_Result")

# The states of this many subwords stay in a processor's cache between the steps of a layer.
_SUBWORDS_AT_ONCE = 640
_FEWEST_FOR_A_THREAD = 128  # subwords; with fewer, its time would go on reading the weights

# Where each family keeps its layers; and in a layer, the query, key and value, the attention's
# output and norm, and the feed-forward block's two halves and norm.
_AS_IN_BERT = (
    "encoder.layer",
    *("attention.self.query", "attention.self.key", "attention.self.value"),
    *("attention.output.dense", "attention.output.LayerNorm"),
    *("intermediate.dense", "output.dense", "output.LayerNorm"),
)
_AS_IN_DISTILBERT = (
    "transformer.layer",
    *("attention.q_lin", "attention.k_lin", "attention.v_lin"),
    *("attention.out_lin", "sa_layer_norm"),
    *("ffn.lin1", "ffn.lin2", "output_layer_norm"),
)
_PARTS = dict.fromkeys(("bert", "roberta", "xlm-roberta", "camembert"), _AS_IN_BERT)
_PARTS["distilbert"] = _AS_IN_DISTILBERT


def can_run_unpadded(transformer: Any) -> bool:
    """Whether `Unpadded` computes what this model does, and this CPU has its kernels."""
    config = getattr(transformer, "config", None)
    return (
        getattr(config, "model_type", None) in _PARTS
        and type(transformer).__module__.startswith("transformers.")
        and "gelu" in (getattr(config, "hidden_act", None), getattr(config, "activation", None))
        and getattr(config, "position_embedding_type", "absolute") == "absolute"
        and not getattr(config, "is_decoder", False)
        and getattr(config, "is_causal", None) is not True
        and bool(torch.cpu.get_capabilities().get("avx2"))
    )


class Unpadded(nn.Module):
    """Runs a BERT-like model on a batch's windows laid end to end, without padding.

    A window's states are therefore the same in any batch.

    It takes the layers out of `transformer`, so that no weight is held twice.
    """

    def __init__(self, transformer: Any, in_int8: bool) -> None:
        super().__init__()
        path, *names = _PARTS[transformer.config.model_type]
        original_layers, heads = (
            attrgetter(path)(transformer),
            transformer.config.num_attention_heads,
        )
        self.embeddings, self.layers = transformer.embeddings, nn.ModuleList()
        while len(original_layers):
            self.layers.append(_Layer(attrgetter(*names)(original_layers.pop(0)), heads, in_int8))

    def forward(self, ids: Tensor, mask: Tensor, positions: Tensor) -> list[Tensor]:
        """For each layer, the states `[positions, dimension]` at some places in the flattened ids.

        Args:
            ids, mask: `[windows, length]`, padded on the right.
        """
        lengths, real = mask.sum(dim=1), mask.bool()
        wanted, back = (real.flatten().cumsum(0) - 1)[positions].unique(return_inverse=True)
        starts = lengths.cumsum(0) - lengths

        @torch.inference_mode()  # which takes less time for each of the many small steps
        def run(windows: Tensor) -> list[Tensor]:
            states = self.embeddings(ids[windows, : int(lengths[windows].max())])
            states, start = states[real[windows, : states.shape[1]]], starts[windows[0]]
            wanted_here = wanted[(start <= wanted) & (wanted < start + len(states))] - start
            return list(self._states(states, lengths[windows], wanted_here))

        threads = free_cores.threads
        most = min(threads, len(ids), int(lengths.sum()) // _FEWEST_FOR_A_THREAD)
        workers = max(count for count in range(1, max(most, 1) + 1) if threads % count == 0)
        with free_cores.in_use() if workers == 1 else torch_threads(threads):
            parts = side_by_side(run, list(_slices(lengths, workers)), workers)
        return [torch.cat(layer)[back] for layer in zip(*parts, strict=True)]

    def _states(self, states: Tensor, lengths: Tensor, wanted: Tensor) -> Iterator[Tensor]:
        sizes, counts = lengths.unique_consecutive(return_counts=True)
        runs = list(zip(counts.tolist(), sizes.tolist(), strict=True))
        for layer in self.layers:
            yield states[wanted]
            # No later layer attends to the last one, so it need only give the wanted states.
            states = layer(states, runs, wanted if layer is self.layers[-1] else slice(None))
        yield states


def side_by_side(
    work: Callable[[_Piece], _Result], pieces: Sequence[_Piece], workers: int
) -> list[_Result]:
    """Map `work` over `pieces` in parallel threads, and return the results in order.

    The workers divide the caller's torch threads, and never wait for each other.

    >>> side_by_side(abs, [-1, 2, -3], workers=2)
    [1, 2, 3]
    """
    if (workers := min(workers, len(pieces))) <= 1:
        return list(map(work, pieces))
    threads = torch.get_num_threads()

    def take_a_share() -> None:
        torch.get_num_threads()  # or torch would set this thread's number anew at its first step
        torch.set_num_threads(max(1, threads // workers))

    try:
        with ThreadPoolExecutor(workers, initializer=take_a_share) as pool:
            return list(pool.map(work, pieces))
    finally:
        torch.set_num_threads(threads)  # which is also the number for any thread that starts later


def _slices(lengths: Tensor, workers: int) -> Iterator[Tensor]:
    """Split the windows' indices into runs of about equal subwords, as many for each worker."""
    ends = lengths.cumsum(0)
    count = workers * -(-int(ends[-1]) // (workers * _SUBWORDS_AT_ONCE))
    sizes = ((ends - (lengths + 1) // 2) * count // ends[-1]).unique(return_counts=True)[1]
    yield from torch.arange(len(lengths)).split(sizes.tolist())


class _Layer(nn.Module):
    def __init__(self, parts: tuple[Any, ...], heads: int, in_int8: bool) -> None:
        super().__init__()
        *projections, merge, self.attention_norm, widen, narrow, self.output_norm = parts
        weight, bias = (torch.cat([*map(attrgetter(n), projections)]) for n in ("weight", "bias"))
        kind = Int8Linear if in_int8 else FloatLinear
        self.heads, self.project = heads, kind(weight, bias)
        self.merge, self.widen = (kind(linear.weight, linear.bias) for linear in (merge, widen))
        weight, bias = narrow.weight, narrow.bias
        self.narrow = Int8Linear(weight, bias, after_gelu=True) if in_int8 else kind(weight, bias)

    def forward(self, states: Tensor, runs: list[tuple[int, int]], kept: Tensor | slice) -> Tensor:
        """Apply the layer to `states`, `[subwords, dimension]`, and return the `kept` rows.

        Each of `runs` is a number of consecutive windows, and the length that they share.
        """
        projected = self.project(states).split([count * length for count, length in runs])
        attended = torch.cat(
            [self._attend(x, *run) for x, run in zip(projected, runs, strict=True)]
        )
        if not len(states := states[kept]):
            return states
        states = self.attention_norm(self.merge(attended[kept]).add_(states))
        changes = self.narrow(torch.ops.aten.gelu_(self.widen(states)))
        outputs: Tensor = self.output_norm(changes.add_(states))
        return outputs

    def _attend(self, projected: Tensor, count: int, length: int) -> Tensor:
        query, key, value = projected.view(count, length, 3, self.heads, -1).permute(2, 0, 3, 1, 4)
        attended = scaled_dot_product_attention(query, key, value)
        return attended.transpose(1, 2).reshape(count * length, -1)
