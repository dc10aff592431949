import csv
import json
from types import SimpleNamespace

import pytest
import wandb

from lmms_pl.evaluate.reporting import result
from lmms_pl.evaluate.reporting.loggers import Wandb
from lmms_pl.evaluate.reporting.result import Result, Table
from lmms_pl.evaluate.reporting.runs import Run
from lmms_pl.storage import progress
from tests.offline_wandb import read_run


@pytest.fixture(autouse=True)
def fresh_wandb():
    """W&B reads the environment once for each session."""
    yield
    wandb.teardown()


@pytest.mark.worker
def test_without_a_login_each_job_is_its_own_offline_run(lmms, monkeypatch, tmp_path):
    monkeypatch.delenv("WANDB_MODE")
    monkeypatch.setenv("NETRC", str(tmp_path / "no netrc"))
    outcome = lmms("--multirun", "task=wsd,probe", "logger=wandb")
    wandb.teardown()
    wsd, probe = (next(outcome.folder.glob(f"{job}/wandb/offline-run-*")) for job in (0, 1))
    assert f"wandb sync {wsd}\n" in outcome.err
    logged = next(wsd.glob("*.wandb")).read_bytes()
    assert b"wsd/ALL/f1" in logged
    assert b"wsd tiny-bert" in logged
    assert b"probe/wsd" not in logged
    history = read_run(outcome.folder / "0").history
    assert history[0]["pass/subwords_per_second"] > 0  # before any result
    assert history[0]["pass/progress"] > 0
    (table,) = probe.glob("files/media/table/tables/layers*.json")
    assert len(json.loads(table.read_text())["data"]) == 5
    assert len(list(probe.glob("files/media/images/figures/*.png"))) == 1


@pytest.mark.parametrize(
    ("logger", "reachable", "modes"),
    [
        (Wandb(), True, ["online"]),
        (Wandb(), False, ["online", "offline"]),
        (Wandb(offline=True), True, ["offline"]),
    ],
)
def test_a_login_means_online_while_the_server_answers(
    monkeypatch, tmp_path, logger, reachable, modes
):
    tried, real_init = [], wandb.init

    def init(mode, **options):
        tried.append(mode)
        if mode == "online" and not reachable:
            raise wandb.errors.CommError("timed out")
        return real_init(mode="offline", **options)

    monkeypatch.delenv("WANDB_MODE")
    monkeypatch.setattr(wandb, "login", lambda prompt, verify: not prompt)
    monkeypatch.setattr(wandb, "init", init)
    logger.start(run := Run(tmp_path, "score", None, []), {})
    logger.record(run, Result({"score/f1": 1.0}))
    logger.close(failed=False)
    assert tried == modes


def test_the_csv_logger_has_the_metrics_and_options(lmms):
    outcome = lmms("logger=csv", "method.glosses=none")
    (row,) = csv.DictReader((outcome.folder / "csv/metrics.csv").read_text().splitlines())
    assert float(row["wsd/ALL/f1"]) == outcome.metrics["wsd/ALL/f1"]
    assert "glosses: none" in (outcome.folder / "csv/hparams.yaml").read_text()


def test_names_stay_text_on_the_console(capsys):
    name = "[red]a[/] :smile:"
    result.show(Result(tables={"t": Table(name, ["set", "F1"], [[name, 1.0]])}, notes=[name]))
    assert capsys.readouterr().out.count(name) == 3


def test_a_log_file_gets_lines_with_the_time_left(monkeypatch, capsys):
    clock = SimpleNamespace(now=0)
    monkeypatch.setattr(progress, "monotonic", lambda: clock.now)
    monkeypatch.setattr("rich.console.monotonic", lambda: clock.now)
    bar = progress.ProgressMeter("Encoding", total=16)
    for clock.now in range(10, 161, 10):
        bar.advance(1)
    bar.finish()
    assert capsys.readouterr().err.splitlines()[1:] == [
        "Encoding: 56%, 0:01:10 left",
        "Encoding: done in 0:02:40",
    ]
