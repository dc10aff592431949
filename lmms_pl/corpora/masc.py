"""MASC, as Yuan et al. (2016) had it labelled with dictionary senses and mapped to WordNet."""

from collections.abc import Iterator
from pathlib import Path

from lmms_pl.corpora.corpus import Corpus
from lmms_pl.corpora.sentence import Sentence, Target
from lmms_pl.corpora.xml import attribute, elements
from lmms_pl.errors import DataError
from lmms_pl.inventory.keys import normal_key, normal_lemma, pos_of_tag
from lmms_pl.storage.downloads import fetch
from lmms_pl.storage.sources import SOURCES
from lmms_pl.storage.text import numbered_lines

_BREAKS = ("SENTENCE_BREAK", "PARAGRAPH_BREAK")

SenseMap = dict[str, list[str]]


class Masc(Corpus):
    """A word is a target if the makers' manual map gives its sense a key of the same lemma."""

    @property
    def name(self) -> str:
        return "MASC"

    def files(self) -> list[Path]:
        folder = fetch(SOURCES["masc"])
        return [folder / "manual_map.txt", *sorted(folder.glob("masc/**/*.xml"))]

    def read(self) -> Iterator[Sentence]:
        map_file, *documents = self.files()
        sense_map = _read_map(map_file)
        for number, file in enumerate(documents):
            yield from _read_document(file, f"d{number:03}", sense_map)


def _read_map(path: Path) -> SenseMap:
    """Lines such as `dictionary sense <tab> be%2:42:05::;2:42:04::,exist%2:42:00::`."""
    sense_map = {}
    for number, line in numbered_lines(path):
        try:
            sense, listed = line.split()
            groups = [group.split("%") for group in listed.split(",")]
            keys = [f"{lemma}%{end}" for lemma, ends in groups for end in ends.split(";")]
        except ValueError:
            raise DataError(f"{path}, line {number}: expected a sense and its keys.") from None
        sense_map[sense] = list(dict.fromkeys(map(normal_key, keys)))
    return sense_map


def _read_document(file: Path, document: str, sense_map: SenseMap) -> Iterator[Sentence]:
    sentence = Sentence(document, 0)
    for word in elements(file, "word"):
        if word.get("break_level") in _BREAKS and sentence.words:
            yield sentence
            sentence = Sentence(document, sentence.position + 1)
        start, end = sentence.add(word.get("text", ""))
        if mapped := sense_map.get(word.get("sense", "")):
            lemma = normal_lemma(attribute(file, word, "lemma"))
            if keys := tuple(key for key in mapped if key.startswith(f"{lemma}%")):
                name = f"{document}.s{sentence.position:03}.t{len(sentence.targets):03}"
                pos = pos_of_tag(word.get("pos", ""))
                sentence.targets.append(Target(start, end, name, lemma, pos, keys))
    if sentence.words:
        yield sentence
