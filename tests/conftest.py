import gc
import json
import logging
import os
import pickle
import re
import shutil
import sys
from concurrent.futures import Future
from dataclasses import asdict, replace
from functools import cache
from importlib.util import find_spec
from pathlib import Path
from types import SimpleNamespace

import nltk
import numpy as np
import omegaconf
import pytest
import torch
from hydra._internal.config_repository import ConfigRepository
from hydra._internal.hydra import Hydra
from matplotlib.figure import Figure
from threadpoolctl import threadpool_limits

from lmms_pl.apps.cli import main
from lmms_pl.builder.methods.lmms import Lmms
from lmms_pl.builder.passes import Passes
from lmms_pl.builder.spec import TableSpec, TrainerOptions
from lmms_pl.builder.table_builder import TableBuilder
from lmms_pl.builder.validation import TrainingSet
from lmms_pl.disambiguate.model import SenseModel
from lmms_pl.encoders.names import Hardware, ModelChoice
from lmms_pl.encoders.pretrained import Model
from lmms_pl.encoders.transformer import TransformerEncoder
from lmms_pl.lexicon.wordnet import WordNet
from lmms_pl.storage.cache import Cache
from lmms_pl.storage.sources import SOURCES
from lmms_pl.tables.rows import ArrayRows, Origin, normalised
from lmms_pl.tables.stored import save_table
from lmms_pl.tables.table import ModelReference, SenseTable, Space
from lmms_pl.text.mentions import Mention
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
        monkeypatch.setattr("lmms_pl.storage.processes.Worker.submit", in_this_process)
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
def make_builder(tiny_bert):
    def make(**options):
        defaults = {"model": tiny_bert, "hardware": Hardware("cpu", 32), "method": Lmms()}
        return TableBuilder(TableSpec(table="build", **defaults | {"calibrated": False} | options))

    return make


def rows_of(builder, senses=None):
    """A new table's rows for some senses, or for all, as tensors in the order of their numbers."""
    table = builder.sense_model().prepare(senses)
    rows = table.rows.all if senses is None else np.unique(table.rows_of(senses))
    arrays = rows, table.rows.vectors(rows), table.rows.origins(rows), table.rows.priors(rows)
    named = zip(("ids", "vectors", "origins", "prior"), map(torch.from_numpy, arrays), strict=True)
    return SimpleNamespace(table=table, **dict(named))


def table_with(inventory, vectors, origins=None, prior=None):
    """A table of some vectors, for an encoder of one layer that gives vectors in their space."""
    vectors = normalised(np.asarray(vectors, np.float32)).astype(np.float16)
    origins = np.array(
        origins if origins is not None else [Origin.PREDICTED] * len(vectors), np.uint8
    )
    rows, width = ArrayRows(vectors, origins, prior), vectors.shape[1]
    space, model = (
        Space(np.ones(1, np.float32), width, width),
        ModelReference("m", "v", "s", None, width),
    )
    return SenseTable(inventory, "sensekey", rows, space, model=model)


def model_of(table):
    """A model that ranks vectors which are at hand."""
    return SenseModel.of(table.inventory, None, lambda _: table)


def best_senses(model, states, candidates):
    mentions = [Mention((), 0, 0, dict.fromkeys(senses, 0.0)) for senses in candidates]
    rankings = model.rank(mentions, np.asarray(states, np.float32))
    return [next(iter(ranking.senses), None) for ranking in rankings]


def stored(builder, folder):
    """Store a builder's whole table, calibrated as `task=embed` does."""
    save_table(
        TableBuilder(replace(builder.spec, calibrated=True)).sense_model().whole_table(), folder
    )
    return folder


def encoder_of(model, precision="auto", batch_subwords=None):
    choice = ModelChoice(model.name, None, model.max_length) if isinstance(model, Model) else model
    return TransformerEncoder.of(ModelChoice.of(choice), Hardware("cpu", precision, batch_subwords))


def store_of(model, cache=None, accelerator="cpu", precision=32, batch_subwords=None, **trainer):
    choice = ModelChoice(model.name, None, model.max_length) if isinstance(model, Model) else model
    hardware, callbacks = (
        Hardware(accelerator, precision, batch_subwords),
        trainer.pop("callbacks", None),
    )
    options = TrainerOptions(callbacks=None if callbacks is None else lambda: callbacks, **trainer)
    spec = TableSpec(model=choice, hardware=hardware, trainer=options)
    store = Passes(spec, TransformerEncoder.of(spec.model, hardware), cache or Cache()).store
    return replace(store, usual_weights=store.usual_weights[:0])


def sums_of(store, text):
    return store.sums(TrainingSet([text]), torch.eye(store.encoder.model.layers)).vectors


def contents(inventory):
    """All that an inventory holds, for comparison."""
    return asdict(replace(inventory, read_examples=list)) | {"examples": list(inventory.examples)}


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
            main.main()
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
