"""The kNN study: a word takes the sense that its nearest training instances vote for."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path

import torch
from torch import Tensor

from lmms_pl.builder.profiles import Profile, last_four
from lmms_pl.builder.spec import TableSpec
from lmms_pl.corpora.all_words import Raganato, SemCor, Ufsac
from lmms_pl.corpora.chunks import Chunks
from lmms_pl.corpora.corpus import Corpus
from lmms_pl.corpora.reworded import Reworded
from lmms_pl.corpora.user import UserCorpus
from lmms_pl.evaluate.knn_classifier import Answers, Instances
from lmms_pl.evaluate.knn_reports import NEIGHBOURS_SHOWN, definitions_of, error_table, word_plot
from lmms_pl.evaluate.metrics import SenseF1
from lmms_pl.evaluate.reporting.result import Cell, Result, Table
from lmms_pl.evaluate.task import ModelTask
from lmms_pl.evaluate.wsd import all_test_sets
from lmms_pl.lexicon.keys import PARTS_OF_SPEECH, normal_lemma
from lmms_pl.storage.errors import ConfigError, DataError, check_choice, check_count, check_flag
from lmms_pl.storage.records import SUFFIXES


@dataclass(frozen=True)
class Knn(ModelTask):
    """Scores kNN classifiers, with senses as plain labels. See `conf/task/knn.yaml` for options."""

    data: Path | None = None
    k: Sequence[int] | int = (1, 3, 5, 7, 10, 11)
    cap_k: bool = False
    same_pos: bool = False
    target: str = "lemma"
    context: str = "surface"
    concat_last4: bool = False
    word: str | None = None
    encoding: str = "utf-8"

    def __post_init__(self) -> None:
        for k in self.ks:
            check_count("task.k", k)
        for option in ("target", "context"):
            check_choice(f"task.{option}", getattr(self, option), ("surface", "lemma"))
        for option in ("cap_k", "same_pos", "concat_last4"):
            check_flag(f"task.{option}", getattr(self, option))
        if self.concat_last4 and self._profile.name != "auto":
            raise ConfigError("task.concat_last4 takes the place of a profile: set only one.")
        if self.pipeline.corpus.with_semcor:
            raise ConfigError("task=knn learns from one corpus: leave out corpus.with_semcor.")

    @property
    def ks(self) -> list[int]:
        return list(self.k) if isinstance(self.k, list | tuple) and self.k else [self.k]  # type: ignore[list-item]

    @property
    def spec(self) -> TableSpec:
        """The run's options, without the corpus if the table is stored and so cannot learn."""
        is_stored = self.pipeline.members()[0].is_stored
        return replace(self.pipeline, corpus=SemCor()) if is_stored else self.pipeline

    @property
    def _profile(self) -> Profile:
        return self.pipeline.profile or Profile()

    def perform(self) -> Result:
        pipeline, inventory = self.pipeline, self.model.inventory
        corpora = pipeline.corpus, self._test_set()
        texts = [self._scanned(corpus, self.target, self.context) for corpus in corpora]
        training, test = (list(chunks.all_targets()) for chunks in texts)
        if pipeline.corpus.has_semcor or not (self.data or pipeline.corpus.test_set()):
            known = inventory.ids  # other keys could only outvote the right answer
            training = [t._replace(keys=tuple(k for k in t.keys if k in known)) for t in training]
        instances = Instances(training, test, self.same_pos)
        result = Result(notes=self._checked(instances, corpora))
        word, (pooling, weights) = self._word(instances), self._pooling()
        result.options = self._options_of(pooling)
        stored = [self.passes.store.vectors(chunks) for chunks in texts]

        learned, tested = (vectors.pooled(weights) for vectors in stored)
        neighbours = instances.neighbours(learned, tested, max(*self.ks, NEIGHBOURS_SHOWN))
        systems = {f"k {k}": instances.by_vote(neighbours, k, self.cap_k) for k in self.ks}
        systems["centroid"] = instances.by_centroid(learned, tested)
        for name, answers in systems.items():
            keys = dict(zip((target.id for target in test), answers, strict=True))
            file = f"predictions/{name.replace(' ', '_')}.key.txt"
            result.files[file] = corpora[1].key_file(keys)
        heading = f"“{word}” in {corpora[0].name}, by t-SNE: {self.model_name}, {pooling}"
        definitions = definitions_of(training, corpora[0], inventory)
        if figure := word_plot(heading, training, learned, word, definitions):
            result.figures["tsne"] = figure
        else:
            result.notes.append(f"No plot: no sense of {word} has three training instances.")
        if not any(target.keys for target in test):
            return result

        systems["most frequent sense"] = instances.by_frequency()
        result.tables["knn"] = self._by_system(instances, systems, result)
        rows: list[list[Cell]] = []
        for layer, alone in enumerate(torch.eye(self.passes.encoder.model.layers)):
            learned, tested = (vectors.pooled(alone[None]) for vectors in stored)
            nearest = instances.neighbours(learned, tested, max(self.ks))
            f1 = {k: _f1(instances, instances.by_vote(nearest, k, self.cap_k)) for k in self.ks}
            cells = [result.score(f1[k], "knn", f"layer {layer}", f"k {k}", "f1") for k in f1]
            rows.append([layer, *cells])
        columns = ["layer", *(f"k {k}" for k in f1)]
        result.tables["knn_by_layer"] = Table("F1 of each layer alone", columns, rows)

        written = [self._scanned(corpus, "surface", "surface") for corpus in corpora]
        first = next(iter(systems))
        errors = error_table(f"Errors at {first}", instances, written, systems[first], neighbours)
        result.tables["errors"] = errors
        result.notes.append(f"errors.csv has the {len(errors.rows):,} errors at {first}.")
        return result

    def _test_set(self) -> Corpus:
        corpus = self.pipeline.corpus
        if self.data is None:
            return replace(corpus.test_set() or all_test_sets(), lemmas=corpus.lemmas)
        if Path(str(self.data)).suffix.lower() in SUFFIXES:
            return UserCorpus(
                self.data, self.encoding, labelled=False, group="task", lemmas=corpus.lemmas
            )
        kind = Raganato if str(self.data).endswith(".data.xml") else Ufsac
        return kind(self.data, self.encoding, group="task", lemmas=corpus.lemmas)

    def _scanned(self, corpus: Corpus, target: str, context: str) -> Chunks:
        reworded = Reworded(corpus, self.model.inventory, target == "lemma", context == "lemma")
        return self.passes.scanner(self.model.inventory).as_given(reworded)

    def _checked(self, instances: Instances, corpora: Sequence[Corpus]) -> list[str]:
        """Return notes on the instances that are left out. Raise if none can be answered."""
        unanswered = instances.by_frequency().count([])
        if unanswered == len(instances.test):
            raise DataError(
                f"{corpora[0].name} has no annotations of the words in {corpora[1].name}."
            )
        notes = []
        for corpus, targets in zip(corpora, (instances.training, instances.test), strict=True):
            if (senseless := sum(not target.keys for target in targets)) == len(targets):
                notes.append(f"{corpus.name} has no gold senses, so it is only predicted.")
            elif senseless:
                notes.append(
                    f"{senseless:,} of the {len(targets):,} instances of {corpus.name} have no "
                    "usable sense, and are left out."
                )
        if unanswered:
            notes.append(
                f"No answer for {unanswered:,} test instances whose word is not in training."
            )
        return notes

    def _word(self, instances: Instances) -> str:
        words = Counter(target.lemma for target in instances.training if target.keys)
        if self.word is None:
            return "bank" if "bank" in words else words.most_common(1)[0][0]
        word = normal_lemma(str(self.word))
        check_choice("task.word", word, words)
        return word

    def _pooling(self) -> tuple[str, Tensor]:
        """How layers are pooled: a name, and rows of layer weights whose vectors are joined."""
        if self.concat_last4:
            weights = last_four("sum-last4", self.passes.encoder.model.layers)
            return "last four layers concatenated", weights.diag()[-4:]
        if self.passes.spec.is_stored:
            weights = torch.from_numpy(self.model.table.space.layer_weights)
            return "the table's layer weights", weights[None]
        profile = Profile("layer") if self._profile.name == "auto" else self._profile
        return profile.label, self.passes.layer_weights(profile)[None]

    def _by_system(
        self, instances: Instances, systems: dict[str, Answers], result: Result
    ) -> Table:
        tags = [pos for pos in PARTS_OF_SPEECH if any(t.pos == pos for t in instances.test)]
        rows: list[list[Cell]] = []
        for name, answers in systems.items():
            by_pos = [result.score(_f1(instances, answers, p), "knn", name, p, "f1") for p in tags]
            rows.append([name, result.score(_f1(instances, answers), "knn", name, "f1"), *by_pos])
        options = ", ".join(f"{option} {value}" for option, value in result.options.items())
        title = f"kNN with {self.model_name}: {options}"
        return Table(title, ["classifier", "F1", *tags], rows)

    def _options_of(self, pooling: str) -> dict[str, str]:
        options = {"corpus": self.pipeline.corpus.label, "pooling": pooling}
        options |= {"target": self.target, "context": self.context}
        others = {name: getattr(self, name) for name in ("data", "cap_k", "same_pos")}
        return options | {name: str(value) for name, value in others.items() if value}


def _f1(instances: Instances, answers: Answers, pos: str | None = None) -> float | None:
    pairs = zip(answers, instances.test, strict=True)
    scored = [(answer, t.keys) for answer, t in pairs if t.keys and pos in (None, t.pos)]
    return float(SenseF1()(*zip(*scored, strict=True))) if scored else None
