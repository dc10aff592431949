"""What disambiguation and matching share: their test sets, and the parts that are scored."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import partial
from pathlib import Path

from lmms_pl.corpora.corpus import Corpus
from lmms_pl.corpora.elexis import Elexis
from lmms_pl.corpora.keyfiles import format_keys
from lmms_pl.corpora.own import OwnCorpus
from lmms_pl.corpora.raganato import Raganato
from lmms_pl.reporting.result import Result
from lmms_pl.storage.downloads import fetch
from lmms_pl.storage.records import SUFFIXES
from lmms_pl.storage.sources import SOURCES
from lmms_pl.tasks.benchmark import Benchmark, Trial

# ALL is these five, each with its name put before its ids.
TEST_SETS = ("senseval2", "senseval3", "semeval2007", "semeval2013", "semeval2015")

# For each test set, the place among all targets of each instance, by the id that its gold uses.
Sets = Mapping[str, Mapping[str, int]]


def all_test_sets() -> Raganato:
    return Raganato(fetch(SOURCES["wsd-framework"]) / "Evaluation_Datasets/ALL/ALL.data.xml")


@dataclass(frozen=True)
class AllWords(Benchmark):
    """`data` is a file, or `validation`; by default the standard test sets."""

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
        kind = partial(OwnCorpus, labelled=False) if self._in_rows else Raganato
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
        if self._is_elexis and trial.inventory.linked_to_wordnet:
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
