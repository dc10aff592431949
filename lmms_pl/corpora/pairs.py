"""Pairs of words with a judgement of their likeness: WiC, MCL-WiC, SCWS, CoSimLex and SID."""

import re
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from lmms_pl.corpora.corpus import FileCorpus
from lmms_pl.corpora.tabbed import Row, gold_rows, rows
from lmms_pl.lexicon.inventory import Inventory
from lmms_pl.lexicon.keys import normal_lemma, normal_word, pos_of_tag
from lmms_pl.storage.errors import DataError
from lmms_pl.storage.records import Record, records
from lmms_pl.storage.text import UTF8, Encoding, text_lines
from lmms_pl.text.sentences import Sentence, Target

_WIC_LABELS = {"t": True, "true": True, "f": False, "false": False}

_MCL_RANGES = re.compile(r"\d{1,9}-\d{1,9}(,\d{1,9}-\d{1,9})*")

# An id, two words each with its part of speech, two contexts, and the mean of the ratings.
_SCWS_FIELDS = 8

_COSIMLEX_COLUMNS = ["word1", "word2", "context1", "context2"]
_COSIMLEX_COLUMNS += [f"word{word}_context{context}" for context in "12" for word in "12"]


class WicPairs(FileCorpus):
    """A WiC file. Each pair is two sentences, with one target each."""

    @property
    def gold_path(self) -> Path:
        return self.path.with_name(f"{self.name}.gold.txt")

    def read(self) -> Iterator[Sentence]:
        for row in rows(self.path, self.read_as, 5, 5):
            lemma, tag, indices, *texts = row.fields
            target = Target(0, 0, lemma=normal_lemma(lemma), pos=row.pos(tag))
            if indices.count("-") != 1:
                raise row.error(f"{indices[:40]!r} is not a pair of indices such as 2-5")
            for text, index in zip(texts, indices.split("-"), strict=True):
                yield row.indexed(text, index, target)

    def gold(self) -> list[bool] | None:
        """Whether each pair has one sense, if that is known."""
        if not self.gold_path.exists():
            return None
        labels = []
        for row in gold_rows(self.gold_path, self.read_as, self.path, len(list(self.read())) // 2):
            if (label := _WIC_LABELS.get(row.fields[0].lower())) is None:
                raise row.error(f"{row.fields[0][:40]!r} is neither T nor F")
            labels.append(label)
        return labels


class MclPairs(FileCorpus):
    """An MCL-WiC file. Each pair is two sentences, maybe in two languages, with one target each."""

    @property
    def gold_path(self) -> Path:
        return self.path.with_suffix(".gold")

    def read(self) -> Iterator[Sentence]:
        for row in self._rows(self.path, "id", "sentence1", "sentence2"):
            lemma, pos = normal_lemma(row.text("lemma")), pos_of_tag(row.text("pos"))
            for side in "12":
                yield _sentence(row, side, Target(0, 0, row.word("id"), lemma, pos))

    def gold(self) -> list[bool] | None:
        """Whether each pair has one sense, if that is known."""
        if not self.gold_path.exists():
            return None
        labels = {}
        for row in self._rows(self.gold_path, "id", "tag"):
            if (tag := row.word("tag").upper()) not in ("T", "F"):
                raise row.error(f"{tag[:40]!r} is neither T nor F")
            labels[row.word("id")] = tag == "T"
        ids = [row.word("id") for row in self._rows(self.path, "id")]
        if missing := [name for name in ids if name not in labels]:
            raise DataError(f"{self.gold_path} has no answer for {missing[0]}.")
        return [labels[name] for name in ids]

    def _rows(self, path: Path, *required: str) -> Iterator[Record]:
        return records(text_lines(path, self.read_as), path, required)


def _sentence(row: Record, side: str, target: Target) -> Sentence:
    """Build sentence 1 or 2 of an MCL-WiC row. A target in several pieces keeps the longest."""
    text, ends = row.text(f"sentence{side}"), (row.text(f"{end}{side}") for end in ("start", "end"))
    ranges = "".join((row.text(f"ranges{side}") or "-".join(ends)).split())
    if not _MCL_RANGES.fullmatch(ranges):
        raise row.error(f"it needs start{side} and end{side}, or ranges{side} such as 4-9")
    pieces = (tuple(map(int, piece.split("-"))) for piece in ranges.split(","))
    start, end = max(pieces, key=lambda piece: piece[1] - piece[0])
    before, target_words, after = (
        normal_word(x).split() for x in (text[:start], text[start:end], text[end:])
    )
    if not target_words or end > len(text):
        raise row.error(f"the characters {ranges} are no word of sentence{side}")
    target = target._replace(start=len(before), end=len(before) + len(target_words))
    return Sentence(row.word("id"), 0, [*before, *target_words, *after], [target])


class ScwsPairs(FileCorpus):
    """An SCWS file. Each pair is two sentences, with one target each."""

    def read(self) -> Iterator[Sentence]:
        for row in rows(self.path, self.read_as, _SCWS_FIELDS):
            words, tags, texts = row.fields[1:5:2], row.fields[2:5:2], row.fields[5:7]
            for word, tag, text in zip(words, tags, texts, strict=True):
                sentence = row.marked(text, "b", count=1)
                (target,) = sentence.targets
                sentence.targets = [target._replace(lemma=normal_lemma(word), pos=row.pos(tag))]
                yield sentence

    def ratings(self) -> list[float]:
        return [
            row.number(row.fields[_SCWS_FIELDS - 1])
            for row in rows(self.path, self.read_as, _SCWS_FIELDS)
        ]


class CoSimLex(FileCorpus):
    """A CoSimLex file. Each pair of words has two sentences, with both words as targets of each."""

    def read(self) -> Iterator[Sentence]:
        for row, cells in self._records():
            for context in ("context1", "context2"):
                sentence = row.marked(cells[context], "strong", count=2)
                marked = [" ".join(sentence.words[t.start : t.end]) for t in sentence.targets]
                forms = [cells[f"word1_{context}"], cells[f"word2_{context}"]]
                if sorted(map(normal_lemma, marked)) != sorted(map(normal_lemma, forms)):
                    raise row.error(f"{context} marks {marked}, where its columns give {forms}")
                # The words come in either order, and only their inflected forms tell which.
                if normal_lemma(marked[0]) != normal_lemma(forms[0]):
                    sentence.targets.reverse()
                lemmas = map(normal_lemma, (cells["word1"], cells["word2"]))
                pairs = zip(sentence.targets, lemmas, strict=True)
                sentence.targets = [target._replace(lemma=lemma) for target, lemma in pairs]
                yield sentence

    def ratings(self) -> list[float] | None:
        """Return each sentence's rating, or None if, like the evaluation kit, the file has none."""
        return [
            row.number(cells.get(column, ""))
            for row, cells in self._records()
            if cells.keys() & {"sim1", "sim2"}
            for column in ("sim1", "sim2")
        ] or None

    def _records(self) -> Iterator[tuple[Row, dict[str, str]]]:
        columns: list[str] = []
        for row in rows(self.path, self.read_as, len(_COSIMLEX_COLUMNS)):
            if not columns:
                columns = [name.lower() for name in row.fields]
                if missing := [name for name in _COSIMLEX_COLUMNS if name not in columns]:
                    raise row.error(f"the header lacks {', '.join(missing)}")
            elif len(row.fields) != len(columns):
                raise row.error(f"{len(row.fields)} fields, under a header of {len(columns)}")
            else:
                yield row, dict(zip(columns, row.fields, strict=True))


class RatedPair(NamedTuple):
    line: int
    rating: float
    synsets: list[list[int]]  # of each word; none where the inventory lacks it


def read_sid(path: Path, inventory: Inventory, encoding: Encoding = UTF8) -> list[RatedPair]:
    """Read SID's rated pairs.

    Each line has two words, a rating, two BabelNet ids and two `;`-separated lists of synsets.
    """
    pairs = []
    for number, row in enumerate(rows(path, encoding, 3, 7)):
        _, _, rating, _, _, left, right, *_ = *row.fields, *[""] * 4
        is_header = number == 0 and not any(map(str.isdigit, rating)) and "." not in left + right
        if not is_header:
            synsets = [_synsets(row, listed, inventory) for listed in (left, right)]
            pairs.append(RatedPair(row.line, row.number(rating), synsets))
    return pairs


def read_semeval2017(folder: Path, inventory: Inventory) -> list[RatedPair]:
    """Read the SemEval-2017 pairs that SID was made from.

    They have no senses, so each word gets all its noun synsets.
    """

    def synsets(word: str) -> list[int]:
        return [int(inventory.synset_of[sense]) for sense in inventory.candidates(word, "noun")]

    data = folder / "en.test.data.txt"
    lines = list(rows(data, UTF8, 2, 2))
    gold = gold_rows(folder / "en.test.gold.txt", UTF8, data, len(lines))
    return [
        RatedPair(row.line, answer.number(answer.fields[0]), [*map(synsets, row.fields)])
        for row, answer in zip(lines, gold, strict=True)
    ]


def _synsets(row: Row, listed: str, inventory: Inventory) -> list[int]:
    synsets = []
    for label in filter(str.strip, listed.split(";")):
        if (synset := inventory.synset(label)) is None:
            raise row.error(
                f"{inventory.name} has no synset {label[:40]!r}. Give a name such as bank.n.01, "
                "or an offset of that version such as 09213565n"
            )
        synsets.append(synset)
    return synsets
