"""All-words sense disambiguation, beside the first-sense baseline."""

from collections.abc import Collection, Sequence

import torch
from torchmetrics.functional.classification import binary_calibration_error

from lmms_pl.corpora.sentence import Target
from lmms_pl.inventory.keys import PARTS_OF_SPEECH
from lmms_pl.metrics.f1 import SenseF1
from lmms_pl.reporting.result import Cell, Result, Table
from lmms_pl.tasks.allwords import AllWords
from lmms_pl.tasks.candidates import disambiguate

_CONFIDENCE_BINS = 10


class Wsd(AllWords):
    purpose = "wsd"

    def evaluate(self) -> Result:
        chunks, inventory = self.test_set(), self.builder.inventory
        targets = list(chunks.all_targets())
        found = disambiguate(
            self.builder, chunks, for_validation=self.on_validation, calibrated=True
        )
        chosen = [[] if sense is None else [inventory.keys[sense]] for sense in found.senses]
        first = [[inventory.keys[sense] for sense in word[:1]] for word in found.candidates]

        sets = self.sets(chunks, targets)
        labels = [[] if sense is None else [inventory.label(sense)] for sense in found.senses]
        result = self.with_predictions(sets, targets, labels)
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

        def calibration_error(places: Collection[int], name: str) -> list[Cell]:
            if not found.confidences:
                return []
            pairs = [
                (found.confidences[p], a in targets[p].keys) for p in places for a in chosen[p]
            ]
            return [result.score(_calibration_error(pairs), "wsd", name, "ece")]

        parts = {pos: {p for p, t in enumerate(targets) if t.pos == pos} for pos in PARTS_OF_SPEECH}
        parts |= self._rare(targets, found.candidates)
        by_set: list[list[Cell]] = []
        for name, instances in sets.items():
            places = instances.values()
            by_part = {part: scores(parts[part].intersection(places), name, part) for part in parts}
            by_pos = [by_part[pos][1] for pos in PARTS_OF_SPEECH]
            by_set.append([name, *scores(places, name), *by_pos, *calibration_error(places, name)])

        columns = ["instances", "F1", "first sense"]
        result.tables["wsd"] = Table(
            self.title("WSD", found.table),
            ["test set", *columns, *PARTS_OF_SPEECH, *["ECE"] * bool(found.confidences)],
            by_set,
        )
        rows: list[list[Cell]] = [[part, *cells] for part, cells in by_part.items() if cells[0]]
        result.tables["wsd_by_pos"] = Table(
            f"By part of speech, on {name}",
            ["part of speech", *columns],
            [row for row in rows if row[0] in PARTS_OF_SPEECH],
        )
        if rare := [row for row in rows if row[0] not in PARTS_OF_SPEECH]:
            title = f"Where frequency misleads, on {name}"
            result.tables["wsd_by_frequency"] = Table(title, ["gold", *columns], rare)
        return result

    def _rare(
        self, targets: Sequence[Target], candidates: Sequence[Sequence[int]]
    ) -> dict[str, set[int]]:
        """The places of the targets on which a bias toward frequent senses shows."""
        keys = self.builder.inventory.keys
        seen = {keys[sense] for sense in self.builder.annotated(self.on_validation)}
        senses = [[keys[sense] for sense in word] for word in candidates]
        cases = [(p, senses[p], t.keys) for p, t in enumerate(targets) if senses[p] and t.keys]
        return {
            "not first sense": {p for p, word, gold in cases if word[0] not in gold},
            "unseen sense": {p for p, _, gold in cases if seen.isdisjoint(gold)},
            "unseen word": {p for p, word, _ in cases if seen.isdisjoint(word)},
        }


def _calibration_error(answers: Sequence[tuple[float, bool]]) -> float | None:
    """From each answer's confidence, and whether it is right."""
    if not answers:
        return None
    confidences, right = map(torch.tensor, zip(*answers, strict=True))
    # torchmetrics would give a confidence of exactly 1 a bin of its own.
    return float(binary_calibration_error(confidences.clamp(max=1 - 1e-6), right, _CONFIDENCE_BINS))
