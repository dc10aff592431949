import json
import logging
import os
import shutil
import sys
from dataclasses import replace
from importlib.util import find_spec
from pathlib import Path

import nltk
import pytest
import torch
from matplotlib.figure import Figure

from lmms_pl import cli
from lmms_pl.building.builder import Builder
from lmms_pl.encoding.hardware import Hardware
from lmms_pl.encoding.model import Model
from lmms_pl.inventory.wordnet import WordNet
from lmms_pl.storage.cache import Cache
from lmms_pl.storage.sources import SOURCES
from tests.miniature import corpora, models, pairs, samples, wordnet

FIXTURES = Path(__file__).with_name("fixtures")
THREADS = torch.get_num_threads()


def pytest_runtest_setup(item):
    if item.get_closest_marker("cuda") and not torch.cuda.is_available():
        pytest.skip("needs a GPU")
    if item.get_closest_marker("english") and not find_spec("en_core_web_sm"):
        pytest.skip("needs spaCy's en_core_web_sm")


@pytest.fixture(scope="session")
def data(tmp_path_factory):
    folder = tmp_path_factory.mktemp("data")
    wordnet.write_wordnet(folder / "nltk_data/corpora/wordnet")
    corpora.write_semcor(folder / "nltk_data/corpora/semcor")
    corpora.write_framework(folder / "WSD_Evaluation_Framework")
    corpora.write_masc(folder / "masc_google")
    pairs.write_pairs(folder)
    samples.write_samples(folder)
    return folder


@pytest.fixture(scope="session")
def tiny_bert(tmp_path_factory):
    return models.write_model(tmp_path_factory.mktemp("models") / "tiny-bert")


@pytest.fixture(autouse=True)
def isolated(request, monkeypatch, tmp_path, data):
    """Each test has its own cache, and can reach no hub, no W&B and no real download."""
    for name in [name for name in os.environ if name.startswith("WANDB_")]:
        monkeypatch.delenv(name)
    environment = {
        "LMMS_CACHE": tmp_path / "cache",
        "HF_HUB_OFFLINE": "1",
        "WANDB_MODE": "offline",
        "WANDB_ERROR_REPORTING": "false",
        **{f"WANDB_{kind}_DIR": tmp_path / "wandb" for kind in ("CACHE", "CONFIG", "DATA")},
    }
    monkeypatch.setattr("huggingface_hub.constants.HF_HUB_OFFLINE", True)
    monkeypatch.setattr("lmms_pl.storage.downloads.sleep", lambda seconds: None)
    for name, source in SOURCES.items():
        monkeypatch.setitem(SOURCES, name, replace(source, url="nowhere://", mirrors=()))
    if not request.node.get_closest_marker("real_data"):
        # A tiny model gains nothing from threads, and they wait on each other on a busy machine.
        environment |= {"LMMS_DATA": data, "OMP_NUM_THREADS": 1}
        monkeypatch.setattr("platformdirs.user_data_path", lambda app: tmp_path / "user-data")
        monkeypatch.setattr(nltk.data, "path", [])
    torch.set_num_threads(environment.get("OMP_NUM_THREADS", THREADS))
    for name, value in environment.items():
        monkeypatch.setenv(name, str(value))


@pytest.fixture
def own_data(data, tmp_path, monkeypatch):
    """A copy of the data folder that a test may change."""
    monkeypatch.setenv("LMMS_DATA", str(tmp_path / "data"))
    return shutil.copytree(data, tmp_path / "data")


@pytest.fixture
def inventory():
    return WordNet().load(Cache())


@pytest.fixture
def make_builder(tiny_bert):
    def make(**options):
        defaults = {"model": Model(tiny_bert), "hardware": Hardware("cpu", precision=32)}
        return Builder(**defaults | options)

    return make


def untimed(metrics):
    return {key: value for key, value in metrics.items() if "second" not in key}


class Outcome:
    def __init__(self, folder, status, output):
        self.folder, self.status, self.out, self.err = folder, status, output.out, output.err

    @property
    def metrics(self):
        assert self.status == 0, self.err
        return json.loads((self.folder / "metrics.json").read_text())

    @property
    def scores(self):
        return untimed(self.metrics)

    @property
    def jobs(self):
        """The scores of a sweep's jobs that succeeded, by their numbers."""
        files = self.folder.glob("*/metrics.json")
        return {int(file.parent.name): untimed(json.loads(file.read_text())) for file in files}

    @property
    def error(self):
        assert self.status == 1
        assert "Traceback" not in self.err
        return self.err.splitlines()[-1]

    def predictions(self, name):
        assert self.status == 0, self.err
        return (self.folder / "predictions" / name).read_text()


@pytest.fixture
def lmms(tmp_path, monkeypatch, capsys, tiny_bert):
    """Runs the command line in this process, with the tiny model and no logger."""
    monkeypatch.setattr(logging.getLogger("lmms_pl"), "handlers", [])

    def run(*arguments, default_model=True):
        folder = tmp_path / f"run{len(list(tmp_path.glob('run*')))}"
        defaults = [f"model.name={tiny_bert}"] * default_model
        defaults += ["trainer.accelerator=cpu", "trainer.precision=32"]
        defaults += ["logger=none", f"hydra.run.dir={folder}", f"hydra.sweep.dir={folder}"]
        given = {argument.split("=")[0] for argument in arguments}
        defaults = [default for default in defaults if default.split("=")[0] not in given]
        monkeypatch.setattr(sys, "argv", ["lmms-pl", *arguments, *defaults])
        capsys.readouterr()
        status = 0
        try:
            cli.main()
        except SystemExit as stop:
            status = stop.code
        return Outcome(folder, status, capsys.readouterr())

    return run


@pytest.fixture
def figures(monkeypatch):
    """Those that runs save."""
    saved, save = [], Figure.savefig
    monkeypatch.setattr(Figure, "savefig", lambda f, *a, **k: saved.append(f) or save(f, *a, **k))
    return saved
