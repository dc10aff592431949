"""Graded Word Similarity in Context: SemEval-2020 Task 3."""

import torch

from lmms_pl.corpora.cosimlex import CoSimLex
from lmms_pl.metrics.correlation import harmonic_correlation, uncentred_pearson
from lmms_pl.reporting.result import Cell, Result, Table
from lmms_pl.storage.downloads import fetch
from lmms_pl.storage.sources import SOURCES
from lmms_pl.tasks.benchmark import Trial
from lmms_pl.tasks.graded import Graded


class Gwcs(Graded):
    """Subtask 1 is the change in similarity from one context to the other; 2 is the similarity."""

    def test_set(self) -> CoSimLex:
        path = self.data or fetch(SOURCES["cosimlex"]) / "cosimlex_en.csv"
        corpus = CoSimLex(path, self.encoding, group="task")
        corpus.ratings()  # so that their faults show before anything is encoded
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
