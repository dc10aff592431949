"""MCL-WiC (Martelli et al., 2021): `X.data`, with `X.gold` beside it. Both are arrays of JSON."""

import re
from collections.abc import Iterator
from pathlib import Path

from lmms_pl.corpora.corpus import FileCorpus
from lmms_pl.corpora.sentence import Sentence, Target
from lmms_pl.errors import DataError
from lmms_pl.inventory.keys import normal_lemma, normal_word, pos_of_tag
from lmms_pl.storage.records import Record, records
from lmms_pl.storage.text import text_lines

_RANGES = re.compile(r"\d{1,9}-\d{1,9}(,\d{1,9}-\d{1,9})*")


class MclPairs(FileCorpus):
    """Each pair is two sentences, with one target each. They may be in two languages."""

    @property
    def gold_path(self) -> Path:
        return self.path.with_suffix(".gold")

    def read(self) -> Iterator[Sentence]:
        for row in self._rows(self.path, "id", "sentence1", "sentence2"):
            lemma, pos = normal_lemma(row.text("lemma")), pos_of_tag(row.text("pos"))
            for side in "12":
                yield _sentence(row, side, Target(0, 0, row.word("id"), lemma, pos))

    def gold(self) -> list[bool] | None:
        """Whether each pair has one sense, if that is known."""
        if not self.gold_path.exists():
            return None
        labels = {}
        for row in self._rows(self.gold_path, "id", "tag"):
            if (tag := row.word("tag").upper()) not in ("T", "F"):
                raise row.error(f"{tag[:40]!r} is neither T nor F")
            labels[row.word("id")] = tag == "T"
        ids = [row.word("id") for row in self._rows(self.path, "id")]
        if missing := [name for name in ids if name not in labels]:
            raise DataError(f"{self.gold_path} has no answer for {missing[0]}.")
        return [labels[name] for name in ids]

    def _rows(self, path: Path, *required: str) -> Iterator[Record]:
        return records(text_lines(path, self.read_as), path, required)


def _sentence(row: Record, side: str, target: Target) -> Sentence:
    """Of a target that is in several pieces, the longest stands for it."""
    text, ends = row.text(f"sentence{side}"), (row.text(f"{end}{side}") for end in ("start", "end"))
    ranges = "".join((row.text(f"ranges{side}") or "-".join(ends)).split())
    if not _RANGES.fullmatch(ranges):
        raise row.error(f"it needs start{side} and end{side}, or ranges{side} such as 4-9")
    pieces = (tuple(map(int, piece.split("-"))) for piece in ranges.split(","))
    start, end = max(pieces, key=lambda piece: piece[1] - piece[0])
    before, own, after = (
        normal_word(x).split() for x in (text[:start], text[start:end], text[end:])
    )
    if not own or end > len(text):
        raise row.error(f"the characters {ranges} are no word of sentence{side}")
    target = target._replace(start=len(before), end=len(before) + len(own))
    return Sentence(row.word("id"), 0, [*before, *own, *after], [target])
