"""A task that scores senses on a test set. It sees a scorer, and never how that was made."""

from abc import abstractmethod
from dataclasses import dataclass
from typing import ClassVar

from lmms_pl.building.pipeline import Request
from lmms_pl.corpora.corpus import Corpus
from lmms_pl.corpora.sentence import Target
from lmms_pl.encoding.vectors import TargetVectors
from lmms_pl.errors import DataError
from lmms_pl.inventory.inventory import Inventory
from lmms_pl.reporting.result import Result
from lmms_pl.senses.scorer import Scorer
from lmms_pl.tasks.task import ModelTask
from lmms_pl.threads import cached_property


@dataclass(frozen=True)
class Trial:
    """A scorer, and a test set that is ready for it."""

    scorer: Scorer
    inventory: Inventory
    targets: list[Target]
    candidates: list[list[int]]  # each target's senses in its part of speech
    vectors: TargetVectors  # yields batches of targets, with their `[layers, targets, dimension]`
    annotated: list[int]  # the senses that the scorer's corpus annotates
    options: dict[str, str]  # those that made the scorer
    setting: str  # for a heading, after the task's name

    @cached_property
    def answers(self) -> list[int | None]:
        """Each target's best candidate; None where the inventory lacks the word."""
        found: list[int | None] = []
        for targets, states in self.vectors:
            words = self.candidates[len(found) : len(found) + len(targets)]
            found += self.scorer.disambiguate(states, words)
        return found

    @cached_property
    def confidences(self) -> list[float]:
        """The probability of each answer. It is empty if the scorer is not calibrated."""
        found: list[float] = []
        for targets, states in self.vectors if self.scorer.temperature else ():
            words = self.candidates[len(found) : len(found) + len(targets)]
            if (probabilities := self.scorer.probabilities(states, words)) is not None:
                found += probabilities.amax(dim=1).tolist()
        return found


class Benchmark(ModelTask):
    """A subclass names its test set, and evaluates the trial."""

    purpose: ClassVar[str] = "wsd"  # or `usm`: whichever's profile suits it, under `profile=auto`
    every_sense: ClassVar[bool] = False  # or only the targets' own, which spares most glosses
    calibrated: ClassVar[bool] = False  # whether it uses confidences

    @abstractmethod
    def test_set(self) -> Corpus | None:
        """The corpus to score on; None stands for the validation set."""

    @abstractmethod
    def evaluate(self, trial: Trial) -> Result: ...

    def perform(self) -> Result:
        pipeline, corpus = self.pipeline, self.test_set()
        scanner, inventory = pipeline.scanner, pipeline.inventory
        text = pipeline.validation.test(scanner) if corpus is None else scanner.test(corpus)
        targets = list(text.all_targets())
        words = [(target.lemma, target.pos) for target in targets]
        senses_of = {word: inventory.candidates(*word) for word in set(words)}
        if not (self.every_sense or any(senses_of.values())):
            raise DataError(f"{inventory.name} has none of the lemmas in {text.name}.")

        senses = None if self.every_sense else [s for own in senses_of.values() for s in own]
        request = Request(self.purpose, senses, False, self.calibrated, corpus is None)
        scorer, made = pipeline.fit(request), pipeline.provenance(request)
        test = targets, [senses_of[word] for word in words], pipeline.vectors(text, scorer)
        origin = made.annotated, made.options, self._setting(made, scorer)
        return self._described(self.evaluate(Trial(scorer, inventory, *test, *origin)), made)
