import gc
import json
import logging
import os
import pickle
import re
import shutil
import sys
from concurrent.futures import Future
from dataclasses import replace
from functools import cache
from importlib.util import find_spec
from pathlib import Path

import nltk
import omegaconf
import pytest
import torch
from hydra._internal.config_repository import ConfigRepository
from hydra._internal.hydra import Hydra
from matplotlib.figure import Figure
from threadpoolctl import threadpool_limits

from lmms_pl import cli
from lmms_pl.building.pipeline import Pipeline, Request
from lmms_pl.building.store import FeatureStore, TrainingSet
from lmms_pl.encoding.model import Model
from lmms_pl.inventory.wordnet import WordNet
from lmms_pl.lightning.runner import Runner
from lmms_pl.storage.cache import Cache
from lmms_pl.storage.sources import SOURCES
from tests.miniature import corpora, models, pairs, samples, spanish, wordnet

FIXTURES = Path(__file__).with_name("fixtures")


def pytest_runtest_setup(item):
    if item.get_closest_marker("cuda") and not torch.cuda.is_available():
        pytest.skip("needs a GPU")
    if item.get_closest_marker("english") and not find_spec("en_core_web_sm"):
        pytest.skip("needs spaCy's en_core_web_sm")


@pytest.fixture(scope="session", autouse=True)
def one_thread():
    """Each core runs its own tests, and threads would only wait on each other."""
    import sklearn.manifold  # noqa: F401  so that its pool of threads is among those limited

    threadpool_limits(1)
    gc.freeze()  # or each collection would go through all that is imported
    gc.set_threshold(50_000)


@pytest.fixture(scope="session", autouse=True)
def configs_parsed_once():
    """Hydra would parse the same YAML and interpolations for each of hundreds of commands."""
    load, pickles = ConfigRepository.load_config, {}

    def load_once(repository, config_path):
        key = config_path, *map(repr, repository.get_sources())
        if key not in pickles:
            pickles[key] = pickle.dumps(load(repository, config_path))
        return pickle.loads(pickles[key])

    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(ConfigRepository, "load_config", load_once)
        for module in (omegaconf.base, omegaconf._utils):
            patch.setattr(module, "parse", cache(module.parse))
        yield


@pytest.fixture(scope="session")
def data(tmp_path_factory):
    folder = tmp_path_factory.mktemp("data")
    wordnet.write_wordnet(folder / "nltk_data/corpora/wordnet")
    corpora.write_semcor(folder / "nltk_data/corpora/semcor")
    corpora.write_framework(folder / "WSD_Evaluation_Framework")
    corpora.write_masc(folder / "masc_google")
    pairs.write_pairs(folder)
    samples.write_samples(folder)
    spanish.write_spanish(folder)
    return folder


@pytest.fixture(scope="session")
def tiny_bert(tmp_path_factory):
    return models.write_model(tmp_path_factory.mktemp("models") / "tiny-bert")


def in_this_process(worker, work, *arguments):
    done = Future()
    done.set_result(work(*arguments))
    return done


@pytest.fixture(autouse=True)
def isolated(request, monkeypatch, tmp_path, data):
    """Each test has its own cache, and can reach no hub, no W&B and no real download."""
    for name in [name for name in os.environ if name.startswith("WANDB_")]:
        monkeypatch.delenv(name)
    environment = {
        "LMMS_CACHE": tmp_path / "cache",
        "OMP_NUM_THREADS": 1,
        "HF_HUB_OFFLINE": "1",
        "WANDB_MODE": "offline",
        "WANDB_ERROR_REPORTING": "false",
        **{f"WANDB_{kind}_DIR": tmp_path / "wandb" for kind in ("CACHE", "CONFIG", "DATA")},
    }
    monkeypatch.setattr("huggingface_hub.constants.HF_HUB_OFFLINE", True)
    monkeypatch.setattr("lmms_pl.storage.transfer.sleep", lambda seconds: None)
    for name, source in SOURCES.items():
        monkeypatch.setitem(SOURCES, name, replace(source, url="nowhere://", mirrors=()))
    if not request.node.get_closest_marker("real_data"):
        environment["LMMS_DATA"] = data
        monkeypatch.setattr("platformdirs.user_data_path", lambda app: tmp_path / "user-data")
        monkeypatch.setattr(nltk.data, "path", [])
    if not request.node.get_closest_marker("worker"):  # whose imports take seconds
        monkeypatch.setattr("lmms_pl.processes.Worker.submit", in_this_process)
    monkeypatch.setattr(os, "fsync", lambda descriptor: None)
    torch.set_num_threads(1)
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
def make_pipeline(tiny_bert):
    def make(**options):
        defaults = {"model": Model(tiny_bert), "runner": Runner("cpu", precision=32)}
        return Pipeline(**defaults | options)

    return make


def table_of(pipeline, senses=None, **request):
    return pipeline.fit(Request(senses=senses, **request))


def store_of(model, cache=None, accelerator="cpu", precision=32, **trainer):
    runner = Runner(accelerator, precision=precision, **trainer)
    encoder = runner.encoder(Model.of(model))
    return FeatureStore(encoder, runner, cache or Cache(), torch.empty(0, encoder.model.layers))


def sums_of(store, text):
    return store.sums(TrainingSet([text]), torch.eye(store.encoder.model.layers)).vectors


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
def lmms(tmp_path, monkeypatch, capfd, tiny_bert):
    """Runs the command line in this process, with the tiny model and no logger."""
    monkeypatch.setattr(logging.getLogger("lmms_pl"), "handlers", [])
    get_mode = Hydra.get_mode

    def quick_mode(hydra, config_name, overrides):
        """Hydra composes the whole config once more for this, which few options can set."""
        may_set_it = config_name != "config" or re.search("experiment|mode=", " ".join(overrides))
        return get_mode(hydra, config_name, overrides) if may_set_it else None

    monkeypatch.setattr(Hydra, "get_mode", quick_mode)

    def run(*arguments, default_model=True):
        folder = tmp_path / f"run{len(list(tmp_path.glob('run*')))}"
        defaults = [f"model.name={tiny_bert}"] * default_model
        defaults += ["trainer.accelerator=cpu", "trainer.precision=32"]
        defaults += ["logger=none", f"hydra.run.dir={folder}", f"hydra.sweep.dir={folder}"]
        given = {argument.split("=")[0] for argument in arguments}
        defaults = [default for default in defaults if default.split("=")[0] not in given]
        monkeypatch.setattr(sys, "argv", ["lmms-pl", *arguments, *defaults])
        capfd.readouterr()
        status = 0
        try:
            cli.main()
        except SystemExit as stop:
            status = stop.code
        return Outcome(folder, status, capfd.readouterr())

    return run


@pytest.fixture
def figures(monkeypatch):
    """Those that runs save."""
    saved, save = [], Figure.savefig
    monkeypatch.setattr(Figure, "savefig", lambda f, *a, **k: saved.append(f) or save(f, *a, **k))
    return saved
