"""The format of UFSAC (Vial, Lecouteux and Schwab, 2018)."""

from collections.abc import Iterator
from itertools import groupby

from lmms_pl.corpora.corpus import FileCorpus
from lmms_pl.corpora.sentence import Sentence, Target
from lmms_pl.corpora.xml import Element, elements
from lmms_pl.errors import DataError
from lmms_pl.inventory.keys import normal_key, normal_lemma, pos_of_key, pos_of_tag


class Ufsac(FileCorpus):
    """A word is a target if it has a `wn30_key`. Ids are made from places, as UFSAC's repeat."""

    def read(self) -> Iterator[Sentence]:
        documents = groupby(elements(self.path, "sentence", self.read_as), key=_document)
        for number, (_, sentences) in enumerate(documents):
            for position, element in enumerate(sentences):
                sentence = Sentence(f"d{number:03}", position)
                for word in element.iter("word"):
                    self._add(word, sentence)
                yield sentence

    def _add(self, word: Element, sentence: Sentence) -> None:
        text = word.get("surface_form")
        if text is None:
            raise DataError(f"{self.path}, line {word.sourceline}: <word> has no surface_form.")
        start, end = sentence.add(text)
        listed = word.get("wn30_key", "").replace(";", " ").split()
        if keys := tuple(dict.fromkeys(map(normal_key, listed))):
            name = f"{sentence.document}.s{sentence.position:03}.t{len(sentence.targets):03}"
            lemma = normal_lemma(word.get("lemma") or keys[0].split("%")[0])
            pos = pos_of_tag(word.get("pos", "")) or pos_of_key(keys[0])
            sentence.targets.append(Target(start, end, name, lemma, pos, keys))


def _document(sentence: Element) -> Element | None:
    return next(sentence.iterancestors("document"), None)
