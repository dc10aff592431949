"""Uninformed sense matching: the nearest of all senses, with no lemma or part of speech given."""

from collections.abc import Collection

import torch

from lmms_pl.corpora.corpus import format_keys
from lmms_pl.evaluate.benchmark import Trial
from lmms_pl.evaluate.metrics import RankScores
from lmms_pl.evaluate.reporting.result import Cell, Result, Table
from lmms_pl.evaluate.wsd import AllWords
from lmms_pl.lexicon.keys import PARTS_OF_SPEECH
from lmms_pl.tables.matching import Match, Matcher


class Usm(AllWords):
    purpose = "usm"
    every_sense = True

    def evaluate(self, trial: Trial) -> Result:
        table, ids = trial.model.table, trial.inventory.ids
        matcher = Matcher(table)
        matches: list[Match] = []
        for batch, states in trial.vectors:
            gold = [
                table.rows_of([ids[key] for key in t.keys if key in ids]).tolist() for t in batch
            ]
            matches += matcher.match(states.numpy(), gold)

        targets, labels = trial.targets, table.labels
        sets = self.sets(trial)
        result = self.with_predictions(sets, trial, [[labels[match.row]] for match in matches])
        if self.on_validation and table.level != "sensekey":
            rows = {t.id: table.rows_of([ids[key] for key in t.keys]) for t in targets}
            synsets = {name: [labels[row] for row in gold_rows] for name, gold_rows in rows.items()}
            result.files["validation.gold.key.txt"] = format_keys(synsets)
        if not any(target.keys for target in targets):
            return result
        ranks = torch.tensor([match.rank or torch.inf for match in matches])

        def scores(places: Collection[int], *name: str) -> list[Cell]:
            found = RankScores()(ranks[list(places)]).items()
            return [len(places), *(result.score(float(v), "usm", *name, k) for k, v in found)]

        by_set: list[list[Cell]] = []
        for name, instances in sets.items():
            if places := instances.values():
                by_set.append([name, *scores(places, name)])
            of = {pos: [p for p in places if targets[p].pos == pos] for pos in PARTS_OF_SPEECH}
            by_pos: list[list[Cell]] = [[pos, *scores(of[pos], name, pos)] for pos in of if of[pos]]

        found = "".join("+" if match.rank == 1 else "-" for match in matches)
        result.keep_outcomes(found, trial.vectors.text.fingerprint, "usm", name, "f1")

        columns = ["instances", "F1", "P@5", "MRR"]
        result.tables["usm"] = Table(f"USM {trial.setting}", ["test set", *columns], by_set)
        result.tables["usm_by_pos"] = Table(
            f"By part of speech, on {name}", ["part of speech", *columns], by_pos
        )
        return result
