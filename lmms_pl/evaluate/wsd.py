"""All-words sense disambiguation, and the test sets that it shares with sense matching."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass
from functools import partial
from pathlib import Path

import torch
from torchmetrics.functional.classification import binary_calibration_error

from lmms_pl.corpora.all_words import Raganato
from lmms_pl.corpora.corpus import Corpus, format_keys
from lmms_pl.corpora.elexis import Elexis
from lmms_pl.corpora.user import UserCorpus
from lmms_pl.evaluate.benchmark import Benchmark, Trial
from lmms_pl.evaluate.metrics import SenseF1, macro_f1
from lmms_pl.evaluate.reporting.result import Cell, Result, Table
from lmms_pl.evaluate.significance import f1_interval, outcomes
from lmms_pl.lexicon.keys import PARTS_OF_SPEECH
from lmms_pl.storage.downloads import fetch
from lmms_pl.storage.records import SUFFIXES
from lmms_pl.storage.sources import SOURCES

# ALL is these five, each with its name put before its ids.
TEST_SETS = ("senseval2", "senseval3", "semeval2007", "semeval2013", "semeval2015")

# For each test set, the place among all targets of each instance, by the id that its gold uses.
Sets = Mapping[str, Mapping[str, int]]


def all_test_sets() -> Raganato:
    return Raganato(fetch(SOURCES["wsd-framework"]) / "Evaluation_Datasets/ALL/ALL.data.xml")


@dataclass(frozen=True)
class AllWords(Benchmark):
    """An all-words benchmark. `data` is a file or `validation`; by default the standard sets."""

    data: Path | str | None = None
    encoding: str = "utf-8"

    @property
    def on_validation(self) -> bool:
        return self.data == "validation"

    def test_set(self) -> Corpus | None:
        if self.on_validation:
            return None
        if self.data is None:
            return all_test_sets()
        if self._is_elexis:
            return Elexis(Path(str(self.data)), self.encoding, group="task")
        kind = partial(UserCorpus, labelled=False) if self._in_rows else Raganato
        return kind(Path(str(self.data)), self.encoding, group="task")

    @property
    def _in_rows(self) -> bool:
        return Path(str(self.data)).suffix.lower() in SUFFIXES

    @property
    def _is_elexis(self) -> bool:
        return Path(str(self.data)).suffix.lower() == ".conllu"

    def sets(self, trial: Trial) -> Sets:
        """The parts of the test set, if it has any, and then the whole."""
        whole = {target.id: place for place, target in enumerate(trial.targets)}
        parts = {
            name: {i.removeprefix(f"{name}."): p for i, p in whole.items() if i.startswith(name)}
            for name in (TEST_SETS if self.data is None else ())
        }
        if self._is_elexis:
            parts["ambiguous"] = {i: p for i, p in whole.items() if len(trial.candidates[p]) > 1}
        return parts | {"validation" if self.on_validation else trial.vectors.text.name: whole}

    def with_predictions(
        self, sets: Sets, trial: Trial, answers: Sequence[Sequence[str]]
    ) -> Result:
        result, targets = Result(), trial.targets
        for name, places in sets.items():
            keys = {i: ["_".join(key.split()) for key in answers[p]] for i, p in places.items()}
            result.files[f"predictions/{name}.key.txt"] = format_keys(keys)
        if self._is_elexis and trial.inventory.is_wordnet:
            result.notes.append(
                "These labels are automatic: they are the synsets whose definitions the English "
                "sentences' labels have. To score on the corpus's own dictionary, set "
                "inventory=csv and inventory.path."
            )
        if self.on_validation:
            result.files["validation.gold.key.txt"] = format_keys({t.id: t.keys for t in targets})
        if not any(target.keys for target in targets):
            gold = "sense in the rows" if self._in_rows else f"{name}.gold.key.txt beside the data"
            result.notes.append(f"No {gold}, so nothing is scored.")
        return result


_CONFIDENCE_BINS = 10


class Wsd(AllWords):
    calibrated = True

    def evaluate(self, trial: Trial) -> Result:
        inventory, targets, sets = trial.inventory, trial.targets, self.sets(trial)
        chosen = [[] if sense is None else [inventory.keys[sense]] for sense in trial.answers]
        first = [[inventory.keys[sense] for sense in word[:1]] for word in trial.candidates]

        labels = [[] if sense is None else [inventory.label(sense)] for sense in trial.answers]
        result = self.with_predictions(sets, trial, labels)
        if unanswered := [t for t, keys in zip(targets, chosen, strict=True) if not keys]:
            result.notes.append(
                f"No answer for {len(unanswered):,} of {len(targets):,} instances, such as "
                f"{unanswered[0].id} ({unanswered[0].lemma}): {inventory.name} "
                "lacks the lemma in that part of speech."
            )
        if not any(target.keys for target in targets):
            return result
        found = outcomes(chosen, (target.keys for target in targets))

        def scores(places: Collection[int], *name: str) -> list[Cell]:
            cells: list[Cell] = [len(places)]
            for measure, answers in (("f1", chosen), ("first_sense_baseline", first)):
                f1 = SenseF1()([answers[p] for p in places], [targets[p].keys for p in places])
                cells.append(result.score(float(f1) if places else None, "wsd", *name, measure))
            return cells

        def interval(places: Collection[int], name: str) -> Cell:
            if not places:
                return None
            low, high = f1_interval("".join(found[place] for place in places))
            ends = (
                result.score(low, "wsd", name, "f1_low"),
                result.score(high, "wsd", name, "f1_high"),
            )
            return "{:.1f}\u2013{:.1f}".format(*ends)

        def macro(places: Collection[int], name: str) -> Cell:
            answers = [next(iter(chosen[place]), None) for place in places]
            f1 = macro_f1(answers, [targets[place].keys for place in places])
            return result.score(f1 if places else None, "wsd", name, "macro_f1")

        def calibration_error(places: Collection[int], name: str) -> list[Cell]:
            if not trial.confidences:
                return []
            pairs = [(trial.confidences[p], found[p] == "+") for p in places if chosen[p]]
            return [result.score(_calibration_error(pairs), "wsd", name, "ece")]

        parts = {pos: {p for p, t in enumerate(targets) if t.pos == pos} for pos in PARTS_OF_SPEECH}
        parts |= _rare(trial)
        by_set: list[list[Cell]] = []
        for name, instances in sets.items():
            places = instances.values()
            by_part = {part: scores(parts[part].intersection(places), name, part) for part in parts}
            count, f1, baseline = scores(places, name)
            by_pos = [by_part[pos][1] for pos in PARTS_OF_SPEECH]
            by_set.append([name, count, f1, interval(places, name), baseline, *by_pos])
            by_set[-1] += [macro(places, name), *calibration_error(places, name)]
        result.keep_outcomes(found, trial.vectors.text.fingerprint, "wsd", name, "f1")

        headings = ["test set", "size", "F1", "95 %", "first sense", *PARTS_OF_SPEECH, "macro"]
        headings += ["ECE"] if trial.confidences else []
        result.tables["wsd"] = Table(f"WSD {trial.setting}", headings, by_set)
        columns = ["instances", "F1", "first sense"]
        rows: list[list[Cell]] = [[part, *cells] for part, cells in by_part.items() if cells[0]]
        result.tables["wsd_by_pos"] = Table(
            f"By part of speech, on {name}",
            ["part of speech", *columns],
            [row for row in rows if row[0] in PARTS_OF_SPEECH],
        )
        if rare := [row for row in rows if row[0] not in PARTS_OF_SPEECH]:
            title = f"Where frequency misleads, on {name}"
            result.tables["wsd_by_frequency"] = Table(title, ["gold", *columns], rare)
        result.tables["errors"] = errors = _errors(trial, found)
        result.notes.append(f"errors.csv has the {len(errors.rows):,} errors.")
        return result


def _rare(trial: Trial) -> dict[str, set[int]]:
    """Return the indices of targets whose sense is not the first, or was unseen in training."""
    keys = trial.inventory.keys
    seen = {keys[sense] for sense in trial.model.table.annotated_senses()}
    senses = [[keys[sense] for sense in word] for word in trial.candidates]
    cases = [(p, senses[p], t.keys) for p, t in enumerate(trial.targets) if senses[p] and t.keys]
    return {
        "not first sense": {p for p, word, gold in cases if word[0] not in gold},
        "unseen sense": {p for p, _, gold in cases if seen.isdisjoint(gold)},
        "unseen word": {p for p, word, _ in cases if seen.isdisjoint(word)},
    }


def _errors(trial: Trial, found: str) -> Table:
    """Each instance that is wrong or unanswered, with its sentence and both glosses."""
    inventory = trial.inventory

    def described(keys: Sequence[str]) -> list[Cell]:
        senses = [inventory.ids[key] for key in keys if key in inventory.ids]
        labels = [inventory.label(inventory.ids[k]) if k in inventory.ids else k for k in keys]
        return [
            " | ".join(labels),
            " | ".join(inventory.gloss(inventory.synset_of[s]) for s in senses),
        ]

    rows: list[list[Cell]] = []
    for place, sentence in enumerate(trial.vectors.text.contexts()):
        if found[place] != "+":
            target, sense = trial.targets[place], trial.answers[place]
            answer = described([] if sense is None else [inventory.keys[sense]])
            rows.append([target.id, target.lemma, sentence, *described(target.keys), *answer])
            if trial.confidences:
                rows[-1].append(round(trial.confidences[place], 4))
    columns = ["id", "word", "sentence", "gold", "gold gloss", "answer", "answer gloss"]
    return Table("Errors", columns + (["confidence"] if trial.confidences else []), rows, long=True)


def _calibration_error(answers: Sequence[tuple[float, bool]]) -> float | None:
    """The expected calibration error, given each answer's confidence and whether it is right."""
    if not answers:
        return None
    confidences, right = map(torch.tensor, zip(*answers, strict=True))
    # torchmetrics would give a confidence of exactly 1 a bin of its own.
    return float(binary_calibration_error(confidences.clamp(max=1 - 1e-6), right, _CONFIDENCE_BINS))
