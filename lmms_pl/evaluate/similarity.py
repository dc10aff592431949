"""Graded similarity of two words in context: GWCS (SemEval-2020 Task 3) and SCWS."""

from dataclasses import dataclass
from itertools import combinations_with_replacement
from pathlib import Path
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor, cosine_similarity

from lmms_pl.corpora.pairs import CoSimLex, ScwsPairs
from lmms_pl.evaluate.benchmark import Benchmark, Trial
from lmms_pl.evaluate.metrics import harmonic_correlation, spearman, uncentred_pearson
from lmms_pl.evaluate.reporting.result import Cell, Result, Table
from lmms_pl.lexicon.keys import PARTS_OF_SPEECH
from lmms_pl.storage.downloads import fetch
from lmms_pl.storage.errors import check_choice
from lmms_pl.storage.sources import SOURCES
from lmms_pl.tables.matching import Matcher


class Similarity(NamedTuple):
    label: str
    key: tuple[str, ...]  # its part in the metrics' keys
    scores: Tensor  # [pairs]


@dataclass(frozen=True)
class Graded(Benchmark):
    """Scores a pair by the mean of two cosines: of the words' vectors, and of their senses'.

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
        table = trial.model.table
        matcher, pooled, rows = Matcher(table), [], list[int]()
        for targets, states in trial.vectors:
            pooled.append(table.space.pool(states.numpy()))
            answers = (
                [None] * len(targets)
                if self.senses == "match"
                else trial.answers[len(rows) :][: len(targets)]
            )
            unknown = [place for place, sense in enumerate(answers) if sense is None]
            matched = iter(matcher.nearest(states.numpy()[:, unknown]))
            rows += [
                next(matched) if sense is None else int(table.rows_of(sense)) for sense in answers
            ]
        contexts, senses = (
            cosine_similarity(vectors[::2], vectors[1::2])
            for vectors in map(torch.from_numpy, (np.concatenate(pooled), table.unit_vectors(rows)))
        )
        return (
            Similarity("senses and contexts", (), (senses + contexts) / 2),
            Similarity("contexts alone", ("contextual",), contexts),
        )


class Gwcs(Graded):
    """Subtask 1 is the change in similarity from one context to the other; 2 is the similarity."""

    def test_set(self) -> CoSimLex:
        path = self.data or fetch(SOURCES["cosimlex"]) / "cosimlex_en.csv"
        corpus = CoSimLex(path, self.encoding, group="task")
        corpus.ratings()  # to report a bad file before anything is encoded
        return corpus

    def evaluate(self, trial: Trial) -> Result:
        corpus, similarities = self.test_set(), self.similarities(trial)
        ratings = corpus.ratings()

        result = Result()
        pairs = similarities[0].scores.view(-1, 2).tolist()
        changes = "".join(f"{second - first:.6f}\n" for first, second in pairs)
        both = "".join(f"{first:.6f}\t{second:.6f}\n" for first, second in pairs)
        result.files["predictions/results_subtask1_en.tsv"] = f"change\n{changes}"
        result.files["predictions/results_subtask2_en.tsv"] = f"sim_context1\tsim_context2\n{both}"
        if ratings is None:
            result.notes.append(f"{corpus.path.name} has no sim1 and sim2, so nothing is scored.")
            return result

        gold = torch.tensor(ratings)
        rows: list[list[Cell]] = []
        for label, key, scores in similarities:
            change = uncentred_pearson(scores[1::2] - scores[::2], gold[1::2] - gold[::2])
            first = result.score(change, "gwcs", *key, "subtask1")
            second = result.score(harmonic_correlation(scores, gold), "gwcs", *key, "subtask2")
            rows.append([label, len(pairs), first, second])
        columns = ["similarity of", "pairs", "subtask 1", "subtask 2"]
        result.tables["gwcs"] = Table(f"GWCS {trial.setting}", columns, rows)
        return result


class Scws(Graded):
    def test_set(self) -> ScwsPairs:
        path = self.data or fetch(SOURCES["scws"]) / "ratings.txt"
        corpus = ScwsPairs(path, self.encoding, group="task")
        corpus.ratings()  # to report a bad file before anything is encoded
        return corpus

    def evaluate(self, trial: Trial) -> Result:
        ratings, similarities = torch.tensor(self.test_set().ratings()), self.similarities(trial)

        tags = [target.pos for target in trial.targets]
        pairs = [set(pair) for pair in zip(tags[::2], tags[1::2], strict=True)]
        subsets = {"all": list(range(len(pairs)))} | {
            "-".join(kind): [place for place, pair in enumerate(pairs) if pair == set(kind)]
            for kind in combinations_with_replacement(PARTS_OF_SPEECH, 2)
        }

        result = Result()
        lines = (f"{score:.6f}\n" for score in similarities[0].scores.tolist())
        result.files["predictions/scws.txt"] = "".join(lines)
        rows: list[list[Cell]] = []
        for name, kept in subsets.items():
            cells = [
                result.score(spearman(scores[kept], ratings[kept]), "scws", *key, name, "spearman")
                for _, key, scores in similarities
            ]
            rows.append([name, len(kept), *cells])
        columns = ["Spearman on", "pairs", *(similarity.label for similarity in similarities)]
        title = f"SCWS {trial.setting}"
        result.tables["scws"] = Table(title, columns, [row for row in rows if row[1]])
        return result
