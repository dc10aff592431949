"""GPUs, as far as a machine without one can show."""

import json
import logging
import subprocess
import sys
from pathlib import Path

import pytest
import torch

from lmms_pl import ConfigError
from lmms_pl.encoders import devices
from lmms_pl.encoders.pretrained import Model
from tests.conftest import untimed
from tests.miniature.own import write


def test_weights_load_within_another_devices_context(tiny_bert):
    with torch.device("meta"):
        network = Model(tiny_bert).load_weights(torch.float32)
    tensors = [*network.parameters(), *network.buffers()]
    assert {tensor.device.type for tensor in tensors} == {"cpu"}


@pytest.mark.english
def test_no_tensors_meet_on_different_devices(lmms, tiny_bert, tmp_path):
    """Each run has something new to encode, and gives on the second device what the CPU gives."""
    text = write(tmp_path / "text.txt", "The dormouse saw a hamster on the bank.")
    runs = [
        ["task=probe"],
        ["task=tag", f"input={text}", "task.format=jsonl"],
        ["task=wsd", "method=smoothed"],
        ["task=usm", "level=synset"],
        ["task=knn"],
    ]
    shared = [f"model.name={tiny_bert}", "trainer.precision=32", "logger=none"]
    commands = [[*run, *shared, f"hydra.run.dir={tmp_path}/on/{n}"] for n, run in enumerate(runs)]
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("LMMS_CACHE", str(tmp_path / "its cache"))
        script = Path(__file__).parents[1] / "second_device.py"
        done = subprocess.run(
            [sys.executable, script, json.dumps(commands)], capture_output=True, text=True
        )
    assert done.returncode == 0, done.stderr
    for number, run in enumerate(runs):
        found = untimed(json.loads((tmp_path / f"on/{number}/metrics.json").read_text()))
        assert found == pytest.approx(lmms(*run).scores, abs=0.05)


@pytest.fixture
def a_card(monkeypatch):
    """One that torch counts, and cannot run on."""

    def no_kernel(*_, **__):
        raise RuntimeError("CUDA error: no kernel image is available\nMore.")

    monkeypatch.setattr(torch.cuda, "device_count", lambda: 1)
    monkeypatch.setattr(torch.backends.mps, "is_available", lambda: False)
    monkeypatch.setattr(torch, "ones", no_kernel)
    monkeypatch.setattr(logging.getLogger("lmms_pl"), "propagate", True)
    monkeypatch.setattr(devices, "_fault_of", devices._fault_of.__wrapped__)


def test_auto_takes_the_cpu_and_says_why_when_the_card_cannot_run(a_card, caplog):
    assert devices.choose_device("auto", "device").type == "cpu"
    assert "Using the CPU" in caplog.text
    assert "no kernel image is available" in caplog.text
    with pytest.raises(ConfigError, match=r"device=cuda, but .* no kernel image is available$"):
        devices.choose_device("cuda", "device")


def test_a_gpu_that_works_is_taken(a_card, monkeypatch):
    monkeypatch.setattr(devices, "_fault_of", lambda kind: None)
    assert [devices.choose_device(name, "").type for name in ("auto", "cpu")] == ["cuda", "cpu"]


@pytest.mark.parametrize("kind", ["cuda", "mps"])
@pytest.mark.parametrize("gigabytes", [7, 8])
def test_sums_take_at_most_half_of_a_gpus_free_memory(monkeypatch, kind, gigabytes):
    monkeypatch.setattr(torch.cuda, "mem_get_info", lambda device: (12e9, 16e9))
    monkeypatch.setattr(torch.cuda, "memory_reserved", lambda device: 4e9)
    monkeypatch.setattr(torch.cuda, "memory_allocated", lambda device: 1e9)
    monkeypatch.setattr(torch.mps, "recommended_max_memory", lambda: 16e9)
    monkeypatch.setattr(torch.mps, "current_allocated_memory", lambda: 1e9)
    place = devices.place_for(gigabytes * 10**9, torch.device(kind))
    assert place.type == (kind if gigabytes == 7 else "cpu")


def test_attention_never_goes_through_cudnn(lmms, monkeypatch):
    allowed, attend = set(), torch.nn.functional.scaled_dot_product_attention

    def watched(*arguments, **options):
        allowed.add(torch.backends.cuda.cudnn_sdp_enabled())
        return attend(*arguments, **options)

    monkeypatch.setattr(torch.nn.functional, "scaled_dot_product_attention", watched)
    monkeypatch.setattr("lmms_pl.encoders.network.can_run_unpadded", lambda model: False)
    monkeypatch.setattr("lmms_pl.encoders.transformer._in_use", {})
    lmms("profile=layer", "method.glosses=none")
    assert (allowed, torch.backends.cuda.cudnn_sdp_enabled()) == ({False}, True)
