"""A corpus with lemmas in the place of its words, as the kNN study has it."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cache, cached_property
from pathlib import Path

from lmms_pl.corpora.corpus import Corpus
from lmms_pl.corpora.sentence import Sentence
from lmms_pl.inventory.inventory import Inventory
from lmms_pl.inventory.morphology import lemma_of
from lmms_pl.storage.cache import digest

# Letters, with whatever punctuation is attached to them.
_WORD = re.compile(r"(\W*)([^\W\d_]+)(\W*)")


@dataclass
class Reworded(Corpus):
    """A target's lemma is the corpus's own. That of any other word is found in the inventory."""

    corpus: Corpus
    inventory: Inventory
    target_lemmas: bool
    context_lemmas: bool

    @property
    def name(self) -> str:
        return self.corpus.name

    @cached_property
    def fingerprint(self) -> str:
        corpus = self.corpus
        return digest([corpus.fingerprint, corpus.lemmas, self.target_lemmas, self.context_lemmas])

    def files(self) -> list[Path]:
        return self.corpus.files()

    def read(self) -> Iterator[Sentence]:
        other = cache(self._other)
        for old in self.corpus:
            new, done = Sentence(old.document, old.position), 0
            for target in old.targets:
                new.words += map(other, old.words[done : target.start])
                start, done = len(new.words), target.end
                if self.target_lemmas:
                    new.add(target.lemma)
                else:
                    new.words += old.words[target.start : target.end]
                new.targets.append(target._replace(start=start, end=len(new.words)))
            new.words += map(other, old.words[done:])
            yield new

    def _other(self, word: str) -> str:
        if self.context_lemmas and (match := _WORD.fullmatch(word)):
            return match[1] + lemma_of(match[2], self.inventory) + match[3]
        return word
