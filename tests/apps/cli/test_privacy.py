"""A marker word in each kind of user's file reaches no logger, and no file that others can read."""

import os
import stat
import subprocess

import pytest
import wandb

from lmms_pl.storage.cache import Cache
from tests.miniature.corpora import TRAINING, write_raganato
from tests.miniature.own import write
from tests.offline_wandb import records

MARKER = "zebrafish"
ROWS = "text,target,sense\n" + "".join(
    f"The {MARKER} {'is ' * n}by the bank,bank,{MARKER}-{n % 2}\n" for n in range(8)
)
TERMS = "sense,lemmas,definition\n" + "".join(f"{MARKER}-{n},bank,a {MARKER} {n}\n" for n in (0, 1))
OWN = "corpus=csv corpus.path=own.csv inventory=csv inventory.path=terms.csv profile=layer"

RUNS = [
    f"task=knn {OWN} task.data=wrong.csv",
    "task=knn corpus=semcor task.data=mine.data.xml",
    f"task=wsd {OWN} task.data=wrong.csv",
    f"task=usm {OWN} task.data=wrong.csv",
    "task=wsd corpus=csv corpus.path=lacking.csv profile=layer",
    "task=probe validation.corpus=raganato validation.corpus.path=mine.data.xml",
    f"task=embed {OWN} output=table method=lmms-sp",
    pytest.param(
        f"task=tag {OWN} input=own.csv output=out.csv method=lmms-sp", marks=pytest.mark.english
    ),
    "task=wic task.data=pairs.data.txt profile=layer",
    "task=gwcs task.data=cosimlex_en.csv profile=layer",
    "task=scws task.data=ratings.txt profile=layer",
    "task=sid task.data=sid.tsv profile=layer",
    "task=score task.gold=keys task.predictions=keys",
    f"task=clusters task.word=bank task.sentence='{MARKER}*bank*'",
]


@pytest.fixture(autouse=True)
def private_files(data, tmp_path, monkeypatch):
    monkeypatch.chdir(write(tmp_path / "mine/own.csv", ROWS).parent)
    wrong = ROWS.replace("-0", "-2").replace("-1", "-0").replace("-2", "-1")
    files = {"terms.csv": TERMS, "wrong.csv": wrong, "keys": f"{MARKER} {MARKER}\n"}
    files["lacking.csv"] = (
        "text,target,sense\n" + "A bank,bank,bank.n.01\n" * 2 + f"A bank,bank,{MARKER}\n"
    )
    files["pairs.data.txt"] = f"bank\tN\t1-1\t{MARKER} bank\t{MARKER} bank\n"
    files["sid.tsv"] = f"{MARKER}\tb\t1\t-\t-\tbank.n.01\tmouse.n.01\n"
    for name in ("cosimlex/cosimlex_en.csv", "SCWS/ratings.txt"):
        text = (data / name).read_text().replace("the ", f"{MARKER} ")
        assert MARKER in text
        files[name.split("/")[1]] = text
    for name, text in files.items():
        write(tmp_path / "mine" / name, text)
    sentences = [f"{MARKER} {s}" for s in (*TRAINING[:4], "a bank/row/bank")]
    write_raganato(tmp_path / "mine", "mine", {f"d{n}": sentences for n in range(10)})
    for file in (tmp_path / "mine").iterdir():
        file.chmod(0o600)
    usual = os.umask(0o022)
    yield
    os.umask(usual)
    wandb.teardown()


def marked(*folders):
    files = (file for folder in folders for file in folder.rglob("*") if file.is_file())
    return [file for file in files if MARKER.encode() in file.read_bytes().lower()]


@pytest.mark.parametrize("options", RUNS)
def test_a_users_text_stays_theirs(lmms, tmp_path, options):
    outcome = lmms(*options.split(" "), "logger=wandb")
    wandb.teardown()
    assert outcome.status == 0, outcome.err
    assert list(outcome.folder.glob("wandb/offline-run-*/*.wandb"))
    assert marked(outcome.folder / "wandb", tmp_path / "wandb") == []
    assert not list(outcome.folder.glob("wandb/*/files/media/images"))  # their legends have labels
    assert not Cache().folder.exists() or stat.S_IMODE(Cache().folder.stat().st_mode) == 0o700
    readable = [file for file in marked(tmp_path) if file.stat().st_mode & 0o077]
    typed = [outcome.folder / "run.json", *outcome.folder.glob(".hydra/*")]  # the command line
    assert set(readable) <= set(typed if MARKER in options else ())


def test_the_csv_logger_gets_no_typed_text(lmms):
    outcome = lmms(*RUNS[-1].split(" "), "logger=csv")
    assert (outcome.folder / "csv/hparams.yaml").exists()
    assert marked(outcome.folder / "csv") == []


def test_errors_are_uploaded_when_that_is_asked_for(lmms):
    outcome = lmms(*RUNS[0].split(), "logger=wandb", "logger.upload_text=true")
    wandb.teardown()
    assert marked(outcome.folder / "wandb")


def test_wandb_gets_nothing_of_the_repository_or_the_machine(lmms):
    subprocess.run(["git", "init", "--quiet"], check=True)
    subprocess.run(
        ["git", "remote", "add", "origin", f"https://{MARKER}@example.org/x"], check=True
    )
    author = ["-c", "user.name=a", "-c", "user.email=a@example.org"]
    subprocess.run(["git", *author, "commit", "--quiet", "--allow-empty", "-m", "x"], check=True)
    outcome = lmms("task=score", "task.gold=keys", "task.predictions=keys", "logger=wandb")
    wandb.teardown()
    (log,) = outcome.folder.glob("wandb/offline-run-*/*.wandb")
    (run,) = (record.run for record in records(log) if record.HasField("run"))
    assert (run.git.remote_url, run.git.commit, run.host) == ("", "", "")
    assert {record.WhichOneof("record_type") for record in records(log)} <= {
        *("header", "run", "telemetry", "metric", "artifact", "files", "summary", "history", "exit")
    }
    assert [path.name for path in log.parent.glob("files/*")] == ["media"]
