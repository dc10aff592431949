"""Stanford's Contextual Word Similarities: Table 26 of LMMS Reloaded."""

from itertools import combinations_with_replacement

import torch

from lmms_pl.corpora.scws import ScwsPairs
from lmms_pl.inventory.keys import PARTS_OF_SPEECH
from lmms_pl.metrics.correlation import spearman
from lmms_pl.reporting.result import Cell, Result, Table
from lmms_pl.storage.downloads import fetch
from lmms_pl.storage.sources import SOURCES
from lmms_pl.tasks.benchmark import Trial
from lmms_pl.tasks.graded import Graded


class Scws(Graded):
    def test_set(self) -> ScwsPairs:
        path = self.data or fetch(SOURCES["scws"]) / "ratings.txt"
        corpus = ScwsPairs(path, self.encoding, group="task")
        corpus.ratings()  # so that their faults show before anything is encoded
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
