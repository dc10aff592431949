"""Sweeps: their failures, their W&B runs, their dashboard and their report."""

import json
import os
import re
import shutil
import signal
from dataclasses import replace

import lxml.html
import pytest
import torch
import wandb
from omegaconf import OmegaConf

from lmms_pl.evaluate.reporting.published import published
from lmms_pl.evaluate.reporting.report import page
from lmms_pl.evaluate.reporting.result import Result
from lmms_pl.evaluate.reporting.runs import Run
from lmms_pl.storage.folders import config_folder
from tests.conftest import FIXTURES
from tests.miniature.models import write_model
from tests.offline_wandb import read_run

WANDB = "logger=wandb"


@pytest.fixture(autouse=True)
def fresh_wandb():
    yield
    wandb.teardown()


def rows(html, kind):
    """Each row's cells, by their columns."""
    found = lxml.html.fromstring(html).xpath(f"//table[@class='{kind}']/tbody/tr")
    return [{cell.get("data-column"): cell.text_content() for cell in row} for row in found]


@pytest.mark.slow
def test_the_papers_fourteen_models_with_one_broken(lmms, tmp_path, monkeypatch):
    experiment = OmegaConf.load(config_folder() / "experiment/paper-layers.yaml")
    models = experiment.hydra.sweeper.params.model.split(",")
    names = [OmegaConf.load(config_folder() / f"model/{model}.yaml").name for model in models]
    assert len(set(names)) == 14
    monkeypatch.chdir(tmp_path)  # where a folder with a model's name stands in for it
    for seed, (model, name) in enumerate(zip(models, names, strict=True)):
        write_model(tmp_path / name, model.split("-")[0], seed)
    weights = tmp_path / names[6] / "model.safetensors"
    weights.rename(tmp_path / "kept")

    outcome = lmms("experiment=paper-layers", "task=probe", WANDB, default_model=False)
    wandb.teardown()
    assert outcome.status == 1
    assert sorted(outcome.jobs) == [job for job in range(14) if job != 6]
    assert re.search(r"Job 6: .*\nError: Cannot load the model .*\n\nJob 7", outcome.err)
    assert "Results: 13. Failures: 1." in outcome.out
    assert "Job 6 (probe xlnet-base-cased trainer.precision=32) failed. Cannot load" in outcome.out

    runs = [read_run(outcome.folder / str(job)) for job in sorted(outcome.jobs)]
    assert len({run.id for run in runs}) == len({run.name for run in runs}) == 13
    assert {(run.group, run.job_type) for run in runs} == {(outcome.folder.name, "probe")}
    assert runs[0].name == "probe bert-base-cased trainer.precision=32"
    assert runs[0].config["model"]["name"] == names[0]

    report = (outcome.folder / "report.html").read_text()
    assert [row["job"] for row in rows(report, "failures")] == ["6"]
    assert len(rows(report, "heat")) == len(rows(report, "results")) == 2 * 13
    layers = [f"{outcome.jobs[0][f'probe/wsd/layer_{layer}/f1']:.1f}" for layer in range(5)]
    assert [*rows(report, "heat")[0].values()][:7] == ["bert-base-cased", "MASC", *layers]
    assert rows(report, "results")[0]["paper"] == "72.5"

    (tmp_path / "kept").rename(weights)
    again = lmms("experiment=paper-layers", "task=probe", default_model=False)
    assert again.status == 0
    assert [job for job, metrics in again.jobs.items() if metrics["encode/tokens"]] == [6]


class Failing:
    def __init__(self, sources, model):
        self.how = sources

    def run(self):
        if self.how == "killed":
            os.kill(os.getpid(), signal.SIGKILL)
        if self.how == "full":
            raise torch.OutOfMemoryError("CUDA out of memory. Tried to allocate 2 GiB.\nMore.")
        return Result({"process": os.getpid()})


@pytest.mark.worker
@pytest.mark.slow
def test_a_sweep_outlives_running_out_of_memory_and_frees_it(lmms):
    task = "task=fetch", f"task._target_={__name__}.Failing"
    outcome = lmms(*task, "task.sources=well,killed,fine,full,good", "--multirun")
    assert outcome.status == 1
    assert "failed. Its process was killed, most likely for running out of memory." in outcome.out
    assert "failed. OutOfMemoryError: CUDA out of memory. Tried to allocate 2 GiB.\n" in outcome.out
    assert "Traceback" not in outcome.err
    assert "in run" in (outcome.folder / "3/traceback.txt").read_text()
    assert len({outcome.jobs[job]["process"] for job in (0, 2, 4)}) == 3


def named_in(spec):
    """The metrics that a dashboard's panels, columns and order name."""
    if isinstance(spec, dict):
        spec = [*spec, *spec.values()]
    if isinstance(spec, list):
        return {name for part in spec for name in named_in(part)}
    return set(re.findall(r"^(?:summary:)?(\w+(?:/\w+)+)$", str(spec)))


def test_every_metric_of_the_dashboard_is_logged(lmms):
    dashboard = lmms("task=workspace")
    assert "not saved there" in dashboard.out
    named = named_in(json.loads((dashboard.folder / "workspace.json").read_text()))
    assert {"wsd/ALL/f1", "layer/depth", "probe/usm/t_0_1/f1", "encode/tokens_per_second"} < named

    outcome = lmms("--multirun", "task=probe,wsd,usm,wic,gwcs,scws,sid", WANDB)
    wandb.teardown()
    runs = [read_run(outcome.folder / str(job)) for job in range(7)]
    assert named - {key for run in runs for row in run.history for key in row} == set()

    *layers, last = [row for row in runs[1].history if "pass/progress" not in row]
    assert runs[1].axes["layer/*"] == "layer/depth"
    assert [row["layer/depth"] for row in layers] == [0, 0.25, 0.5, 0.75, 1]
    assert sum(row["layer/weight"] for row in layers) == pytest.approx(1)
    assert layers[2]["layer/wsd_f1"] == outcome.jobs[0]["probe/wsd/layer_2/f1"]
    assert last["wsd/ALL/f1"] == outcome.jobs[1]["wsd/ALL/f1"]


def test_the_dashboard_is_saved_for_a_user_who_is_logged_in(lmms, monkeypatch):
    saved = []
    monkeypatch.setattr("lmms_pl.apps.tasks.housekeeping.wandb_mode", lambda offline: "online")
    monkeypatch.setattr("wandb_workspaces.workspaces.Workspace.url", "the-address")
    monkeypatch.setattr(
        "wandb_workspaces.workspaces.Workspace.save", lambda w: saved.append(w) or w
    )
    assert "is at the-address" in lmms("task=workspace", "task.entity=us", "task.project=p").out
    assert [(view.entity, view.project) for view in saved] == [("us", "p")]


def test_a_table_is_uploaded_only_if_asked(lmms, tmp_path):
    embed = "task=embed", "method=lmms-sp", f"output={tmp_path}/table", WANDB
    plain, asked = lmms(*embed), lmms(*embed, "logger.upload_table=true")
    wandb.teardown()
    for outcome, names in ((plain, []), (asked, ["senses-tiny-bert"])):
        assert [
            a.name for a in read_run(outcome.folder).artifacts if a.type != "run_table"
        ] == names


def test_a_logger_that_fails_costs_no_result(lmms, monkeypatch):
    monkeypatch.setattr(wandb, "init", lambda **_: 1 / 0)
    outcome = lmms(WANDB)
    assert "wsd/ALL/f1" in outcome.metrics
    assert "could not be logged" in outcome.err


def test_a_report_of_any_folder(lmms, tmp_path):
    good, bad = lmms("method.glosses=none"), lmms("task.data='<script>.data.xml'")
    for place, outcome in {"a/deep/1": good, "b": bad, "c": good}.items():
        shutil.copytree(outcome.folder, tmp_path / "all" / place)
    (tmp_path / "all/c/metrics.json").write_text("{")
    assert lmms("task=report", f"input={tmp_path}/all").status == 0
    html = (tmp_path / "all/report.html").read_text()
    (result,) = rows(html, "results")
    assert [*result.values()][:4] == [
        "1",
        "tiny-bert",
        "wsd/ALL/f1",
        f"{good.metrics['wsd/ALL/f1']:.1f}",
    ]
    causes = [row["cause"] for row in rows(html, "failures")]
    assert causes[0] == "<script>.data.xml does not exist."
    assert "cannot be read" in causes[1]
    assert html.count("<script>") == 1
    assert not lxml.html.fromstring(html).xpath("//@src | //@href")
    assert "no run.json" in lmms("task=report", f"input={tmp_path}/absent").error


def test_a_published_figure_stands_only_beside_the_papers_options(tmp_path):
    options = {"method": "lmms-sp", "profile": "sp-wsd", "glosses": "none", "corpus": "SemCor"}
    run = Run(tmp_path, "wsd", "FacebookAI/roberta-base", [], error=None, options=options)
    run = replace(run, metrics={"wsd/ALL/f1": 73.0, "wsd/senseval2/f1": 75.0})
    (row,) = rows(page("", [run]), "results")  # with no column that would be empty
    assert [*row.items()][3:] == [
        ("score", "73.0"),
        ("paper", "73.6"),
        ("difference", "-0.6"),
        ("source", "Table 5"),
    ]
    for other in ({"glosses": "average"}, {"method": "smoothed"}, {"level": "synset"}):
        assert published(replace(run, options=options | other), "wsd/ALL/f1") is None


def test_the_report_says_which_differences_are_significant(tmp_path):
    def run(name, right, test_set="ALL"):
        outcomes = {"wsd/ALL/f1": [test_set, "+" * right + "-" * (100 - right)]}
        metrics = {"wsd/ALL/f1": right}
        return Run(tmp_path / name, "wsd", name, [], error=None, metrics=metrics, outcomes=outcomes)

    runs = [run("close", 77), run("best", 80), run("far", 60), run("elsewhere", 90, "other")]
    found = rows(page("", runs), "differences")
    assert [(row["model"], row["which is"], row["significantly above ranks"]) for row in found] == [
        ("best", "best", "3"),
        ("close", "not significant (p = 0.250)", "3"),
        ("far", "significant (p < 0.001)", ""),
    ]


def test_a_sweeps_report_compares_its_jobs_and_reads_the_first_releases_runs(lmms):
    outcome = lmms("--multirun", "method.glosses=none,only")
    low = outcome.jobs[0]["wsd/ALL/f1_low"]
    shutil.copytree(FIXTURES / "released/run", outcome.folder / "earlier")
    lmms("task=report", f"input={outcome.folder}")
    report = (outcome.folder / "report.html").read_text()
    assert sorted(row["job"] for row in rows(report, "differences")) == ["0", "1"]
    intervals = [row["95 % interval"] for row in rows(report, "results")]
    assert intervals[0].startswith(f"{low:.1f}")
    assert intervals[2] == ""
