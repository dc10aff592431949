"""What GWCS and SCWS share: how similar two words are in context."""

from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

import torch
from torch import Tensor, cosine_similarity

from lmms_pl.encoding.vectors import Embedded
from lmms_pl.errors import check_choice
from lmms_pl.senses.matching import Matcher
from lmms_pl.senses.table import as_table
from lmms_pl.tasks.benchmark import Benchmark, Trial


class Similarity(NamedTuple):
    label: str
    key: tuple[str, ...]  # its part in the metrics' keys
    scores: Tensor  # [pairs]


@dataclass(frozen=True)
class Graded(Benchmark):
    """The mean of two cosines: between the words' vectors, and between their senses'.

    Args:
        data: a file in the benchmark's format, to take its place.
        senses: `match` takes the nearest of all senses. `disambiguate` takes the nearest of the
            word's own, and matches only a word that the inventory lacks.
    """

    data: Path | None = None
    senses: str = "match"
    encoding: str = "utf-8"

    every_sense = True

    def __post_init__(self) -> None:
        check_choice("task.senses", self.senses, ("match", "disambiguate"))

    def similarities(self, trial: Trial) -> tuple[Similarity, Similarity]:
        """The similarity of each pair of targets: by the method, and by their vectors alone."""
        table = as_table(trial.scorer)
        matcher = Matcher(table)
        pooled, rows = [], []
        for batch in trial.vectors:
            pooled.append(table.pool(batch.vectors))
            rows += self._rows(batch, matcher)
        contexts, senses = (
            cosine_similarity(vectors[::2], vectors[1::2])
            for vectors in (torch.cat(pooled), table.unit_vectors(rows))
        )
        return (
            Similarity("senses and contexts", (), (senses + contexts) / 2),
            Similarity("contexts alone", ("contextual",), contexts),
        )

    def _rows(self, batch: Embedded, matcher: Matcher) -> list[int]:
        if self.senses == "match":
            return matcher.nearest(batch.vectors)
        table = matcher.table
        candidates = [table.inventory.candidates(t.lemma, t.pos) for t in batch.targets]
        unknown = [place for place, senses in enumerate(candidates) if not senses]
        matched = iter(matcher.nearest(batch.vectors[:, unknown]))
        chosen = table.disambiguate(batch.vectors, candidates)
        return [next(matched) if sense is None else table.rows([sense])[0] for sense in chosen]
