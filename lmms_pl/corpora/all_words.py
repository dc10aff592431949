"""Corpora that annotate every content word: SemCor, Raganato's format, UWA, UFSAC and MASC."""

import sqlite3
import zipfile
from collections.abc import Iterator
from contextlib import closing
from importlib.resources.abc import Traversable
from itertools import groupby
from pathlib import Path
from typing import Any

from lmms_pl.corpora.corpus import Corpus, FileCorpus, key_lines, repeated_id
from lmms_pl.corpora.xml import Element, attribute, elements
from lmms_pl.lexicon.keys import normal_key, normal_lemma, pos_of_key, pos_of_tag
from lmms_pl.storage.downloads import fetch
from lmms_pl.storage.errors import DataError
from lmms_pl.storage.folders import data_folders, download_folder
from lmms_pl.storage.sources import SOURCES
from lmms_pl.storage.text import Encoding, numbered_lines
from lmms_pl.text.sentences import Sentence, Target

_UWA_FILE = "semcor+uwa10.data.xml"

_MASC_BREAKS = ("SENTENCE_BREAK", "PARAGRAPH_BREAK")

SenseMap = dict[str, list[str]]  # from MASC's dictionary senses to WordNet's keys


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
                yield from _semcor_document(file)
                continue
            try:
                with zipfile.ZipFile(file) as archive:
                    for name in sorted(archive.namelist()):
                        if Path(name).match("*/tagfiles/*.xml"):
                            yield from _semcor_document(zipfile.Path(archive, name))
            except zipfile.BadZipFile as error:
                raise DataError(f"{file} is damaged: {error}. Delete it to refetch.") from error


def _semcor_document(file: Traversable) -> Iterator[Sentence]:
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


class Raganato(FileCorpus):
    """A corpus in Raganato's XML format. Without its gold key file, targets have no keys."""

    @property
    def gold_path(self) -> Path:
        return self.path.with_name(f"{self.name}.gold.key.txt")

    def files(self) -> list[Path]:
        return [self.path, *filter(Path.exists, [self.gold_path])]

    def read(self) -> Iterator[Sentence]:
        with closing(_Gold(self.gold_path, self.path, self.read_as)) as gold:
            texts = groupby(elements(self.path, "sentence", self.read_as), key=Element.getparent)
            for number, (text, sentences) in enumerate(texts):
                document = f"d{number:03}" if text is None else text.get("id", f"d{number:03}")
                for position, element in enumerate(sentences):
                    yield self._fill(Sentence(document, position), element, gold)
            gold.check_all_taken()

    def _fill(self, sentence: Sentence, element: Element, gold: "_Gold") -> Sentence:
        for token in element:
            start, end = sentence.add("".join(token.itertext()))
            if token.tag == "instance":
                name = attribute(self.path, token, "id")
                lemma = normal_lemma(attribute(self.path, token, "lemma"))
                pos = pos_of_tag(token.get("pos", ""))
                keys = gold.take(name, token.sourceline)
                sentence.targets.append(Target(start, end, name, lemma, pos, keys))
        return sentence


class _Gold:
    """Pairs instances with the lines of a key file, in any order.

    The lines wait in a temporary database on disk, so memory does not grow with the corpus.
    """

    def __init__(self, path: Path, data: Path, encoding: Encoding) -> None:
        self.path, self.data, self.given = path, data, path.exists()
        self.db = sqlite3.connect("")
        self.close = self.db.close
        self.db.execute("CREATE TABLE gold (id TEXT PRIMARY KEY, line INTEGER, keys TEXT)")
        self.db.execute("CREATE TABLE taken (id TEXT PRIMARY KEY)")
        for line, instance, keys in key_lines(path, encoding) if self.given else ():
            try:
                self.db.execute("INSERT INTO gold VALUES (?,?,?)", (instance, line, " ".join(keys)))
            except sqlite3.IntegrityError:
                raise repeated_id(path, line, instance) from None

    def take(self, instance: str, line: int | None) -> tuple[str, ...]:
        if len(instance.split()) > 1:
            raise DataError(
                f"{self.data}, line {line}: a key file cannot hold the id {instance!r}."
            )
        try:
            self.db.execute("INSERT INTO taken VALUES (?)", (instance,))
        except sqlite3.IntegrityError:
            raise repeated_id(self.data, line, instance) from None
        row = self.db.execute("SELECT keys FROM gold WHERE id = ?", (instance,)).fetchone()
        keys = tuple(row[0].split()) if row else ()
        if self.given and not keys:
            raise DataError(f"{self.data}, line {line}: {self.path} has no key for {instance}.")
        return keys

    def check_all_taken(self) -> None:
        left = self.db.execute("SELECT line, id FROM gold WHERE id NOT IN taken ORDER BY line")
        if row := left.fetchone():
            raise DataError(f"{self.path}, line {row[0]}: {self.data} has no instance {row[1]}.")


class SemCorUwa(Raganato):
    """SemCor with UWA10, which must be downloaded by hand.

    Without a `path`, it is sought in the data folders and up to two levels below them.
    """

    has_semcor = True

    def __init__(self, path: Path | None = None, **options: Any) -> None:
        super().__init__(path or _find(), **options)


def _find() -> Path:
    for folder in data_folders():
        for depth in ("", "*/", "*/*/"):
            if found := sorted(folder.glob(depth + _UWA_FILE)):
                return found[0]
    raise DataError(
        f"UWA is a manual download. Get it from http://danlou.github.io/uwa/ and put {_UWA_FILE} "
        f"and semcor+uwa10.gold.key.txt in {download_folder() / 'uwa'}, or set corpus.path."
    )


class Ufsac(FileCorpus):
    """A corpus in UFSAC's XML format. A word is a target if it has a `wn30_key`.

    Ids are made from positions, as UFSAC's own ids repeat.
    """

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


class Masc(Corpus):
    """The MASC corpus, with Google's sense annotations.

    A word is a target if the makers' manual map gives its sense a key of the same lemma.
    """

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
            yield from _masc_document(file, f"d{number:03}", sense_map)


def _read_map(path: Path) -> SenseMap:
    """Read MASC's map from dictionary senses to WordNet's keys.

    A line looks like `dictionary sense <tab> be%2:42:05::;2:42:04::,exist%2:42:00::`.
    """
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


def _masc_document(file: Path, document: str, sense_map: SenseMap) -> Iterator[Sentence]:
    sentence = Sentence(document, 0)
    for word in elements(file, "word"):
        if word.get("break_level") in _MASC_BREAKS and sentence.words:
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
