"""Word-in-Context: a word has one meaning in two sentences if it gets one synset in both."""

from dataclasses import dataclass
from pathlib import Path

import torch
from torchmetrics.functional.classification import binary_accuracy

from lmms_pl.corpora.wic import WicPairs
from lmms_pl.errors import check_choice
from lmms_pl.reporting.result import Cell, Result, Table
from lmms_pl.storage.downloads import fetch
from lmms_pl.storage.sources import SOURCES
from lmms_pl.tasks.benchmark import Benchmark, Trial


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
        gold = pairs.gold()
        synsets = torch.tensor([-1 if s is None else inventory.synset_of[s] for s in senses])
        same = synsets[::2] == synsets[1::2]

        result = Result()
        lines = ("T\n" if answer else "F\n" for answer in same)
        result.files[f"predictions/wic-{pairs.name}.txt"] = "".join(lines)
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
        if gold is None:
            result.notes.append(f"No {pairs.gold_path.name} beside the data, so nothing is scored.")
            return result

        tags = [target.pos for target in trial.targets][::2]
        rows: list[list[Cell]] = []
        for pos in (None, *sorted(set(filter(None, tags)))):
            kept = torch.tensor([pos in (None, tag) for tag in tags])
            accuracy = float(binary_accuracy(same[kept], torch.tensor(gold)[kept]))
            name = ("wic", pairs.name, *filter(None, [pos]), "accuracy")
            rows.append([pos or pairs.name, int(kept.sum()), result.score(accuracy, *name)])
        found = "".join("+" if a == b else "-" for a, b in zip(same.tolist(), gold, strict=True))
        result.keep_outcomes(found, trial.vectors.text.fingerprint, "wic", pairs.name, "accuracy")
        title = f"WiC {trial.setting}"
        result.tables["wic"] = Table(title, ["set", "pairs", "accuracy"], rows)
        return result
