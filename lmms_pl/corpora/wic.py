"""WiC (Pilehvar and Camacho-Collados, 2019): `X.data.txt`, with `X.gold.txt` beside it."""

from collections.abc import Iterator
from pathlib import Path

from lmms_pl.corpora.corpus import FileCorpus
from lmms_pl.corpora.sentence import Sentence, Target
from lmms_pl.corpora.tabbed import gold_rows, rows
from lmms_pl.inventory.keys import normal_lemma

_LABELS = {"t": True, "true": True, "f": False, "false": False}


class WicPairs(FileCorpus):
    """Each pair is two sentences, with one target each."""

    @property
    def gold_path(self) -> Path:
        return self.path.with_name(f"{self.name}.gold.txt")

    def read(self) -> Iterator[Sentence]:
        for row in rows(self.path, self.read_as, 5, 5):
            lemma, tag, indices, *texts = row.fields
            target = Target(0, 0, lemma=normal_lemma(lemma), pos=row.pos(tag))
            if indices.count("-") != 1:
                raise row.error(f"{indices[:40]!r} is not a pair of indices such as 2-5")
            for text, index in zip(texts, indices.split("-"), strict=True):
                yield row.indexed(text, index, target)

    def gold(self) -> list[bool] | None:
        """Whether each pair has one sense, if that is known."""
        if not self.gold_path.exists():
            return None
        labels = []
        for row in gold_rows(self.gold_path, self.read_as, self.path, len(list(self.read())) // 2):
            if (label := _LABELS.get(row.fields[0].lower())) is None:
                raise row.error(f"{row.fields[0][:40]!r} is neither T nor F")
            labels.append(label)
        return labels
