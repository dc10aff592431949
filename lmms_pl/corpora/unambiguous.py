"""Annotations that need no annotator: the words that have only one sense (UWA)."""

import math
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from itertools import chain
from pathlib import Path
from typing import Self

from lmms_pl.corpora.corpus import Corpus
from lmms_pl.lexicon.inventory import Inventory
from lmms_pl.storage.cache import digest, digest_files
from lmms_pl.storage.errors import DataError, check_count
from lmms_pl.storage.folders import user_path
from lmms_pl.storage.threads import cached_property
from lmms_pl.text.documents.collection import Documents
from lmms_pl.text.documents.document import Document
from lmms_pl.text.languages.language import Token
from lmms_pl.text.mentions import LANGUAGES, Mention, MentionFinder, language_of, resolve_overlaps
from lmms_pl.text.sentences import Sentence, Target


@dataclass
class Unambiguous(Corpus):
    """The user's plain text, read as `task=tag` reads it, with its one-sense words as targets.

    Args:
        per_sense: keep only so many annotations of a sense, the first in the text.
    """

    path: Path
    per_sense: int = 10
    column: str | None = None
    encoding: str = "utf-8"
    unit: str = "auto"
    inventory: Inventory | None = field(default=None, repr=False)

    def __post_init__(self) -> None:
        super().__post_init__()
        check_count("corpus.per_sense", self.per_sense)
        self.documents = Documents(
            user_path(self.path), self.column, self.encoding, "corpus", self.unit
        )

    @property
    def name(self) -> str:
        return f"unambiguous words of {user_path(self.path).resolve().name}"

    def files(self) -> list[Path]:
        if not self.documents.rereadable:
            raise DataError(f"corpus.path={self.path} is not a file or a folder.")
        return self.documents.files

    @cached_property
    def fingerprint(self) -> str:
        language = language_of(self.inventory) if self.inventory else LANGUAGES["en"]
        options = self.per_sense, self.column, self.encoding, self.unit, language.version
        kinds = [file.suffix.lower() for file in self.files()]
        return digest(["unambiguous", options, kinds, digest_files(self.files())])

    def against(self, inventory: Inventory) -> Self:
        return replace(self, inventory=inventory)

    def read(self) -> Iterator[Sentence]:
        assert self.inventory, "a corpus is read against an inventory"
        inventory, language, counts = self.inventory, language_of(self.inventory), Counter[int]()
        finder = MentionFinder(inventory, language)
        parsed = language.analyse(map(_prose, self.documents), inventory)
        for position, (document, tokens) in enumerate(parsed):
            sentence = Sentence(f"d{document}", position, [token.text for token in tokens])
            for start, end, sense in _certain(tokens, finder.mentions(tokens), inventory):
                counts[sense] += 1
                if counts[sense] <= self.per_sense:
                    lemma, pos = inventory.lemmas[sense], inventory.pos(inventory.synset_of[sense])
                    name, keys = f"s{position}.t{start}", (inventory.keys[sense],)
                    sentence.targets.append(Target(start, end, name, lemma.lower(), pos, keys))
            yield sentence
        if not counts:
            raise DataError(f"{self.path} has no word with just one sense in {inventory.name}.")


def _prose(document: Document) -> str:
    """Return a document's text, with `X` in place of each piece of code."""
    ends = [0, *chain.from_iterable(document.not_prose), len(document.text)]
    return "X".join(
        document.text[start:end] for start, end in zip(ends[::2], ends[1::2], strict=True)
    )


def _certain(
    tokens: Sequence[Token], mentions: Sequence[Mention], inventory: Inventory
) -> Iterator[tuple[int, int, int]]:
    """The start, end and sense of each word that has one sense, however spaCy has tagged it."""
    for place in resolve_overlaps([m._replace(penalty=0) for m in mentions], [0] * len(mentions)):
        _, start, end, senses, _, penalty, *_ = mentions[place]
        (sense, *others), words = senses, tokens[start:end]
        # A wordnet knows few of the world's names, and one that it knows may be another's too.
        name = inventory.is_wordnet and any(word.pos == "PROPN" for word in words)
        literal = penalty > -math.inf and inventory.pos(inventory.synset_of[sense]) != "noun"
        if not (others or name or literal):
            yield start, end, sense
