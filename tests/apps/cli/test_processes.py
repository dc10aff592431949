"""The command line among other processes: under SLURM, and when it is stopped."""

import os
import signal
import subprocess
import sys
import tempfile
import time
from functools import partial

import pytest

from lmms_pl.apps.cli import main
from tests.conftest import FIXTURES
from tests.miniature.own import write

pytestmark = pytest.mark.english

TAG = "task=tag", f"table={FIXTURES}/released/table", f"model.name={FIXTURES}/released/model"


@pytest.fixture
def text(tmp_path):
    return write(tmp_path / "a.txt", "The mice ate a stew.\n")


@pytest.mark.parametrize("number", ["0", "1"])
def test_independent_tasks_of_srun_each_do_their_job(lmms, text, tmp_path, monkeypatch, number):
    monkeypatch.setenv("RANK", number)  # so that it is restored
    for name, value in {"STEP_NUM_TASKS": "2", "NTASKS": "2", "PROCID": number}.items():
        monkeypatch.setenv(f"SLURM_{name}", value)
    outcome = lmms(*TAG, f"input={text}", f"output={tmp_path}/${{oc.env:SLURM_PROCID}}.jsonl")
    assert outcome.status == 0, outcome.err
    assert "stew%" in (tmp_path / f"{number}.jsonl").read_text()


@pytest.mark.parametrize("name", ["Sam's files", 'a "b", [c]=\\'])
def test_any_temporary_folder_serves(text, tmp_path, monkeypatch, capfd, name):
    (tmp_path / name).mkdir()
    monkeypatch.setattr(tempfile, "tempdir", str(tmp_path / name))
    monkeypatch.setattr(sys, "argv", ["lmms-pl", *TAG, f"input={text}"])
    main.main()
    assert "stew%" in capfd.readouterr().out
    assert not list((tmp_path / name).glob(".*"))


def test_ctrl_c_promises_no_resume_of_tagging(lmms, text, monkeypatch):
    def interrupt(*_):
        raise KeyboardInterrupt

    monkeypatch.setattr("lmms_pl.encoders.transformer.TransformerEncoder.encode", interrupt)
    outcome = lmms(*TAG, f"input={text}")
    assert (outcome.status, outcome.err.strip()) == (130, "Interrupted.")


@pytest.mark.slow
@pytest.mark.parametrize("number", [signal.SIGTERM, signal.SIGHUP, signal.SIGKILL])
def test_a_killed_run_leaves_no_hidden_copy_of_the_text(lmms, text, tmp_path, number):
    (folder := tmp_path / "out").mkdir()
    command = [sys.executable, "-m", "lmms_pl", *TAG, f"output={folder}/out.jsonl"]
    variables = os.environ | {"TMPDIR": str(tmp_path)}
    hearing = partial(signal.signal, signal.SIGHUP, signal.SIG_DFL)  # even under nohup
    with subprocess.Popen(
        command, stdin=subprocess.PIPE, env=variables, preexec_fn=hearing
    ) as process:
        deadline = time.monotonic() + 120
        while not list(folder.rglob("out.jsonl")) and time.monotonic() < deadline:
            time.sleep(0.05)
        assert list(folder.rglob("out.jsonl"))
        process.send_signal(number)
        assert process.wait(60) == -number
    if number == signal.SIGKILL:  # which only the next run can clear up after
        assert lmms(*TAG, f"input={text}", f"output={folder}/out.jsonl").status == 0
    assert not list(folder.glob(".*"))
