"""CoarseWSD-20 (Loureiro et al., 2021): for each of 20 nouns, a folder of labelled sentences."""

import json
import re
from collections.abc import Iterator
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Self

from lmms_pl.corpora.corpus import Corpus
from lmms_pl.corpora.tabbed import gold_rows, rows
from lmms_pl.storage.downloads import fetch
from lmms_pl.storage.errors import DataError
from lmms_pl.storage.sources import SOURCES
from lmms_pl.storage.text import UTF8, numbered_lines
from lmms_pl.text.sentences import Sentence, Target


@dataclass
class CoarseWsd(Corpus):
    """CoarseWSD-20, whose senses are its own labels and not WordNet's keys.

    Args:
        folders: the nouns' folders, such as `bank` or `bank_10`; by default, the full data set's.
    """

    folders: list[Path] | None = None
    part: str = "train"

    @property
    def name(self) -> str:
        return "CoarseWSD-20" + " test" * (self.part == "test")

    def test_set(self) -> Self:
        return replace(self, part="test")

    def files(self) -> list[Path]:
        folders = self.folders
        if folders is None:
            maps = fetch(SOURCES["coarsewsd20"]).glob("*/classes_map.txt")
            folders = sorted(path.parent for path in maps)
        names = f"{self.part}.data.txt", f"{self.part}.gold.txt", "classes_map.txt"
        return [folder / name for folder in folders for name in names]

    def read(self) -> Iterator[Sentence]:
        files = self.files()
        for data, gold, classes in zip(files[::3], files[1::3], files[2::3], strict=True):
            lemma = re.sub(r"_\d+$", "", data.parent.name)
            labels = _labels(classes)
            lines = list(rows(data, UTF8, 2, 2))
            pairs = zip(lines, gold_rows(gold, UTF8, data, len(lines)), strict=True)
            for number, (row, answer) in enumerate(pairs, start=1):
                if (label := labels.get(answer.fields[0])) is None:
                    raise answer.error(f"{classes} has no class {answer.fields[0][:40]!r}")
                index, text = row.fields
                target = Target(0, 0, f"{lemma}.{number}", lemma, "noun", (label,))
                yield row.indexed(text, index, target)


def _labels(path: Path) -> dict[str, str]:
    try:
        return dict(json.loads(" ".join(line for _, line in numbered_lines(path))))
    except (ValueError, TypeError) as error:
        raise DataError(f"{path} is not a JSON object of classes: {error}.") from error
