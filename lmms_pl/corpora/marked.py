"""Running text in which the targets are marked."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from lmms_pl.corpora.corpus import Corpus
from lmms_pl.corpora.sentence import Sentence, Target
from lmms_pl.errors import ConfigError
from lmms_pl.storage.cache import digest
from lmms_pl.threads import cached_property


def marked_sentence(text: str, pattern: str, document: str = "") -> Sentence:
    r"""The targets are what the pattern's one group matches.

    >>> sentence = marked_sentence("It *took place*.", r"\*(.*?)\*")
    >>> sentence.words, sentence.targets[0][:2]
    (['It', 'took', 'place', '.'], (1, 3))
    """
    sentence = Sentence(document, 0)
    for number, part in enumerate(re.split(pattern, text)):
        start = len(sentence.words)
        sentence.words += part.split()
        if number % 2 and part.strip():
            sentence.targets.append(Target(start, len(sentence.words)))
    return sentence


@dataclass
class MarkedSentence(Corpus):
    """One sentence, as typed, with one word between asterisks."""

    text: str

    def __post_init__(self) -> None:
        super().__post_init__()
        self.sentence = marked_sentence(self.text, r"\*(.*?)\*")
        if len(self.sentence.targets) != 1:
            raise ConfigError(f"Put one word of {self.text!r} between asterisks, as in *square*.")

    @property
    def word(self) -> str:
        (target,) = self.sentence.targets
        return " ".join(self.sentence.words[target.start : target.end])

    @property
    def name(self) -> str:
        return "the sentence"

    @cached_property
    def fingerprint(self) -> str:
        return digest(self.text)

    def files(self) -> list[Path]:
        return []

    def read(self) -> Iterator[Sentence]:
        yield self.sentence
