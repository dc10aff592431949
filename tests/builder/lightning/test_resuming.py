"""Passes that are interrupted or killed, and caches and tables that are damaged."""

import os
import random
import re
import shutil
import signal
import subprocess
import sys
from functools import partial
from pathlib import Path

import pytest
import torch
from pytorch_lightning import Callback
from safetensors.torch import load_file

from lmms_pl.builder import glosses
from lmms_pl.builder.lightning import checkpoints
from lmms_pl.corpora.all_words import SemCor
from lmms_pl.corpora.chunks import write_chunks
from lmms_pl.encoders.network import Network
from lmms_pl.storage.cache import Cache
from lmms_pl.text.sentences import Sentence, Target
from tests.conftest import store_of, sums_of
from tests.miniature.own import write

KILLS = int(os.environ.get("LMMS_TEST_KILLS", 1))


@pytest.fixture
def chunks(tmp_path):
    return write_chunks(SemCor(), tmp_path / "chunks", "SemCor", chunk_words=120)


def encoded(store, chunks, kind):
    return sums_of(store, chunks) if kind == "sums" else store.vectors(chunks).pooled(torch.eye(5))


class CtrlC(Callback):
    def __init__(self, chunk):
        self.chunk = chunk

    def on_predict_batch_end(self, trainer, module, outputs, batch, *_):
        if batch.chunk == self.chunk:
            raise KeyboardInterrupt

    on_validation_batch_end = on_predict_batch_end


@pytest.mark.parametrize(
    ("kind", "devices"),
    [("sums", 1), ("vectors", 1), pytest.param("sums", 2, marks=pytest.mark.slow)],
)
def test_ctrl_c_loses_only_the_chunk_in_hand(
    tiny_bert, chunks, tmp_path, monkeypatch, kind, devices
):
    monkeypatch.setattr(checkpoints, "MOST_SECONDS_UNSAVED", 0)
    whole, resumed = (
        store_of(tiny_bert, Cache(tmp_path / "whole")),
        store_of(tiny_bert, devices=devices),
    )
    expected = encoded(whole, chunks, kind)
    for chunk in (2, 3):
        with pytest.raises(KeyboardInterrupt):
            encoded(
                store_of(tiny_bert, batch_subwords=100, callbacks={"": CtrlC(chunk)}), chunks, kind
            )
    assert Cache().entries(kind) == []
    assert signal.getsignal(signal.SIGINT) == signal.default_int_handler

    # A checkpoint is exact to a part in 65,000 of a vector's largest number.
    error = (encoded(resumed, chunks, kind) - expected).abs().amax(dim=-1)
    assert (error <= 4e-5 * expected.abs().amax(dim=-1)).all()
    saved = store_of(tiny_bert).encoder
    saved.encode([sentence for chunk in range(3) for sentence in chunks.sentences(chunk)])
    assert resumed.encoder.subwords == whole.encoder.subwords - saved.subwords
    assert not list(Cache().root.rglob("*.checkpoint"))


def test_a_checkpoint_has_only_what_changed_and_comes_before_two_minutes_are_up(
    tiny_bert, tmp_path, monkeypatch
):
    """Each chunk has one sense of its own, and takes 40 seconds."""
    sentences = [Sentence(str(n), 0, ["bank"], [Target(0, 1, keys=(f"s{n}",))]) for n in range(9)]
    clock, written = [0], []

    def forty_seconds(network, inputs):
        clock[0] += 40
        return torch.ones(5, 1, 16)

    monkeypatch.setattr(Network, "forward", forty_seconds)
    monkeypatch.setattr(checkpoints, "monotonic", lambda: clock[0])
    monkeypatch.setattr(
        checkpoints, "write_tensors", lambda _, t: written.append((clock[0], t["rows"].tolist()))
    )
    sums_of(store_of(tiny_bert), write_chunks(sentences, tmp_path / "text", "text", chunk_words=1))
    assert written == [(80, [0, 1]), (160, [2, 3]), (240, [4, 5]), (320, [6, 7])]


@pytest.mark.parametrize("task", ["task=usm", pytest.param("task=tag", marks=pytest.mark.english)])
def test_the_gloss_pass_resumes(lmms, tmp_path, monkeypatch, task):
    monkeypatch.setattr(glosses, "write_chunks", partial(write_chunks, chunk_words=20))
    monkeypatch.setattr(glosses, "FEW_GLOSSES", 0)
    options = [task, "method=smoothed", "method.calibrate=false"]
    if task == "task=tag":
        options.append(f"input={write(tmp_path / 'text.txt', 'A bank.')}")
    stop = f"+callbacks.stop._target_={__name__}.CtrlC", "+callbacks.stop.chunk=2"
    assert lmms(*options, *stop).status == 130
    assert re.search(r"Resuming \d+ glosses: 3 of", lmms(*options).err)


@pytest.mark.slow
def test_a_killed_run_resumes_to_the_same_table(tiny_bert, tmp_path):
    """Every third kill is of two processes, and the run then resumes in one."""

    def run(folder, kill_at=0, devices=1):
        steps = folder / f"steps before {kill_at}"
        folder.mkdir(exist_ok=True)
        options = [f"model.name={tiny_bert}", f"trainer.devices={devices}", "trainer.precision=32"]
        options += ["task=embed", "output=table", "method=lmms-sp", "logger=none"]
        status = subprocess.run(
            [sys.executable, Path(__file__).parents[2] / "doomed.py", *options],
            env=os.environ | {"LMMS_CACHE": "cache", "STEPS_FILE": steps, "KILL_AT": str(kill_at)},
            cwd=folder,
            start_new_session=True,
        ).returncode
        assert status == (-signal.SIGKILL if kill_at else 0)
        return steps.stat().st_size

    def vectors(folder):
        return load_file(folder / "table/table.safetensors")["vectors"]

    steps = run(tmp_path / "whole")
    for seed in range(KILLS):
        folder = tmp_path / f"kill{seed}"
        run(folder, random.Random(seed).randint(1, steps), devices=2 if seed % 3 == 2 else 1)
        run(folder)
        torch.testing.assert_close(vectors(folder), vectors(tmp_path / "whole"), atol=1e-3, rtol=0)


def flip(file):
    data = bytearray(file.read_bytes())
    data[-3] ^= 0x40
    file.write_bytes(data)


def cut(file):
    file.write_bytes(file.read_bytes()[:-8])


@pytest.mark.parametrize("harm", [flip, cut, Path.unlink])
def test_a_damaged_entry_is_made_again(lmms, harm):
    first = lmms()
    entries = [seal.parent for seal in Cache().root.rglob("seal.json")]
    for entry in entries:
        harm(max(filter(Path.is_file, entry.rglob("*")), key=lambda file: file.stat().st_size))
    again = lmms()
    assert again.scores == first.scores
    assert again.err.count("is damaged, and will be made again") == len(entries)


def test_a_copied_cache_is_not_taken_for_damaged(lmms, tmp_path, monkeypatch):
    lmms()
    shutil.copytree(Cache().root, tmp_path / "copy", copy_function=shutil.copy)
    monkeypatch.setenv("LMMS_CACHE", str(tmp_path / "copy"))
    assert lmms().metrics["encode/tokens"] == 0


@pytest.mark.parametrize("name", ["table.safetensors", "inventory/arrays.safetensors"])
def test_one_changed_bit_in_a_table_is_refused(lmms, tmp_path, name):
    lmms("task=embed", "method=lmms-sp", f"output={tmp_path}/table")
    flip(tmp_path / "table" / name)
    assert (
        f"{tmp_path}/table is damaged: {name} has changed" in lmms(f"table={tmp_path}/table").error
    )
