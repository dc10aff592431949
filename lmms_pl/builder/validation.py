"""Which texts senses are learned from, and which the probes and the calibration are scored on."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from lmms_pl.corpora.all_words import SemCor
from lmms_pl.corpora.chunks import Chunks
from lmms_pl.corpora.corpus import Corpus
from lmms_pl.corpora.scanner import Scanner
from lmms_pl.storage.errors import ConfigError, DataError


class TrainingSet(NamedTuple):
    """The annotated texts that senses are learned from.

    The cache keeps each target's vector for `held_out`, and not a sum for each sense. So such text
    is encoded once, both to be scored on and to be learned from.
    """

    summed: Sequence[Chunks]
    held_out: Sequence[Chunks] = ()

    @property
    def texts(self) -> list[Chunks]:
        return [text for text in (*self.summed, *self.held_out) if text]

    def counts(self) -> Counter[str]:
        """The number of annotations of each sense."""
        return sum((Counter(text.counts) for text in self.texts), Counter())


@dataclass(frozen=True)
class Validation:
    """Learn from `corpus`, and score on `data`, or else on the corpus's every tenth document."""

    corpus: Corpus = field(default_factory=SemCor)
    data: Corpus | None = None

    @property
    def label(self) -> str:
        return f"{self.corpus.label}, {self.data.name if self.data else 'held out'}"

    def holds_out(self, corpus: Corpus) -> bool:
        """Whether the text that is scored on is this corpus's every tenth document."""
        if self.data is not None:
            return False
        same = corpus.fingerprint == self.corpus.fingerprint
        if not same and corpus.has_semcor and self.corpus.has_semcor:
            raise ConfigError(
                f"{corpus.name} contains the held-out documents of {self.corpus.name}, so it "
                "cannot be scored on them. Set validation=masc."
            )
        return same

    def training(self, scanner: Scanner) -> TrainingSet:
        main, held_out = scanner.training(self.corpus)
        return TrainingSet([main], [] if self.data is None else [held_out])

    def test(self, scanner: Scanner) -> Chunks:
        split = scanner.training(self.corpus)
        test = split.held_out if self.data is None else scanner.restricted(self.data, split)
        seen = self.training(scanner).counts()
        if not any(all(key in seen for key in target.keys) for target in test.all_targets()):
            raise DataError(
                f"Nothing to validate on: no sense in {test.name} is among those learned from "
                f"{split.main.name}. Give validation.corpus more lemmas or more documents."
            )
        return test
