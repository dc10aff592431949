"""ELEXIS-WSD (Martelli et al., 2021): parallel CoNLL-U, with `WSD=` in the last column."""

import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field, replace
from itertools import groupby
from pathlib import Path
from typing import NamedTuple, Self

from lmms_pl.corpora.corpus import FileCorpus
from lmms_pl.lexicon.glossary import Glossary
from lmms_pl.lexicon.inventory import Inventory
from lmms_pl.lexicon.keys import normal_lemma, normal_word, pos_of_tag
from lmms_pl.lexicon.language_codes import ENGLISH
from lmms_pl.lexicon.wordnet import WordNet
from lmms_pl.storage.cache import Cache
from lmms_pl.storage.errors import DataError
from lmms_pl.storage.text import Encoding, text_lines
from lmms_pl.text.sentences import Sentence, Target

_LABEL = re.compile(r"(?:^|\|)WSD=([^|]+)")
_NO_LABEL = "non-content-word"
_FIELDS = 10

# For a sentence's number and one of its words, the senses of that word that are right.
Labeller = Callable[[str, Target], list[int]]


class Labelled(NamedTuple):
    """A sentence whose targets have the file's own labels as their keys."""

    number: str  # the same in every language
    sentence: Sentence


@dataclass
class Elexis(FileCorpus):
    """An ELEXIS corpus, whose targets are the words with a label that the inventory has.

    The other labels are mostly BabelNet's.

    With a wordnet in place of the corpus's own dictionary, the labels are automatic: they are
    projected from the English corpus beside this one.
    """

    inventory: Inventory | None = field(default=None, kw_only=True)

    def against(self, inventory: Inventory) -> Self:
        return replace(self, inventory=inventory)

    def files(self) -> list[Path]:
        return [self.path, *filter(Path.is_file, self._english_files)]

    def read(self) -> Iterator[Sentence]:
        if (inventory := self.inventory) is None:
            yield from (sentence for _, sentence in _sentences(self.path, self.read_as))
            return
        labeller = self._projected if inventory.is_wordnet else _own_labels
        senses_of = labeller(inventory)
        for number, sentence in _sentences(self.path, self.read_as):
            right = ((target, senses_of(number, target)) for target in sentence.targets)
            targets = [
                t._replace(keys=(inventory.keys[senses[0]],))
                for t, senses in right
                if len(senses) == 1
            ]
            yield replace(sentence, targets=targets)

    def _projected(self, inventory: Inventory) -> Labeller:
        """Return a labeller that picks the synset that a word of the English sentence has too."""
        corpus, dictionary = self._english_files
        if missing := [path for path in self._english_files if not path.is_file()]:
            raise DataError(
                f"To score {self.path.name} on WordNet's synsets, labels are projected from "
                f"{missing[0]}, which is missing. To score it on its own dictionary, set "
                "inventory=csv and inventory.path."
            )
        synsets = _english_synsets(dictionary)
        if inventory.language == ENGLISH:
            return lambda _, word: _senses(inventory, word, {synsets.get(word.keys[0])})
        english = {
            number: {synsets.get(word.keys[0]) for word in sentence.targets}
            for number, sentence in _sentences(corpus, self.read_as)
        }
        return lambda number, word: _senses(inventory, word, english.get(number, set()))

    @property
    def _english_files(self) -> tuple[Path, Path]:
        """The English corpus and its dictionary, where ELEXIS has them."""
        corpus = self.path.resolve().with_name("elexis-wsd-en_corpus.conllu")
        return corpus, corpus.parent.parent / "sense_inventories/elexis-wsd-en_sense-inventory.tsv"


def _english_synsets(dictionary: Path) -> dict[str, int]:
    """For each English label, the synset of WordNet that has its word and its definition."""
    wordnet = WordNet().load(Cache())
    return {
        entry.label: synset
        for entry in Glossary(dictionary).entries(wordnet)
        for synset in wordnet.synset_of[wordnet.candidates(entry.lemmas[0], entry.pos)].tolist()
        if _letters(wordnet.gloss(synset)) == _letters(entry.definition)
    }


def _own_labels(inventory: Inventory) -> Labeller:
    def senses_of(_: str, word: Target) -> list[int]:
        senses = inventory.candidates(word.lemma, word.pos)
        return [sense for sense in senses if inventory.label(sense) == word.keys[0]]

    return senses_of


def _senses(inventory: Inventory, word: Target, synsets: set[int | None]) -> list[int]:
    senses = inventory.candidates(word.lemma, word.pos)
    return [sense for sense in senses if inventory.synset_of[sense] in synsets]


def _letters(definition: str) -> str:
    return re.sub(r"\W", "", definition.lower())


def _sentences(path: Path, encoding: Encoding) -> Iterator[Labelled]:
    lines = ((n, line.strip()) for n, line in enumerate(text_lines(path, encoding), 1))
    blocks = (
        list(group) for filled, group in groupby(lines, key=lambda pair: bool(pair[1])) if filled
    )
    for position, block in enumerate(blocks):
        stated = (re.match(r"#\s*sent_id\s*=\s*(\S+?)(\.\w\w)?$", line) for _, line in block)
        number = next((found[1] for found in stated if found), str(position + 1))
        rows = [(n, line.split("\t")) for n, line in block if not line.startswith("#")]
        if short := [n for n, cells in rows if len(cells) != _FIELDS]:
            raise DataError(f"{path}, line {short[0]}: CoNLL-U has ten fields, with tabs between.")
        if rows:
            yield Labelled(number, _sentence(number, [cells for _, cells in rows]))


def _sentence(number: str, rows: list[list[str]]) -> Sentence:
    """Build a sentence from CoNLL-U rows, with its words as they are written.

    A contraction stays whole (`das`, not `de as`), and its parts share its span.
    """
    sentence, span, last_part = Sentence(number, 0), (0, 0), 0
    for place, form, lemma, tag, *_, misc in rows:
        first, _, last = place.partition("-")
        if not first.isdecimal():
            continue
        if int(first) > last_part:
            span, last_part = sentence.add(normal_word(form)), int(last or 0)
        if (label := _LABEL.search(misc)) and label[1] != _NO_LABEL:
            word = normal_lemma(normal_word(form if lemma == "_" else lemma))
            name = f"{number}.{place}"
            sentence.targets.append(Target(*span, name, word, pos_of_tag(tag), (label[1],)))
    return sentence
