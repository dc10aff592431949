"""Stanford's Contextual Word Similarities (Huang et al., 2012)."""

from collections.abc import Iterator

from lmms_pl.corpora.corpus import FileCorpus
from lmms_pl.corpora.sentence import Sentence
from lmms_pl.corpora.tabbed import rows
from lmms_pl.inventory.keys import normal_lemma

# An id, two words each with its part of speech, two contexts, and the mean of the ratings.
_FIELDS = 8


class ScwsPairs(FileCorpus):
    """Each pair is two sentences, with one target each."""

    def read(self) -> Iterator[Sentence]:
        for row in rows(self.path, self.read_as, _FIELDS):
            words, tags, texts = row.fields[1:5:2], row.fields[2:5:2], row.fields[5:7]
            for word, tag, text in zip(words, tags, texts, strict=True):
                sentence = row.marked(text, "b", count=1)
                (target,) = sentence.targets
                sentence.targets = [target._replace(lemma=normal_lemma(word), pos=row.pos(tag))]
                yield sentence

    def ratings(self) -> list[float]:
        return [
            row.number(row.fields[_FIELDS - 1]) for row in rows(self.path, self.read_as, _FIELDS)
        ]
