"""Word-in-Context: a word has one meaning in two sentences if it gets one synset in both."""

from dataclasses import dataclass
from pathlib import Path

import torch

from lmms_pl.corpora.wic import WicPairs
from lmms_pl.errors import check_choice
from lmms_pl.reporting.result import Result
from lmms_pl.storage.downloads import fetch
from lmms_pl.storage.sources import SOURCES
from lmms_pl.tasks.benchmark import Benchmark, Trial
from lmms_pl.tasks.pairs import add_accuracy, with_predictions


@dataclass(frozen=True)
class Wic(Benchmark):
    """`data` is a file in WiC's format, to take the place of the `split`."""

    split: str = "dev"
    data: Path | None = None
    encoding: str = "utf-8"

    def __post_init__(self) -> None:
        check_choice("task.split", self.split, ("train", "dev", "test"))

    def test_set(self) -> WicPairs:
        split = f"{self.split}/{self.split}.data.txt"
        pairs = WicPairs(self.data or fetch(SOURCES["wic"]) / split, self.encoding, group="task")
        pairs.gold()  # so that its faults show before anything is encoded
        return pairs

    def evaluate(self, trial: Trial) -> Result:
        pairs, inventory, senses = self.test_set(), trial.inventory, trial.answers
        synsets = torch.tensor([-1 if s is None else inventory.synset_of[s] for s in senses])
        same = synsets[::2] == synsets[1::2]

        result = with_predictions(same, pairs)
        if unknown := senses[::2].count(None):
            result.notes.append(
                f"{inventory.name} lacks the word of {unknown:,} of the {len(same):,} pairs in "
                "that part of speech. With no senses to tell apart, those are answered T."
            )
        if trial.options.get("examples") == "true":
            result.notes.append(
                "The table learned from WordNet's examples, which are most of WiC's sentences. "
                "For a score on WiC, make one with method.examples=false."
            )
            if self.data is None:
                return result
        add_accuracy(result, same, pairs, trial.vectors.text, f"WiC {trial.setting}")
        return result
