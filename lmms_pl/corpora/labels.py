"""The inventory of a corpus that comes with none."""

from collections import Counter, defaultdict
from collections.abc import Collection
from dataclasses import dataclass

from lmms_pl.corpora.own import OwnCorpus, word_of
from lmms_pl.inventory.inventory import Inventory
from lmms_pl.inventory.morphology import base_forms, lemmas_of
from lmms_pl.inventory.own import OwnInventory, OwnSynset


@dataclass
class Labels(OwnInventory):
    """Each label is a sense of the words that have it. The most frequent comes first."""

    corpus: OwnCorpus

    @property
    def name(self) -> str:
        return f"the labels of {self.corpus.path.name}"

    def entries(self, wordnet: Inventory) -> list[OwnSynset]:
        rows = self.corpus.rows()
        counts = Counter(
            (label, word_of(row, wordnet)) for row in rows for label in row.words("sense")
        )
        words = {word for _, word in counts}
        lemmas: dict[str, Counter[str]] = defaultdict(Counter)
        for (label, word), count in counts.items():
            lemmas[label][_lemma(word, words, wordnet)] += count
        labels = sorted(lemmas, key=lambda label: (-lemmas[label].total(), label))
        return [OwnSynset(label, sorted(lemmas[label])) for label in labels]


def _lemma(word: str, words: Collection[str], wordnet: Inventory) -> str:
    """`mice` is `mouse`, but `building` is `build` only beside it, as it is a word of its own."""
    known = lemmas_of(word, wordnet)
    bases = [base for base in (*known, *base_forms(word, "noun", wordnet)) if base in words]
    if not any(wordnet.lemmas[sense] == word for sense in wordnet.candidates(word)):
        bases += known
    return next((base for base in bases if base != word), word)
