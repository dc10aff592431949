"""Real processes under gloo, against one."""

import os
import re
import shutil
import socket
import subprocess
import sys
from functools import partial
from types import SimpleNamespace

import pytest
import torch
from pytorch_lightning import Callback
from torch.multiprocessing import ProcessRaisedException

from lmms_pl.building.passes import Passes
from lmms_pl.building.probing import Prober
from lmms_pl.building.scanning import Scanner
from lmms_pl.building.validation import Validation
from lmms_pl.corpora.chunks import Chunks
from lmms_pl.corpora.semcor import SemCor
from lmms_pl.encoding.hardware import Hardware
from lmms_pl.encoding.model import Model
from lmms_pl.encoding.worker import cause_of
from lmms_pl.storage.cache import Cache
from lmms_pl.storage.files import write_text
from tests.conftest import Outcome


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
    one = lmms(*options).scores
    monkeypatch.setenv("LMMS_CACHE", str(tmp_path / "second cache"))
    two = lmms(*options, "trainer.devices=2").scores
    assert two == one
    assert two["encode/tokens"] > 0


def test_knn_on_two_devices(lmms, monkeypatch, tmp_path):
    monkeypatch.setattr("lmms_pl.building.builder.Scanner", partial(Scanner, chunk_words=90))
    one = lmms("task=knn")
    monkeypatch.setenv("LMMS_CACHE", str(tmp_path / "second cache"))
    two = lmms("task=knn", "trainer.devices=2")
    assert two.scores == one.scores
    assert two.predictions("k_1.key.txt") == one.predictions("k_1.key.txt")
    assert all(len(list(entry.glob("*.safetensors"))) > 2 for entry in Cache().entries("vectors"))


SWEEP = "--multirun", "task=wsd,usm", "method.glosses=none"


@pytest.fixture
def one_process(lmms, own_data, monkeypatch, tmp_path):
    """The scores to match. SemCor is then long enough for three chunks, and the cache is empty."""
    for file in own_data.glob("nltk_data/corpora/semcor/*/tagfiles/*.xml"):
        head, body, tail = re.split(r"</?context>", file.read_text())
        file.write_text(f"{head}<context>{body * 40}</context>{tail}")
    outcome = lmms(*SWEEP)
    assert len(Chunks.open(next(Cache().root.glob("*/sentences/*/main")))) == 3
    monkeypatch.setenv("LMMS_CACHE", str(tmp_path / "second cache"))
    return outcome.jobs


def test_a_sweep_on_two_devices(lmms, one_process):
    assert lmms(*SWEEP, "trainer.devices=2").jobs == one_process


def test_a_sweep_through_submitit(lmms, one_process):
    outcome = lmms(*SWEEP, "hydra/launcher=submitit_local", "level=auto,mistyped")
    wsd, usm = outcome.jobs[0], outcome.jobs[2]  # they run at once, and either may encode
    assert wsd.pop("encode/tokens") + usm.pop("encode/tokens") == one_process[0]["encode/tokens"]
    assert wsd | usm | {"encode/tokens": 0} == one_process[0] | one_process[1]
    assert outcome.status == 1
    assert "Results: 2. Failures: 2." in outcome.out


def torchrun(folder, *options, second_node=()):
    """Two nodes on loopback. Returns each one's outcome."""
    with socket.create_server(("127.0.0.1", 0)) as server:
        port = server.getsockname()[1]
    launcher = [sys.executable, "-m", "torch.distributed.run", "--nnodes=2"]
    launcher += ["--master-addr=127.0.0.1", f"--master-port={port}"]
    job = "-m", "lmms_pl", *options, "trainer.accelerator=cpu", "trainer.precision=32", "logger=csv"
    nodes = [
        subprocess.Popen(
            [*launcher, f"--node-rank={node}", *job, f"hydra.sweep.dir={folder}/node{node}"],
            env=os.environ | {"OMP_NUM_THREADS": "1"} | dict(second_node if node else ()),
            stdout=subprocess.PIPE,
            stderr=subprocess.PIPE,
            text=True,
        )
        for node in (0, 1)
    ]
    try:
        outputs = [
            SimpleNamespace(out=o, err=e) for o, e in (n.communicate(None, 600) for n in nodes)
        ]
    finally:
        for node in nodes:
            node.terminate()
    return [Outcome(folder / f"node{n}", nodes[n].returncode, outputs[n]) for n in (0, 1)]


def test_a_sweep_on_two_nodes_outlives_a_failure_on_the_second(one_process, tiny_bert, tmp_path):
    """Only the first node has the first model, in its Hugging Face cache."""
    repository = tmp_path / "hub/models--only--here"
    shutil.copytree(tiny_bert, repository / "snapshots" / ("0" * 40))
    write_text(repository / "refs/main", "0" * 40)
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("HF_HUB_CACHE", str(tmp_path / "hub"))
        models, empty = (
            f"model.name=only/here,{tiny_bert}",
            {"HF_HUB_CACHE": str(tmp_path / "none")},
        )
        first, second = torchrun(tmp_path, SWEEP[0], models, *SWEEP[1:], second_node=empty)
    assert [first.jobs.get(2), first.jobs.get(3)] == [one_process[0], one_process[1]], first.err
    assert re.search("Job 0 .* failed. Node 1 failed. Could not get the model only/here", first.out)
    assert first.status == 1
    assert (second.out, second.folder.exists()) == ("", False)


class FailsOnRankOne(Callback):
    def on_predict_start(self, trainer, module):
        if trainer.global_rank == 1:
            raise MemoryError("none left")


def test_one_ranks_failure_ends_the_pass(tiny_bert, inventory, monkeypatch):
    monkeypatch.setattr("lmms_pl.building.orders.ProgressBar", lambda label: FailsOnRankOne())
    main, _ = Scanner(inventory, Cache(), 35).training(SemCor())
    with pytest.raises(ProcessRaisedException) as raised:
        Passes(Model(tiny_bert), Hardware("cpu", 2), Cache()).sums(main)
    assert cause_of(raised.value) == "MemoryError: none left"
    assert Cache().entries("sums") == []
