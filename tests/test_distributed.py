"""Real processes under gloo, against one."""

from functools import partial

import pytest
import torch

from lmms_pl.building.passes import Passes
from lmms_pl.building.probing import Prober
from lmms_pl.building.scanning import Scanner
from lmms_pl.building.validation import Validation
from lmms_pl.corpora.semcor import SemCor
from lmms_pl.encoding.hardware import Hardware
from lmms_pl.encoding.model import Model
from lmms_pl.storage.cache import Cache


@pytest.mark.parametrize(
    ("chunk_words", "main_chunks", "held_out_chunks"),
    [(35, 18, 2), (360, 3, 1)],
    ids=["even shards", "uneven and empty shards"],
)
def test_two_processes_give_the_sums_and_scores_of_one(
    tiny_bert, inventory, tmp_path, chunk_words, main_chunks, held_out_chunks
):
    scanner = Scanner(inventory, Cache(), chunk_words)
    main, held_out = scanner.training(SemCor())
    assert (len(main), len(held_out)) == (main_chunks, held_out_chunks)

    def results(devices):
        hardware = Hardware("cpu", devices, precision=32)
        passes = Passes(Model(tiny_bert), hardware, Cache(tmp_path / f"on{devices}"))
        prober = Prober(passes, inventory, Validation().training(scanner), held_out)
        return {
            "sums": passes.sums(main),
            "vectors": [batch.vectors for batch in passes.vectors(held_out)],
            "scores": [prober.curve(kind).scores for kind in ("wsd", "usm")],
            "subwords": passes.subwords,
        }

    one, two = results(1), results(2)
    assert one["subwords"] > 0
    torch.testing.assert_close(two, one, atol=1e-4, rtol=1e-5)


def test_the_command_line_on_two_devices(lmms, monkeypatch, tmp_path):
    """The corpus is one chunk, so the second rank adds nothing to the sums."""
    options = "profile=sum-last4", "method.glosses=none", "task.data=validation"
    one = lmms(*options).metrics
    monkeypatch.setenv("LMMS_CACHE", str(tmp_path / "second cache"))
    two = lmms(*options, "trainer.devices=2").metrics
    del one["encode/seconds"], two["encode/seconds"]
    assert two == one
    assert two["encode/tokens"] > 0


def test_knn_on_two_devices(lmms, monkeypatch, tmp_path):
    monkeypatch.setattr("lmms_pl.building.builder.Scanner", partial(Scanner, chunk_words=90))
    one = lmms("task=knn")
    monkeypatch.setenv("LMMS_CACHE", str(tmp_path / "second cache"))
    two = lmms("task=knn", "trainer.devices=2")
    assert two.metrics | {"encode/seconds": 0} == one.metrics | {"encode/seconds": 0}
    assert two.predictions("k_1.key.txt") == one.predictions("k_1.key.txt")
    assert all(len(list(entry.glob("*.safetensors"))) > 2 for entry in Cache().entries("vectors"))
