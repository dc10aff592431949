"""A corpus with lemmas in the place of its words, as the kNN study has it."""

import re
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import cache
from pathlib import Path

from lmms_pl.corpora.corpus import Corpus
from lmms_pl.lexicon.inventory import Inventory
from lmms_pl.lexicon.morphology import lemma_of
from lmms_pl.storage.cache import digest
from lmms_pl.storage.errors import DataError
from lmms_pl.storage.threads import cached_property
from lmms_pl.text.sentences import Sentence, Target

# Letters, with whatever punctuation is attached to them.
_WORD = re.compile(r"(\W*)([^\W\d_]+)(\W*)")


@dataclass
class Reworded(Corpus):
    """A corpus whose targets, context words, or both, are replaced by their lemmas.

    A target's lemma is the corpus's own. That of any other word is found in the inventory.

    Where targets and context are written differently, each target gets a copy of its sentence, in
    which the other targets are context.
    """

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
        other, lemmas, found = cache(self._other), self.corpus.lemmas, False
        for old in self.corpus.against(self.inventory).read():
            wanted = [target for target in old.targets if lemmas is None or target.lemma in lemmas]
            found = found or bool(wanted)
            if self.target_lemmas == self.context_lemmas:
                yield self._written(old, wanted, other)
            else:
                yield from (self._written(old, [target], other) for target in wanted)
        if lemmas is not None and not found:
            raise DataError(f"{self.name} has none of corpus.lemmas: {', '.join(lemmas)}.")

    def _written(
        self, old: Sentence, wanted: Sequence[Target], other: Callable[[str], str]
    ) -> Sentence:
        new, done = Sentence(old.document, old.position), 0
        for target in old.targets:
            new.words += map(other, old.words[done : target.start])
            start, done = len(new.words), target.end
            if self.target_lemmas if target in wanted else self.context_lemmas:
                new.add(target.lemma)
            else:
                new.words += old.words[target.start : target.end]
            if target in wanted:
                new.targets.append(target._replace(start=start, end=len(new.words)))
        new.words += map(other, old.words[done:])
        return new

    def _other(self, word: str) -> str:
        if self.context_lemmas and (match := _WORD.fullmatch(word)):
            return match[1] + lemma_of(match[2], self.inventory) + match[3]
        return word
