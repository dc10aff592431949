"""Sense similarity without context: cosines between synsets, against people's ratings."""

from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np
import torch
from torch import Tensor

from lmms_pl.builder.compaction import principal_axes
from lmms_pl.builder.spec import TableSpec
from lmms_pl.corpora.pairs import RatedPair, read_semeval2017, read_sid
from lmms_pl.evaluate.metrics import pearson, spearman
from lmms_pl.evaluate.reporting.result import Cell, Result, Table
from lmms_pl.evaluate.task import ModelTask
from lmms_pl.storage.downloads import fetch
from lmms_pl.storage.errors import DataError, check_count
from lmms_pl.storage.folders import user_path
from lmms_pl.storage.sources import SOURCES
from lmms_pl.storage.text import Encoding
from lmms_pl.tables.rows import Origin, normalised
from lmms_pl.tables.table import SenseTable


@dataclass(frozen=True)
class Sid(ModelTask):
    """Scores each pair of words by the highest cosine between their synsets.

    Args:
        data: a file in SID's format. The paper's was never released, so there is a stand-in.
        dimensions: how many to keep, by truncated SVD of all the synsets; None keeps all.
    """

    data: Path | None = None
    dimensions: int | None = 300
    encoding: str = "utf-8"

    def __post_init__(self) -> None:
        if self.dimensions is not None:
            check_count("task.dimensions", self.dimensions)

    @property
    def spec(self) -> TableSpec:
        return replace(self.pipeline, purpose="usm", needs_synsets=True, calibrated=False)

    def perform(self) -> Result:
        listed, table = self._read(), self.model.prepare()
        pairs = self._covered(listed, table)
        scores, ratings = self._scores(pairs, table), torch.tensor([p.rating for p in pairs])
        # Not by the table's origins, since vectors from glosses alone do not tell.
        annotated = np.isin(table.rows.all, table.rows_of(table.annotated_senses()))
        subsets = {
            "all": torch.ones(len(pairs), dtype=torch.bool),
            "polarized": (ratings <= 1) | (ratings >= 3),
            "observed": torch.tensor([all(annotated[s].any() for s in p.synsets) for p in pairs]),
        }

        result = Result(notes=[self._note(f"{len(pairs):,} of the {len(listed):,} pairs")])
        lines = zip((pair.line for pair in pairs), scores.tolist(), strict=True)
        result.files["predictions/sid.tsv"] = "".join(f"{n}\t{score:.6f}\n" for n, score in lines)
        rows: list[list[Cell]] = []
        for name, kept in subsets.items():
            cells = [
                result.score(measure(scores[kept], ratings[kept]), "sid", name, measure.__name__)
                for measure in (pearson, spearman)
            ]
            rows.append([name, int(kept.sum()), *cells])
        title = ("SID " if self.data else "SID's stand-in ") + self.setting
        result.tables["sid"] = Table(title, ["subset", "pairs", "Pearson", "Spearman"], rows)
        return self.described(result)

    def _read(self) -> list[RatedPair]:
        if self.data:
            encoding = Encoding(self.encoding, "task.encoding")
            return read_sid(user_path(self.data), self.model.inventory, encoding)
        return read_semeval2017(fetch(SOURCES["semeval2017"]), self.model.inventory)

    def _covered(self, listed: list[RatedPair], table: SenseTable) -> list[RatedPair]:
        """The pairs that have a synset with a vector on each side."""
        present = (table.rows.origins(table.rows.all) != Origin.NONE).tolist()
        known = ([[s for s in side if present[s]] for side in pair.synsets] for pair in listed)
        pairs = [
            p._replace(synsets=sides) for p, sides in zip(listed, known, strict=True) if all(sides)
        ]
        if not pairs:
            raise DataError(f"None of the {len(listed):,} pairs has synset vectors on both sides.")
        return pairs

    def _note(self, share: str) -> str:
        if self.data:
            return f"Scored the {share} that have synset vectors on both sides."
        return (
            f"This is a stand-in for the paper's unreleased data: the {share} of SemEval-2017 "
            "that the vectors cover, each scored by its best pair of noun synsets."
        )

    def _scores(self, pairs: list[RatedPair], table: SenseTable) -> Tensor:
        """The best cosine of each pair. The table is whole, so a synset's id is its row."""
        axes = np.eye(table.space.width, dtype=np.float32)
        if self.dimensions is not None:
            axes = principal_axes(table, self.dimensions)
        sides = ([normalised(table.unit_vectors(s) @ axes) for s in pair.synsets] for pair in pairs)
        # Words that share a synset tie at 1, and rounding must not rank them.
        return torch.tensor([(left @ right.T).max() for left, right in sides]).round(decimals=5)
