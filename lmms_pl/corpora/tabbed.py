"""Tab-separated files, and the sentences in their fields."""

import re
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from lmms_pl.corpora.corpus import marked_sentence
from lmms_pl.lexicon.keys import pos_of_tag
from lmms_pl.storage.errors import DataError
from lmms_pl.storage.text import Encoding, numbered_lines, parse_number
from lmms_pl.text.sentences import Sentence, Target

# Benchmarks leave quotation marks bare, which a CSV reader would take for quoting. A spreadsheet
# that saves one wraps each field that has any, and doubles them. A bare mark is a token by itself.
_QUOTED = re.compile(r'"(?! )((?:[^"]|"")*)"')


class Row(NamedTuple):
    """A line's fields, with parsers whose errors name the line."""

    path: Path
    line: int
    fields: list[str]

    def error(self, problem: str) -> DataError:
        return DataError(f"{self.path}, line {self.line}: {problem}.")

    def number(self, text: str) -> float:
        return parse_number(text, self.path, self.line)

    def pos(self, tag: str) -> str:
        if pos := pos_of_tag(tag):
            return pos
        raise self.error(f"{tag[:40]!r} is not a part of speech such as N or V")

    def indexed(self, text: str, index: str, target: Target) -> Sentence:
        """A tokenized sentence, whose target is the word at an index."""
        words = text.split()
        if not index.strip().isdecimal() or int(index) >= len(words):
            raise self.error(f"{index[:40]!r} is not the index of one of the {len(words)} words")
        target = target._replace(start=int(index), end=int(index) + 1)
        return Sentence(str(self.line), 0, words, [target])

    def marked(self, text: str, tag: str, count: int) -> Sentence:
        """A sentence with `count` targets, each between `<tag>` and `</tag>`."""
        sentence = marked_sentence(text, f"<{tag}>(.*?)</{tag}>", str(self.line))
        if len(sentence.targets) != count:
            found = len(sentence.targets)
            raise self.error(f"a context needs {count} <{tag}>…</{tag}> words, and has {found}")
        return sentence


def rows(path: Path, encoding: Encoding, fewest: int, most: int | None = None) -> Iterator[Row]:
    """Lines with `fewest` to `most` fields. Empty fields at the end of a line do not count."""
    for line, text in numbered_lines(path, encoding):
        row = Row(path, line, [_unquoted(field.strip()) for field in text.split("\t")])
        if not fewest <= len(row.fields) <= (most or len(row.fields)):
            expected = most or f"at least {fewest}"
            raise row.error(f"expected {expected} tab-separated fields, not {len(row.fields)}")
        yield row


def gold_rows(path: Path, encoding: Encoding, data: Path, instances: int) -> list[Row]:
    """Read a gold file, which has one answer for each line of its data file."""
    gold = list(rows(path, encoding, 1, 1))
    if len(gold) != instances:
        raise DataError(f"{path} has {len(gold):,} lines, but {data} has {instances:,}.")
    return gold


def _unquoted(field: str) -> str:
    match = _QUOTED.fullmatch(field)
    return match[1].replace('""', '"').strip() if match else field
