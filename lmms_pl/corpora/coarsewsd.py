"""CoarseWSD-20 (Loureiro et al., 2021): for each of 20 nouns, a folder of labelled sentences."""

import json
import re
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from lmms_pl.corpora.corpus import Corpus
from lmms_pl.corpora.sentence import Sentence, Target
from lmms_pl.corpora.tabbed import gold_rows, rows
from lmms_pl.errors import DataError
from lmms_pl.storage.files import numbered_lines

_FILES = ("train.data.txt", "train.gold.txt", "classes_map.txt")


@dataclass
class CoarseWsd(Corpus):
    """The training sets in `folders`, such as `bank` or `bank_10`. Keys are its own labels."""

    folders: list[Path]

    @property
    def name(self) -> str:
        return "CoarseWSD-20"

    def files(self) -> list[Path]:
        return [folder / name for folder in self.folders for name in _FILES]

    def read(self) -> Iterator[Sentence]:
        for folder in self.folders:
            data, gold, classes = (folder / name for name in _FILES)
            lemma = re.sub(r"_\d+$", "", folder.name)
            labels = _labels(classes)
            lines = list(rows(data, 2, 2))
            for row, answer in zip(lines, gold_rows(gold, data, len(lines)), strict=True):
                if (label := labels.get(answer.fields[0])) is None:
                    raise answer.error(f"{classes} has no class {answer.fields[0][:40]!r}")
                index, text = row.fields
                yield row.indexed(text, index, Target(0, 0, "", lemma, "noun", (label,)))


def _labels(path: Path) -> dict[str, str]:
    try:
        return dict(json.loads(" ".join(line for _, line in numbered_lines(path))))
    except (ValueError, TypeError) as error:
        raise DataError(f"{path} is not a JSON object of classes: {error}.") from error
