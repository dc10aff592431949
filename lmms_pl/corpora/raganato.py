"""The format of Raganato et al. (2017): `X.data.xml`, with `X.gold.key.txt` beside it."""

import sqlite3
from collections.abc import Iterator
from contextlib import closing
from itertools import groupby
from pathlib import Path

from lmms_pl.corpora.corpus import FileCorpus
from lmms_pl.corpora.keyfiles import key_lines, repeated_id
from lmms_pl.corpora.sentence import Sentence, Target
from lmms_pl.corpora.xml import Element, attribute, elements
from lmms_pl.errors import DataError
from lmms_pl.inventory.keys import normal_lemma, pos_of_tag
from lmms_pl.storage.text import Encoding


class Raganato(FileCorpus):
    """Without the gold file, targets have no keys."""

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
