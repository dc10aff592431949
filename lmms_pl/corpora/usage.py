"""The sentences of the model-written usage corpus, as annotations of WordNet's senses."""

from collections.abc import Iterator
from pathlib import Path

from lmms_pl.corpora.corpus import Corpus
from lmms_pl.lexicon.usage import UsageEntry, read_usage, usage_files
from lmms_pl.lexicon.wordnet import bundled_wordnet
from lmms_pl.text.sentences import Sentence, Target, words_of


class UsageCorpus(Corpus):
    """The model-written usage corpus.

    Each sentence is a document, so the tenth that is held out is spread over all the words.

    The senses that WordNet lacks have no key, so their sentences are left out.
    """

    @property
    def name(self) -> str:
        return "the model-written usage corpus"

    def files(self) -> list[Path]:
        return usage_files()

    def read(self) -> Iterator[Sentence]:
        wordnet = bundled_wordnet()
        for entry in (entry for file in self.files() for entry in read_usage(file)):
            keys = entry.keys(wordnet)
            for sense in entry.senses:
                if sense.number is not None:
                    yield from _sentences(entry, keys[sense.number], sense.sentences)


def _sentences(entry: UsageEntry, key: str, texts: list[str]) -> Iterator[Sentence]:
    for number, text in enumerate(texts, 1):
        before, word, after = map(words_of, text.split("*"))
        name = f"{key}.{number}"
        target = Target(len(before), len(before + word), name, entry.lemma, entry.pos, (key,))
        yield Sentence(name, 0, before + word + after, [target])
