"""What a reader of annotated text provides."""

from abc import ABC, abstractmethod
from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import ClassVar

from lmms_pl.corpora.keyfiles import format_keys
from lmms_pl.corpora.sentence import Sentence
from lmms_pl.errors import check_flag
from lmms_pl.inventory.inventory import Inventory
from lmms_pl.inventory.keys import listed_lemmas
from lmms_pl.storage.cache import digest, digest_files
from lmms_pl.storage.files import existing_file
from lmms_pl.storage.text import UTF8, Encoding
from lmms_pl.threads import cached_property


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
        """Ready to be read. Some formats need an inventory to find their targets or their keys."""
        return self

    def test_set(self) -> "Corpus | None":
        """The test set that its makers gave it."""
        return None

    def definitions(self) -> dict[str, str]:
        """The definition of each label, if the corpus comes with any."""
        return {}

    def key_file(self, answers: Mapping[str, Sequence[str]]) -> str:
        """The senses that a system gave its instances, in its makers' format."""
        return format_keys(answers)

    @cached_property
    def fingerprint(self) -> str:
        """Names the content, whichever lemmas are kept of it."""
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
        group: of the options that name it, for messages.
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
