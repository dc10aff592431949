"""What a reader of annotated text provides, and the key files that hold gold senses."""

import re
from abc import ABC, abstractmethod
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import ClassVar

from lmms_pl.lexicon.inventory import Inventory
from lmms_pl.lexicon.keys import listed_lemmas, normal_key
from lmms_pl.storage.cache import digest, digest_files
from lmms_pl.storage.errors import ConfigError, DataError, check_flag
from lmms_pl.storage.files import existing_file
from lmms_pl.storage.text import UTF8, Encoding, numbered_lines
from lmms_pl.storage.threads import cached_property
from lmms_pl.text.sentences import Sentence, Target


def key_lines(path: Path, encoding: Encoding) -> Iterator[tuple[int, str, tuple[str, ...]]]:
    """Yield the line number, instance id and distinct keys of each line of a key file."""
    for number, line in numbered_lines(path, encoding):
        instance, *keys = line.split()
        yield number, instance, tuple(dict.fromkeys(map(normal_key, keys)))


def read_keys(path: Path, encoding: Encoding = UTF8) -> dict[str, tuple[str, ...]]:
    """Read a key file into each instance's keys. An id with no key after it is skipped."""
    answers: dict[str, tuple[str, ...]] = {}
    for number, instance, keys in key_lines(path, encoding):
        if instance in answers:
            raise repeated_id(path, number, instance)
        answers[instance] = keys
    if not any(answers.values()):
        raise DataError(f"{path} has no line with an id, a space and a sense key.")
    return {instance: keys for instance, keys in answers.items() if keys}


def format_keys(answers: Mapping[str, Iterable[str]]) -> str:
    """The text of a key file, without the instances that have no answer."""
    return "".join(f"{name} {' '.join(keys)}\n" for name, keys in answers.items() if keys)


def repeated_id(path: Path, line: int | None, instance: str) -> DataError:
    return DataError(f"{path}, line {line}: the id {instance} appears twice.")


@dataclass(kw_only=True)
class Corpus(ABC):
    """Annotated sentences, streamed from files.

    Args:
        lemmas: keep only the targets of these words.
        with_semcor: learn senses from SemCor as well as from this corpus.
    """

    lemmas: Collection[str] | None = None
    with_semcor: bool = False

    has_semcor: ClassVar[bool] = False  # whether its text includes SemCor's

    def __post_init__(self) -> None:
        check_flag("corpus.with_semcor", self.with_semcor)
        self.lemmas = listed_lemmas(self.lemmas)

    @property
    @abstractmethod
    def name(self) -> str:
        """What messages and results call this corpus."""

    @property
    def label(self) -> str:
        """The corpus's name for headings, which says if only some lemmas are kept."""
        return self.name + ("" if self.lemmas is None else f" ({len(self.lemmas):,} lemmas)")

    @abstractmethod
    def files(self) -> list[Path]:
        """Every file that `read` depends on, downloaded if need be."""

    @abstractmethod
    def read(self) -> Iterator[Sentence]:
        """All the sentences, document by document, in the same order on every machine."""

    def against(self, inventory: Inventory) -> "Corpus":
        """Return the corpus, ready to be read with an inventory.

        Some formats need the inventory to find their targets or their keys.
        """
        return self

    def test_set(self) -> "Corpus | None":
        """Return the corpus's official test set, if it has one."""
        return None

    def definitions(self) -> dict[str, str]:
        """The definition of each label, if the corpus comes with any."""
        return {}

    def key_file(self, answers: Mapping[str, Sequence[str]]) -> str:
        """Format a system's answers as a key file, in the format of the corpus's makers."""
        return format_keys(answers)

    @cached_property
    def fingerprint(self) -> str:
        """A digest of the corpus's files, which does not depend on `lemmas`."""
        files = self.files()
        return digest([type(self).__name__, [file.name for file in files], digest_files(files)])

    def __iter__(self) -> Iterator[Sentence]:
        if self.lemmas is None:
            yield from self.read()
            return
        lemmas = set(self.lemmas)
        for sentence in self.read():
            yield replace(sentence, targets=[t for t in sentence.targets if t.lemma in lemmas])


@dataclass
class FileCorpus(Corpus):
    """A corpus that is named by the path of one file.

    Args:
        group: the prefix of the corpus's options, for messages.
    """

    path: Path
    encoding: str = UTF8.name
    group: str = field(default="corpus", kw_only=True)

    def __post_init__(self) -> None:
        super().__post_init__()
        self.path = existing_file(self.path)

    @property
    def name(self) -> str:
        return self.path.stem.removesuffix(".data")

    def files(self) -> list[Path]:
        return [self.path]

    @property
    def read_as(self) -> Encoding:
        return Encoding(str(self.encoding), f"{self.group}.encoding")

    @cached_property
    def fingerprint(self) -> str:
        content = super().fingerprint
        return content if self.encoding == UTF8.name else digest([content, self.encoding])


def marked_sentence(text: str, pattern: str, document: str = "") -> Sentence:
    r"""Split a text into a sentence whose targets are what the pattern's one group matches.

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
