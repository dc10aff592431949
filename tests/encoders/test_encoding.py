import os
import random
import signal
from dataclasses import replace
from itertools import pairwise

import pytest
import torch

from lmms_pl import ConfigError
from lmms_pl.builder.lightning.datamodule import Shard
from lmms_pl.builder.lightning.runner import Runner
from lmms_pl.corpora.all_words import SemCor
from lmms_pl.corpora.chunks import write_chunks
from lmms_pl.encoders.batching import Aligner, Window, group_by_length, overlapping_spans
from lmms_pl.encoders.int8 import Int8Linear
from lmms_pl.encoders.network import Network
from lmms_pl.encoders.pretrained import Model
from lmms_pl.storage.cache import Cache
from tests import reference
from tests.conftest import encoder_of, store_of, sums_of
from tests.miniature.models import LIMIT


@pytest.fixture
def chunks(tmp_path):
    return write_chunks(SemCor(), tmp_path / "chunks", "SemCor", chunk_words=200)


def small_batches(folder, accelerator="cpu", precision=32):
    return store_of(folder, None, accelerator, precision, batch_subwords=400)


def test_kernel_caches_are_small_unless_the_user_has_sized_them(tiny_bert, monkeypatch):
    monkeypatch.delenv("LRU_CACHE_CAPACITY", raising=False)
    monkeypatch.setenv("ONEDNN_PRIMITIVE_CACHE_CAPACITY", "500")
    Network(Model(tiny_bert), torch.bfloat16, torch.device("cpu"))
    assert os.environ["LRU_CACHE_CAPACITY"] == "64"
    assert os.environ["ONEDNN_PRIMITIVE_CACHE_CAPACITY"] == "500"


def test_bf16_weights_still_accumulate_in_float32(tiny_bert, chunks):
    exact, fast = (
        sums_of(small_batches(tiny_bert), chunks),
        sums_of(small_batches(tiny_bert, precision="bf16"), chunks),
    )
    assert fast.dtype == torch.float32
    assert not fast.equal(exact)
    assert not fast.equal(fast.bfloat16().float())


@pytest.mark.parametrize("accelerator", ["cpu", pytest.param("cuda", marks=pytest.mark.cuda)])
def test_sums_equal_the_reference(tiny_bert, chunks, accelerator):
    centroids = reference.centroids(tiny_bert, SemCor())
    expected = torch.stack([centroids[key] * n for key, n in chunks.counts.items()], dim=1)
    found = sums_of(small_batches(tiny_bert, accelerator=accelerator), chunks)
    torch.testing.assert_close(found, expected, atol=1e-3, rtol=1e-4)


def fail_past(monkeypatch, windows, error=torch.OutOfMemoryError):
    """R
    from tests.conftest import encoder_of
    eturns the size of each batch that was tried."""
    tried, states = [], Network._hidden_states

    def limited(encoder, inputs):
        tried.append(len(inputs.ids))
        if len(inputs.ids) > windows:
            raise error
        return states(encoder, inputs)

    monkeypatch.setattr(Network, "_hidden_states", limited)
    return tried


@pytest.mark.parametrize(
    "error", [torch.OutOfMemoryError(), RuntimeError("MPS backend out of memory")]
)
def test_a_batch_that_runs_out_of_memory_is_split_and_counted_once(
    tiny_bert, chunks, monkeypatch, tmp_path, error
):
    whole, split = (
        small_batches(tiny_bert),
        replace(small_batches(tiny_bert), cache=Cache(tmp_path / "split")),
    )
    expected = sums_of(whole, chunks)
    tried = fail_past(monkeypatch, 2, error)
    torch.testing.assert_close(sums_of(split, chunks), expected, atol=1e-4, rtol=1e-4)
    assert max(tried) > 4
    assert split.encoder.subwords == whole.encoder.subwords


def test_one_window_that_runs_out_of_memory_fails_the_pass(tiny_bert, chunks, monkeypatch):
    fail_past(monkeypatch, windows=0)
    with pytest.raises(torch.OutOfMemoryError):
        sums_of(small_batches(tiny_bert), chunks)


@pytest.mark.cuda
def test_sums_on_the_host_equal_those_on_the_gpu(tiny_bert, chunks, monkeypatch, tmp_path):
    expected = sums_of(small_batches(tiny_bert, "cuda"), chunks)
    monkeypatch.setattr(
        "lmms_pl.builder.lightning.accumulator.place_for", lambda *_: torch.device("cpu")
    )
    found = sums_of(
        replace(small_batches(tiny_bert, "cuda"), cache=Cache(tmp_path / "host")), chunks
    )
    torch.testing.assert_close(found, expected, atol=1e-3, rtol=1e-4)


needs_avx2 = pytest.mark.skipif(not torch.cpu.get_capabilities().get("avx2"), reason="needs AVX2")


def in_int8(first, after_gelu=False):
    """A linear layer, and its copy in int8 that has seen `first`."""
    linear = torch.nn.Linear(first.shape[1], 16).requires_grad_(False)
    fast = Int8Linear(linear.weight, linear.bias, after_gelu)
    assert fast(first).equal(linear(first))
    return linear, fast


@needs_avx2
@pytest.mark.parametrize("after_gelu", [False, True])
def test_int8_never_overflows_and_keeps_rows_apart(after_gelu):
    torch.manual_seed(0)
    rows = torch.randn(4000, 32) * torch.logspace(-3, 3, 4000)[:, None]
    rows = torch.nn.functional.gelu(rows) if after_gelu else rows
    linear, fast = in_int8(torch.randn(50, 32), after_gelu)
    assert torch.cosine_similarity(fast(rows.clone()), linear(rows)).min() > 0.998
    assert fast(rows[:5].clone()).equal(fast(rows.clone())[:5])


@needs_avx2
def test_int8_spares_a_dimension_that_is_far_from_zero():
    torch.manual_seed(0)
    rows = torch.randn(200, 64)
    rows[:, 7] += 1000
    linear, fast = in_int8(rows[:50])
    assert (fast(rows) - linear(rows)).abs().max() < 0.05


@needs_avx2
def test_int8_keeps_the_zeros_beside_one_huge_activation():
    torch.manual_seed(0)
    rows = torch.zeros(1, 3072).index_fill_(1, torch.tensor([5]), 100)
    linear, fast = in_int8(rows, after_gelu=True)
    assert (fast(rows.clone()) - linear(rows)).abs().max() < 0.02


def test_int8_is_refused_where_it_would_be_slower(monkeypatch):
    monkeypatch.setattr(torch.cpu, "get_capabilities", lambda: {"neon": True})
    with pytest.raises(ConfigError, match="for a CPU with AVX2"):
        encoder_of("gpt2", "int8")


def test_lightning_does_not_swallow_sigterm_during_a_pass(tiny_bert, chunks, monkeypatch):
    handlers = set()
    monkeypatch.setattr(
        "lmms_pl.builder.lightning.progress.ProgressBar.on_predict_batch_end",
        lambda *_: handlers.add(signal.getsignal(signal.SIGTERM)),
    )
    before = signal.getsignal(signal.SIGTERM)
    sums_of(small_batches(tiny_bert), chunks)
    assert handlers == {before}


@pytest.mark.parametrize("room", [1, 2, 5, 8, 30])
def test_windows_own_each_position_once_with_context(room):
    for length in range(1, 70):
        spans = list(overlapping_spans(length, room))
        assert [i for _, owned in spans for i in owned] == list(range(length))
        for seen, owned in spans:
            assert len(seen) == min(room, length)
            assert seen.start <= max(0, owned.start - room // 4)
            assert min(length, owned.stop + room // 4) <= seen.stop <= length


def test_batches_are_sorted_and_fit_max_tokens():
    draw = random.Random(0)
    lengths = [draw.randint(3, 60) for _ in range(500)] + [700]
    groups = group_by_length([Window([0] * length, []) for length in lengths], max_tokens=512)
    alone, *others = [[len(window.ids) for window in group] for group in groups]
    assert alone == [700]
    assert sorted(n for group in others for n in group) == sorted(lengths[:-1])
    assert all(min(one) >= max(other) for one, other in pairwise(others))
    padded = [max(group) * len(group) for group in others]
    assert max(padded) <= 512
    assert sum(padded) < 1.05 * sum(lengths[:-1])


@pytest.mark.parametrize("ranks", [1, 2, 3, 50])
def test_shards_cover_each_target_once(tiny_bert, chunks, ranks):
    aligner = Aligner(Model(tiny_bert).tokenizer, LIMIT)
    shards = [
        list(Shard(chunks, aligner, 256, range(rank, len(chunks), ranks))) for rank in range(ranks)
    ]
    seen = [(b.chunk, t) for shard in shards for b in shard for t in b.inputs.targets.tolist()]
    assert sorted(seen) == [(chunk, t) for chunk, n in enumerate(chunks.targets) for t in range(n)]
    for shard in filter(None, shards):
        assert (
            [batch.progress for batch in shard if batch.progress >= 1]
            == [shard[-1].progress]
            == [1]
        )


@pytest.mark.parametrize(
    ("features", "measured", "other"),
    [
        ("", torch.float32, torch.float32),
        ("avx2", torch.int8, torch.float32),
        ("avx2 avx512_bf16", torch.int8, torch.bfloat16),
        ("avx2 avx512_bf16 amx_bf16", torch.bfloat16, torch.bfloat16),
    ],
)
def test_auto_precision_follows_the_processor_and_the_model(monkeypatch, features, measured, other):
    features = dict.fromkeys(features.split(), True)
    monkeypatch.setattr(torch.cpu, "get_capabilities", lambda: features)
    bert = Model("bert-base-uncased")
    assert encoder_of(bert).dtype == measured
    assert encoder_of("gpt2").dtype == other
    assert encoder_of(bert, 32).dtype == torch.float32


def test_more_devices_than_there_are_is_refused(monkeypatch):
    monkeypatch.setattr(torch.cuda, "device_count", lambda: 1)
    monkeypatch.setattr("lmms_pl.encoders.devices._fault_of", lambda kind: None)
    with pytest.raises(ConfigError, match="this machine has 1"):
        Runner("cuda", devices=2)
