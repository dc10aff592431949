"""Vectors for every WordNet sense, from any frozen Transformer."""

from importlib import import_module
from typing import TYPE_CHECKING

from lmms_pl.errors import ConfigError, DataError, DownloadError, LmmsError
from lmms_pl.garbage import collector_paused
from lmms_pl.tagging.words import Candidate, Neighbour, Sense, Word

# These are imported when they are first used, since they bring torch, which takes seconds.
_HOMES = {
    "SenseTagger": "tagging.tagger",
    # For a Trainer of your own.
    "LayerProbe": "lightning.probe",
    "SenseAccumulator": "lightning.accumulator",
    "SenseDataModule": "lightning.datamodule",
    "SenseSums": "senses.sums",
    # For a method, profile, corpus or task of your own.
    "Features": "senses.method",
    "Method": "senses.method",
    "Needs": "senses.method",
    "Scorer": "senses.scorer",
    "Profile": "senses.profiles",
    "FileCorpus": "corpora.corpus",
    "Sentence": "corpora.sentence",
    "Target": "corpora.sentence",
    "Benchmark": "tasks.benchmark",
    "Trial": "tasks.benchmark",
    "Result": "reporting.result",
}

__all__ = [
    "Benchmark",
    "Candidate",
    "ConfigError",
    "DataError",
    "DownloadError",
    "Features",
    "FileCorpus",
    "LayerProbe",
    "LmmsError",
    "Method",
    "Needs",
    "Neighbour",
    "Profile",
    "Result",
    "Scorer",
    "Sense",
    "SenseAccumulator",
    "SenseDataModule",
    "SenseSums",
    "SenseTagger",
    "Sentence",
    "Target",
    "Trial",
    "Word",
]

if TYPE_CHECKING:
    from lmms_pl.corpora.corpus import FileCorpus
    from lmms_pl.corpora.sentence import Sentence, Target
    from lmms_pl.lightning.accumulator import SenseAccumulator
    from lmms_pl.lightning.datamodule import SenseDataModule
    from lmms_pl.lightning.probe import LayerProbe
    from lmms_pl.reporting.result import Result
    from lmms_pl.senses.method import Features, Method, Needs
    from lmms_pl.senses.profiles import Profile
    from lmms_pl.senses.scorer import Scorer
    from lmms_pl.senses.sums import SenseSums
    from lmms_pl.tagging.tagger import SenseTagger
    from lmms_pl.tasks.benchmark import Benchmark, Trial
else:

    def __getattr__(name: str) -> object:
        if name not in _HOMES:
            raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
        with collector_paused():
            return getattr(import_module(f"lmms_pl.{_HOMES[name]}"), name)
