"""All-words sense disambiguation, beside the first-sense baseline."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

from lmms_pl.corpora.chunks import Chunks
from lmms_pl.corpora.keyfiles import format_keys
from lmms_pl.corpora.raganato import Raganato
from lmms_pl.corpora.sentence import Target
from lmms_pl.errors import DataError
from lmms_pl.inventory.keys import PARTS_OF_SPEECH
from lmms_pl.metrics.f1 import SenseF1
from lmms_pl.reporting.result import Cell, Result, Table, metric_key
from lmms_pl.storage.downloads import fetch
from lmms_pl.storage.sources import SOURCES
from lmms_pl.tasks.task import ModelTask

# ALL is these five, each with its name put before its ids.
TEST_SETS = ("senseval2", "senseval3", "semeval2007", "semeval2013", "semeval2015")


class Answer(NamedTuple):
    """Both lists are empty for a word that the inventory lacks."""

    target: Target
    chosen: list[str]
    first_sense: list[str]


@dataclass(frozen=True)
class Wsd(ModelTask):
    """`data` is a Raganato-format file, or `validation`; by default the standard test sets."""

    data: Path | str | None = None

    def evaluate(self) -> Result:
        chunks = self._test_set()
        answers = self._disambiguate(chunks)
        name = "validation" if self.data == "validation" else chunks.name
        sets = (_split_all(answers) if self.data is None else {}) | {name: answers}

        result = Result()
        for part, its in sets.items():
            keys = {answer.target.id: answer.chosen for answer in its}
            result.files[f"predictions/{part}.key.txt"] = format_keys(keys)
        if self.data == "validation":
            gold = {answer.target.id: answer.target.keys for answer in answers}
            result.files["validation.gold.key.txt"] = format_keys(gold)
        if chunks.counts:
            self._score(sets, result)
        else:
            result.notes.append(f"No {name}.gold.key.txt beside the data, so nothing is scored.")
        if unanswered := [answer.target for answer in answers if not answer.chosen]:
            result.notes.append(
                f"No answer for {len(unanswered):,} of {len(answers):,} instances, such as "
                f"{unanswered[0].id} ({unanswered[0].lemma}): {self.builder.inventory.name} "
                "lacks the lemma in that part of speech."
            )
        return result

    def _test_set(self) -> Chunks:
        if self.data == "validation":
            return self.builder.validation.test(self.builder.scanner)
        if self.data is not None:
            corpus = Raganato(Path(str(self.data)))
        else:
            folder = fetch(SOURCES["wsd-framework"])
            corpus = Raganato(folder / "Evaluation_Datasets/ALL/ALL.data.xml")
        return self.builder.scanner.test(corpus)

    def _disambiguate(self, chunks: Chunks) -> list[Answer]:
        inventory = self.builder.inventory
        words = {(target.lemma, target.pos) for target in chunks.all_targets()}
        senses_of = {word: inventory.candidates(*word) for word in words}
        if not any(senses_of.values()):
            raise DataError(f"{inventory.name} has none of the lemmas in {chunks.name}.")
        table = self.builder.table(
            (sense for senses in senses_of.values() for sense in senses),
            purpose="wsd",
            for_validation=self.data == "validation",
        )
        answers = []
        for targets, states, _ in self.builder.passes.vectors(chunks):
            candidates = [senses_of[target.lemma, target.pos] for target in targets]
            chosen = table.disambiguate(states, candidates)
            answers += [
                Answer(target, [], [])
                if sense is None
                else Answer(target, [inventory.keys[sense]], [inventory.keys[senses[0]]])
                for target, sense, senses in zip(targets, chosen, candidates, strict=True)
            ]
        return answers

    def _score(self, sets: dict[str, list[Answer]], result: Result) -> None:
        def scores(answers: Sequence[Answer], *name: str) -> list[Cell]:
            if not answers:
                return [0, None, None]
            gold = [answer.target.keys for answer in answers]
            f1 = 100 * float(SenseF1()([answer.chosen for answer in answers], gold))
            baseline = 100 * float(SenseF1()([answer.first_sense for answer in answers], gold))
            result.metrics[metric_key("wsd", *name, "f1")] = f1
            result.metrics[metric_key("wsd", *name, "first_sense_baseline")] = baseline
            return [len(answers), f1, baseline]

        by_set: list[list[Cell]] = []
        for name, answers in sets.items():
            by_pos: list[list[Cell]] = [
                [pos, *scores([a for a in answers if a.target.pos == pos], name, pos)]
                for pos in PARTS_OF_SPEECH
            ]
            by_set.append([name, *scores(answers, name), *(row[2] for row in by_pos)])

        builder, columns = self.builder, ["instances", "F1", "first sense"]
        title = (
            f"WSD with {builder.model.short_name}: {builder.method.name}, "
            f"profile {builder.profile_for('wsd').name}, glosses {builder.method.glosses}"
        )
        result.tables["wsd"] = Table(title, ["test set", *columns, *PARTS_OF_SPEECH], by_set)
        result.tables["wsd_by_pos"] = Table(
            f"By part of speech, on {name}",
            ["part of speech", *columns],
            [row for row in by_pos if row[1]],
        )


def _split_all(answers: Sequence[Answer]) -> dict[str, list[Answer]]:
    """The parts of ALL, with the ids that their own gold files use."""
    return {
        name: [
            answer._replace(target=answer.target._replace(id=answer.target.id[len(name) + 1 :]))
            for answer in answers
            if answer.target.id.startswith(f"{name}.")
        ]
        for name in TEST_SETS
    }
