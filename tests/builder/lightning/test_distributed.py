"""Real processes under gloo, against one."""

import atexit
import json
import os
import re
import shutil
import signal
import socket
import subprocess
import sys
import time
from pathlib import Path
from types import SimpleNamespace

import pytest
import torch
import wandb
from pytorch_lightning import Callback

from lmms_pl import SenseSums
from lmms_pl.corpora.all_words import SemCor
from lmms_pl.corpora.scanner import Scanner
from lmms_pl.lexicon.wordnet import WordNet
from lmms_pl.storage.cache import Cache
from lmms_pl.storage.files import write_text
from tests.builder.lightning import example
from tests.conftest import Outcome, store_of
from tests.miniature.models import write_model
from tests.offline_wandb import read_run

ROOT = Path(__file__).parents[3]
ONE_PASS = "profile=sum-last4", "method.glosses=none"  # only SemCor's has several chunks


@pytest.fixture(autouse=True)
def three_chunks(own_data, inventory):
    """Two ranks then have uneven shares of the training documents; one has no held-out ones."""
    for file in own_data.glob("nltk_data/corpora/semcor/*/tagfiles/*.xml"):
        head, body, tail = re.split(r"</?context>", file.read_text())
        body = body.replace("<punc>.</punc>", '<wf cmd="ignore">' + "the_" * 300 + "a</wf>")
        file.write_text(f"{head}<context>{body}</context>{tail}")
    split = Scanner(inventory, Cache()).training(SemCor())
    assert (len(split.main), len(split.held_out)) == (3, 1)


@pytest.fixture
def one_process(lmms, monkeypatch, tmp_path):
    """The scores and sums to match. The cache is then empty."""
    found = lmms(*ONE_PASS).scores, cached_sums()
    monkeypatch.setenv("LMMS_CACHE", str(tmp_path / "second cache"))
    return found


def cached_sums():
    (entry,) = Cache().entries("sums")
    return SenseSums.load(entry / "sums.safetensors").vectors


def assert_same(scores, one_process):
    assert scores == one_process[0]
    torch.testing.assert_close(cached_sums(), one_process[1], atol=1e-4, rtol=1e-5)


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as server:
        return server.getsockname()[1]


def together(*commands):
    """Runs each command with its own variables, and returns each one's status and output."""
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True, "cwd": ROOT}
    nodes = [subprocess.Popen(command, env=os.environ | own, **pipes) for command, own in commands]
    try:
        outputs = [node.communicate(None, 240) for node in nodes]
    finally:
        for node in nodes:
            node.terminate()
    pairs = zip(nodes, outputs, strict=True)
    return [(node.returncode, SimpleNamespace(out=out, err=err)) for node, (out, err) in pairs]


def torchrun(arguments, variables=({}, {})):
    """Two nodes on loopback. `arguments` gives those of a node."""
    launcher = [sys.executable, "-m", "torch.distributed.run", "--nnodes=2"]
    launcher += ["--master-addr=127.0.0.1", f"--master-port={free_port()}"]
    return together(
        *(([*launcher, f"--node-rank={n}", *arguments(n)], variables[n]) for n in (0, 1))
    )


def test_a_users_trainer_gives_equal_sums_in_one_process_in_two_and_on_two_nodes(
    tiny_bert, tmp_path
):
    expected = example.run(tiny_bert)
    assert (
        len(
            Scanner(WordNet().load(Cache()), Cache())
            .training(SemCor(lemmas=["bank", "mouse", "run"]))
            .main
        )
        > 1
    )
    found = [example.run(tiny_bert, devices=2, strategy="ddp_fork")]
    options = json.dumps({"devices": 1, "num_nodes": 2, "strategy": "ddp"})
    nodes = torchrun(lambda n: [example.__file__, str(tiny_bert), f"{tmp_path}/{n}.pt", options])
    assert [status for status, _ in nodes] == [0, 0], nodes
    for own in (*found, *(torch.load(tmp_path / f"{n}.pt") for n in (0, 1))):
        torch.testing.assert_close(own, expected, atol=1e-4, rtol=1e-5)


@pytest.mark.worker
@pytest.mark.slow
def test_a_sweep_on_two_devices_logs_its_progress(lmms, one_process):
    outcome = lmms("--multirun", *ONE_PASS, "task=wsd,usm", "trainer.devices=2", "logger=wandb")
    wandb.teardown()
    assert_same(outcome.jobs[0], one_process)
    assert "usm/ALL/f1" in outcome.jobs[1]
    finished = [
        row for row in read_run(outcome.folder / "0").history if row.get("pass/progress") == 1
    ]
    assert len(finished) == 3  # held-out SemCor, SemCor on two devices, and the test set


@pytest.mark.slow
def test_two_devices_give_the_vectors_of_one(tiny_bert, inventory, tmp_path):
    text = Scanner(inventory, Cache()).training(SemCor()).main
    one, two = store_of(tiny_bert), store_of(tiny_bert, Cache(tmp_path / "two"), devices=2)
    vectors = [store.vectors(text).pooled(torch.eye(5)) for store in (one, two)]
    torch.testing.assert_close(*vectors, atol=1e-4, rtol=1e-5)
    assert two.encoder.subwords == one.encoder.subwords > 0


class ThreadsAtExit(Callback):
    """Writes the names of a spawned rank's threads, after any exit handler of the pass."""

    def __init__(self, folder):
        self.folder = folder

    def __setstate__(self, state):
        vars(self).update(state)
        atexit.register(self.write)

    def write(self):
        names = [file.read_text() for file in Path("/proc/self/task").glob("*/comm")]
        (self.folder / f"{os.getpid()}.threads").write_text("".join(names))


@pytest.mark.slow
@pytest.mark.skipif(sys.platform != "linux", reason="it reads the threads from /proc")
def test_no_thread_of_gloo_is_left_to_abort_a_finished_rank(tiny_bert, inventory, tmp_path):
    text = Scanner(inventory, Cache()).training(SemCor()).main
    store_of(tiny_bert, devices=2, callbacks={"threads": ThreadsAtExit(tmp_path)}).vectors(text)
    assert ["gloo" in file.read_text() for file in tmp_path.glob("*.threads")] == [False, False]


@pytest.mark.slow
def test_a_sweep_through_submitit(lmms, one_process):
    outcome = lmms("--multirun", *ONE_PASS, "hydra/launcher=submitit_local", "level=auto,mistyped")
    assert_same(outcome.jobs[0], one_process)
    assert outcome.status == 1
    assert "Results: 1. Failures: 1." in outcome.out


class Failing(Callback):
    def __init__(self, how):
        self.how = how

    def on_predict_batch_end(self, trainer, *_):
        if self.how == "raises" and trainer.global_rank == 1:
            raise MemoryError("none left")
        if self.how == "is_killed" and trainer.global_rank == 0:
            os.kill(os.getpid(), signal.SIGKILL)


FAILING = f"+callbacks.failing._target_={__name__}.Failing"


class SlowToExit(Callback):
    """Draws out Python's shutdown on rank 1: it cuts its connections long before it exits."""

    def __setstate__(self, state):
        atexit.register(self.linger)

    def __getstate__(self):
        return True  # without a state, `__setstate__` is not called

    def linger(self):
        if os.environ["LOCAL_RANK"] == "1":
            torch.distributed.destroy_process_group()
            time.sleep(5)


@pytest.mark.slow
def test_one_ranks_failure_ends_the_job_and_is_given_as_the_cause(lmms):
    slow = f"+callbacks.slow._target_={__name__}.SlowToExit"
    outcome = lmms(*ONE_PASS, "trainer.devices=2", FAILING, "+callbacks.failing.how=raises", slow)
    assert "Error: MemoryError: none left" in outcome.err
    assert Cache().entries("sums") == []


def command(*options):
    return [
        "-m",
        "lmms_pl",
        *options,
        *ONE_PASS,
        "trainer.accelerator=cpu",
        "trainer.precision=32",
        "logger=csv",
    ]


@pytest.mark.slow
def test_a_sweep_on_two_nodes_outlives_a_failure_on_either(one_process, tiny_bert, tmp_path):
    """Only the first node has the second model, in its Hugging Face cache."""
    repository = tmp_path / "hub/models--only--here"
    shutil.copytree(write_model(tmp_path / "other", seed=1), repository / "snapshots" / ("0" * 40))
    write_text(repository / "refs/main", "0" * 40)
    sweep = (
        "--multirun",
        FAILING,
        "+callbacks.failing.how=is_killed,never",
        f"model.name=only/here,{tiny_bert}",
    )
    caches = [{"HF_HUB_CACHE": str(tmp_path / name)} for name in ("hub", "none")]
    nodes = torchrun(lambda n: command(*sweep, f"hydra.sweep.dir={tmp_path}/node{n}"), caches)
    first, second = (Outcome(tmp_path / f"node{n}", *nodes[n]) for n in (0, 1))
    assert list(first.jobs) == [3], first.err
    torch.testing.assert_close(cached_sums(), one_process[1], atol=1e-4, rtol=1e-5)
    assert re.search("Job 1 .* failed. Its process was killed", first.out)
    assert re.search("Job 2 .* failed. Rank 1 failed. Could not get the model only/here", first.out)
    assert (first.status, second.status, second.out, second.folder.exists()) == (1, 0, "", False)


@pytest.mark.slow
def test_two_nodes_under_slurm(one_process, tiny_bert, tmp_path):
    shared = {"SLURM_NTASKS": "2", "SLURM_STEP_NUM_TASKS": "2", "SLURM_NTASKS_PER_NODE": "1"}
    shared |= {"SLURM_LOCALID": "0", "SLURM_JOB_NAME": "job", "SLURM_NODELIST": "127.0.0.1"}
    shared["MASTER_PORT"] = str(free_port())
    job = command(f"model.name={tiny_bert}", "trainer.num_nodes=2", f"hydra.run.dir={tmp_path}/job")
    ranks = [shared | {"SLURM_PROCID": rank, "SLURM_NODEID": rank} for rank in "01"]
    first, second = together(*(([sys.executable, *job], own) for own in ranks))
    assert_same(Outcome(tmp_path / "job", *first).scores, one_process)
    assert (second[0], second[1].out, second[1].err) == (0, "", "")


@pytest.mark.slow
def test_a_rank_with_a_command_of_its_own_fails_and_says_why(tiny_bert, tmp_path):
    shared = {"SLURM_NTASKS": "2", "SLURM_STEP_NUM_TASKS": "2", "SLURM_NTASKS_PER_NODE": "2"}
    shared |= {"SLURM_JOB_NAME": "job", "SLURM_NODELIST": "127.0.0.1", "SLURM_NODEID": "0"}
    shared["MASTER_PORT"] = str(free_port())
    job = [sys.executable, "-m", "lmms_pl", "task=cache", "trainer.devices=2"]
    _, (status, output) = together(
        *(
            (
                [*job, f"task.remove={kind}", f"hydra.run.dir={tmp_path}/{rank}"],
                shared | {"SLURM_PROCID": rank, "SLURM_LOCALID": rank},
            )
            for rank, kind in (("0", "outdated"), ("1", "unfinished"))
        )
    )
    assert (status, "has other options than the first" in output.err) == (1, True)
