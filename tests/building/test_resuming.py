"""Passes that are interrupted or killed, and caches and tables that are damaged."""

import os
import random
import shutil
import signal
import subprocess
import sys
from pathlib import Path

import pytest
import torch
from safetensors.torch import load_file

from lmms_pl.building.passes import Passes
from lmms_pl.corpora.chunks import write_chunks
from lmms_pl.corpora.semcor import SemCor
from lmms_pl.encoding.hardware import Hardware
from lmms_pl.encoding.model import Model
from lmms_pl.encoding.parts import SUMS, Parts
from lmms_pl.storage.cache import Cache

KILLS = int(os.environ.get("LMMS_TEST_KILLS", 3))


@pytest.fixture
def chunks(tmp_path):
    return write_chunks(SemCor(), tmp_path / "chunks", "SemCor", chunk_words=120)


def encoded(passes, chunks, kind):
    if kind == "sums":
        return passes.sums(chunks)
    return torch.cat([batch.vectors for batch in passes.vectors(chunks)], dim=1)


@pytest.mark.parametrize(("kind", "devices"), [("sums", 1), ("vectors", 1), ("sums", 2)])
def test_ctrl_c_loses_only_the_chunk_in_hand(tiny_bert, chunks, tmp_path, kind, devices):
    def passes(cache, devices=1):
        return Passes(Model(tiny_bert), Hardware("cpu", devices, 1, 32, 100), cache)

    def interrupt(self, trainer, module, outputs, batch, *_):
        if batch.chunk == 3:
            raise KeyboardInterrupt

    whole, resumed = passes(Cache(tmp_path / "whole")), passes(Cache(), devices)
    expected = encoded(whole, chunks, kind)
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr("lmms_pl.callbacks.writers.SECONDS_BETWEEN_SAVES", 0)
        patch.setattr("lmms_pl.callbacks.progress.ProgressBar.on_predict_batch_end", interrupt)
        with pytest.raises(KeyboardInterrupt):
            encoded(passes(Cache()), chunks, kind)
    assert Cache().entries(kind) == []
    assert signal.getsignal(signal.SIGINT) == signal.default_int_handler

    torch.testing.assert_close(encoded(resumed, chunks, kind), expected, atol=1e-4, rtol=1e-5)
    done = [sentence for chunk in range(3) for sentence in chunks.sentences(chunk)]
    saved = passes(Cache())
    saved.states(done)
    assert resumed.subwords == whole.subwords - saved.subwords


def test_a_total_takes_the_place_of_its_parts(tmp_path):
    parts = Parts(tmp_path / "parts")
    for name, chunks in {"a": [0, 2], "b": [1], "total": [0, 1, 2], "c": [3], "d": [2, 4]}.items():
        parts.write(name, torch.tensor([sum(10.0**chunk for chunk in chunks)]), chunks)
    assert parts.finished() == {0, 1, 2, 3}
    for _ in range(2):
        parts.join()
        assert load_file(parts.folder / SUMS)["sums"].tolist() == [1111]
    assert [file.name for file in parts.folder.iterdir()] == [SUMS]


def test_a_killed_run_resumes_to_the_same_table(tiny_bert, tmp_path):
    """Every third kill is of two processes, and the run then resumes in one."""

    def run(folder, kill_at=0, devices=1):
        steps = folder / f"steps before {kill_at}"
        folder.mkdir(exist_ok=True)
        options = [f"model.name={tiny_bert}", f"trainer.devices={devices}", "trainer.precision=32"]
        options += ["task=embed", "output=table", "method=lmms-sp", "logger=none"]
        status = subprocess.run(
            [sys.executable, Path(__file__).parents[1] / "doomed.py", *options],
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
