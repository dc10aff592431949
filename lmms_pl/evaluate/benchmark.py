"""A task that scores senses on a test set, through the same `SenseModel` that tags users' text."""

from abc import abstractmethod
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import islice
from typing import ClassVar

import torch
from torch import Tensor

from lmms_pl.builder.methods.method import Scorer
from lmms_pl.builder.spec import TableSpec
from lmms_pl.builder.vectors import JoinedTargetVectors, TargetVectors
from lmms_pl.corpora.chunks import Chunks
from lmms_pl.corpora.corpus import Corpus
from lmms_pl.disambiguate.ensembles import JoinedEncoder
from lmms_pl.disambiguate.model import Ranking, SenseModel
from lmms_pl.evaluate.reporting.result import Result
from lmms_pl.evaluate.task import ModelTask
from lmms_pl.lexicon.inventory import Inventory
from lmms_pl.storage.errors import DataError
from lmms_pl.storage.threads import cached_property
from lmms_pl.text.languages.language import Token
from lmms_pl.text.mentions import Mention
from lmms_pl.text.sentences import Target


@dataclass(frozen=True)
class _ModelScorer(Scorer):
    model: SenseModel

    def scores(self, states: Tensor, candidates: Sequence[Sequence[int]]) -> Tensor:
        return torch.from_numpy(self.model.scores(states.numpy(), candidates))


@dataclass(frozen=True)
class Trial:
    """A model, and a test set that is ready for it."""

    model: SenseModel
    targets: list[Target]
    candidates: list[list[int]]  # each target's senses in its part of speech
    vectors: TargetVectors  # yields batches of targets, with their `[layers, targets, dimension]`
    setting: str  # for a heading, after the task's name

    @property
    def inventory(self) -> Inventory:
        return self.model.inventory

    @property
    def scorer(self) -> Scorer:
        """The model, as something that takes and gives tensors."""
        return _ModelScorer(self.model)

    @cached_property
    def rankings(self) -> list[Ranking]:
        mentions, rankings = self._mentions(), list[Ranking]()
        for targets, states in self.vectors:
            rankings += self.model.rank(list(islice(mentions, len(targets))), states.numpy())
        return rankings

    @cached_property
    def answers(self) -> list[int | None]:
        """Each target's best candidate; None where the inventory lacks the word."""
        return [next(iter(ranking.senses), None) for ranking in self.rankings]

    @cached_property
    def confidences(self) -> list[float]:
        """The confidence of each answer, or an empty list if the table is not calibrated."""
        is_calibrated = self.model.table.calibration.temperature is not None
        return [next(iter(r.confidences), 0.0) for r in self.rankings] if is_calibrated else []

    def _mentions(self) -> Iterator[Mention]:
        text, candidates = self.vectors.text, iter(self.candidates)
        for sentence in (s for chunk in range(len(text)) for s in text.sentences(chunk)):
            tokens = Token.bare(sentence.words)
            for target in sentence.targets:
                yield Mention(
                    tokens, target.start, target.end, dict.fromkeys(next(candidates), 0.0)
                )


class Benchmark(ModelTask):
    """A task that scores a model on a test set. Subclasses define `test_set` and `evaluate`."""

    purpose: ClassVar[str] = "wsd"  # or `usm`: decides which profile `profile=auto` picks
    every_sense: ClassVar[bool] = False  # if false, only the targets' senses are prepared
    calibrated: ClassVar[bool] = False  # whether it uses confidences

    @abstractmethod
    def test_set(self) -> Corpus | None:
        """Return the corpus to score on; None stands for the validation set."""

    @abstractmethod
    def evaluate(self, trial: Trial) -> Result: ...

    @property
    def spec(self) -> TableSpec:
        on_validation = self._test_set is None
        return replace(
            self.pipeline,
            purpose=self.purpose,
            calibrated=self.calibrated,
            for_validation=on_validation,
        )

    def perform(self) -> Result:
        corpus, inventory = self._test_set, self.model.inventory
        scanner = self.passes.scanner(inventory)
        text = self.spec.validation.test(scanner) if corpus is None else scanner.test(corpus)
        targets = list(text.all_targets())
        words = [(target.lemma, target.pos) for target in targets]
        senses_of = {word: inventory.candidates(*word) for word in set(words)}
        if not (self.every_sense or any(senses_of.values())):
            raise DataError(f"{inventory.name} has none of the lemmas in {text.name}.")

        wanted = (sense for senses in senses_of.values() for sense in senses)
        self.model.prepare(None if self.every_sense else wanted)
        candidates = [senses_of[word] for word in words]
        trial = Trial(self.model, targets, candidates, self._vectors(text), self.setting)
        return self.described(self.evaluate(trial))

    @cached_property
    def _test_set(self) -> Corpus | None:
        return self.test_set()

    def _vectors(self, text: Chunks) -> TargetVectors:
        first, *_ = members = [passes.store.vectors(text) for passes in self.member_passes]
        if isinstance(encoder := self.model.encoder, JoinedEncoder):
            return JoinedTargetVectors(text, first.folder, members, encoder.join)
        return first
