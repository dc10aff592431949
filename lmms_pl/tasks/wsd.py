"""All-words sense disambiguation, beside the first-sense baseline."""

from collections.abc import Collection

from lmms_pl.inventory.keys import PARTS_OF_SPEECH
from lmms_pl.metrics.f1 import SenseF1
from lmms_pl.reporting.result import Cell, Result, Table
from lmms_pl.tasks.allwords import AllWords
from lmms_pl.tasks.candidates import disambiguate


class Wsd(AllWords):
    def evaluate(self) -> Result:
        chunks, inventory = self.test_set(), self.builder.inventory
        targets = list(chunks.all_targets())
        table, candidates, senses = disambiguate(self.builder, chunks, self.on_validation)
        chosen = [[] if sense is None else [inventory.keys[sense]] for sense in senses]
        first = [[inventory.keys[sense] for sense in word[:1]] for word in candidates]

        sets = self.sets(chunks, targets)
        result = self.with_predictions(sets, targets, chosen)
        if unanswered := [t for t, keys in zip(targets, chosen, strict=True) if not keys]:
            result.notes.append(
                f"No answer for {len(unanswered):,} of {len(targets):,} instances, such as "
                f"{unanswered[0].id} ({unanswered[0].lemma}): {inventory.name} "
                "lacks the lemma in that part of speech."
            )
        if not chunks.counts:
            return result

        def scores(places: Collection[int], *name: str) -> list[Cell]:
            cells: list[Cell] = [len(places)]
            for measure, answers in (("f1", chosen), ("first_sense_baseline", first)):
                f1 = SenseF1()([answers[p] for p in places], [targets[p].keys for p in places])
                cells.append(result.score(float(f1) if places else None, "wsd", *name, measure))
            return cells

        by_set: list[list[Cell]] = []
        for name, instances in sets.items():
            places = instances.values()
            by_pos: list[list[Cell]] = [
                [pos, *scores([p for p in places if targets[p].pos == pos], name, pos)]
                for pos in PARTS_OF_SPEECH
            ]
            by_set.append([name, *scores(places, name), *(row[2] for row in by_pos)])

        columns = ["instances", "F1", "first sense"]
        result.tables["wsd"] = Table(
            self.title("WSD", "wsd", table), ["test set", *columns, *PARTS_OF_SPEECH], by_set
        )
        result.tables["wsd_by_pos"] = Table(
            f"By part of speech, on {name}",
            ["part of speech", *columns],
            [row for row in by_pos if row[1]],
        )
        return result
