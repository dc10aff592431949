"""Sweep the base-sized encoders on a sixth of SemCor, to see which are worth a full run.

    python -m benchmarks.base_models trainer.devices=2

Each is scored on the held-out documents, by `smoothed` without glosses or examples.
"""

import subprocess
import sys
from collections.abc import Iterator
from itertools import groupby, islice
from operator import attrgetter

from lmms_pl.corpora.all_words import SemCor
from lmms_pl.text.sentences import Sentence

_MODELS = "bert-base-uncased,bert-base,roberta-base,albert-base,modernbert-base"
_FULLY_ANNOTATED = 186  # documents; in those that follow, only the verbs are


class PartOfSemCor(SemCor):
    """Every third of SemCor's fully annotated documents."""

    @property
    def name(self) -> str:
        return "part of SemCor"

    def read(self) -> Iterator[Sentence]:
        documents = groupby(super().read(), key=attrgetter("document"))
        for _, sentences in islice(documents, 0, _FULLY_ANNOTATED, 3):
            yield from sentences


def main() -> None:
    part = "benchmarks.base_models.PartOfSemCor"
    options = [
        f"model={_MODELS}",
        f"corpus._target_={part}",
        f"validation.corpus._target_={part}",
        "task.data=validation",
        "method=smoothed",
        "method.glosses=none",
        "method.examples=false",
        "method.calibrate=false",
    ]
    command = [sys.executable, "-m", "lmms_pl", "--multirun", *options, *sys.argv[1:]]
    sys.exit(subprocess.run(command, check=False).returncode)


if __name__ == "__main__":
    main()
