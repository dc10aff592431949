"""SemCor 3.0, in the XML that NLTK ships, zipped or not."""

import zipfile
from collections.abc import Iterator
from importlib.resources.abc import Traversable
from pathlib import Path

from lmms_pl.corpora.corpus import Corpus
from lmms_pl.corpora.sentence import Sentence, Target
from lmms_pl.corpora.xml import attribute, elements
from lmms_pl.errors import DataError
from lmms_pl.inventory.keys import normal_key, normal_lemma, pos_of_key
from lmms_pl.storage.downloads import fetch
from lmms_pl.storage.sources import SOURCES


class SemCor(Corpus):
    has_semcor = True

    @property
    def name(self) -> str:
        return "SemCor"

    def files(self) -> list[Path]:
        path = fetch(SOURCES["semcor"])
        return [path] if path.is_file() else sorted(path.glob("*/tagfiles/*.xml"))

    def read(self) -> Iterator[Sentence]:
        for file in self.files():
            if file.suffix == ".xml":
                yield from _read_document(file)
                continue
            try:
                with zipfile.ZipFile(file) as archive:
                    for name in sorted(archive.namelist()):
                        if Path(name).match("*/tagfiles/*.xml"):
                            yield from _read_document(zipfile.Path(archive, name))
            except zipfile.BadZipFile as error:
                raise DataError(f"{file} is damaged: {error}. Delete it to refetch.") from error


def _read_document(file: Traversable) -> Iterator[Sentence]:
    document = file.name.removesuffix(".xml")
    for position, element in enumerate(elements(file, "s")):
        sentence = Sentence(document, position)
        for token in element:
            start, end = sentence.add(token.text or "")
            if senses := token.get("lexsn"):
                lemma = normal_lemma(attribute(file, token, "lemma"))
                keys = tuple(normal_key(f"{lemma}%{sense}") for sense in senses.split(";"))
                name = f"{document}.s{position:03}.t{len(sentence.targets):03}"
                sentence.targets.append(Target(start, end, name, lemma, pos_of_key(keys[0]), keys))
        yield sentence
