"""A vocabulary list: each sense of a text once, with its count and one of its sentences."""

import csv
import json
from dataclasses import dataclass, replace
from typing import NamedTuple

from rich.console import Console
from rich.text import Text

from lmms_pl.lexicon.senses import Word
from lmms_pl.outputs.tagged import Output, Tagged, on_one_line, spaced, where, word_fields
from lmms_pl.storage.cache import digest
from lmms_pl.storage.records import inert
from lmms_pl.text.documents.document import Document
from lmms_pl.text.mentions import TaggedSentence

_FIELDS = ("supersense", "key", "synset", "offset", "ili", "hypernyms", "examples", "confidence")
_COLUMNS = ("word", "pos", "count", "gloss", "sentence", "source", "where", "synonyms", *_FIELDS)

_GOOD_LENGTHS = range(30, 200)  # of a sentence to learn from, in characters
_AROUND = 150  # characters on each side of the word, at most
_LENGTH_PENALTY = 0.2  # of confidence


class _Use(NamedTuple):
    merit: float
    word: Word
    sentence: str
    source: str
    where: str


@dataclass
class _Entry:
    count: int
    best: _Use


def entries(tagged: Tagged) -> list[dict[str, object]]:
    """Return a row for each sense in the text, most frequent first.

    Each row quotes the most confident use of its sense, ideally in a short sentence.
    """
    found: dict[tuple[str, str], _Entry] = {}
    for document, sentences in tagged:
        for sentence in sentences:
            for word in sentence.words:
                use = _use(word, sentence, document)
                entry = found.setdefault((word.lemma, word.key), _Entry(0, use))
                entry.count += 1
                entry.best = use if use.merit > entry.best.merit else entry.best
    return [_row(entry) for entry in sorted(found.values(), key=lambda entry: -entry.count)]


def write_csv(tagged: Tagged, output: Output) -> None:
    writer = csv.writer(output.file)
    writer.writerow(_COLUMNS)
    for row in entries(tagged):
        cells = (" | ".join(cell) if isinstance(cell, tuple) else cell for cell in row.values())
        writer.writerow(map(inert, cells))


def write_jsonl(tagged: Tagged, output: Output) -> None:
    output.file.writelines(json.dumps(row) + "\n" for row in entries(tagged))


def write_anki(tagged: Tagged, output: Output) -> None:
    """Write notes of Anki's Basic type: the word and its sentence, and on the back its meaning.

    A note's GUID comes from its sense, so a later import updates that note and no other.
    """
    output.file.write("#separator:tab\n#html:false\n#tags:lmms_pl\n#guid column:3\n")
    writer = csv.writer(output.file, delimiter="\t", lineterminator="\n", quoting=csv.QUOTE_ALL)
    for row in entries(tagged):
        front = f"{row['word']} ({row['pos']})" if row["pos"] else row["word"]
        back = f"{row['gloss']} (also: {row['synonyms']})" if row["synonyms"] else row["gloss"]
        # Outside a wordnet, two dictionaries may have one label for different senses.
        guid = digest([output.language, row["word"], row["key"], row["offset"] or row["gloss"]])
        writer.writerow(map(inert, [f"{front}: {row['sentence']}", back or row["key"], guid]))


def write_console(tagged: Tagged, output: Output) -> None:
    console = Console(file=output.file, soft_wrap=True)
    for row in entries(tagged):
        word, gloss = (on_one_line(str(row[name])) for name in ("word", "gloss"))
        kind = f" ({row['pos']})" if row["pos"] else ""
        console.print(Text.assemble(f"{row['count']:>6,}  ", (word, "bold"), f"{kind}: {gloss}"))
        console.print(Text(f"        {row['sentence']}", "dim"))


def _use(word: Word, sentence: TaggedSentence, document: Document) -> _Use:
    first, last = sentence.tokens[0].start, sentence.tokens[-1].end
    start, end = max(first, word.start - _AROUND), min(last, word.end + _AROUND)
    text = "…" * (start > first) + on_one_line(document.text[start:end]) + "…" * (end < last)
    merit = word.confidence - _LENGTH_PENALTY * (last - first not in _GOOD_LENGTHS)
    bare = replace(word, others=())
    return _Use(merit, bare, text, document.source, where(document, word.start, word.end))


def _row(entry: _Entry) -> dict[str, object]:
    _, word, *origin = entry.best
    first = spaced([word.lemma]), word.pos, entry.count, word.gloss, *origin, spaced(word.synonyms)
    return dict(zip(_COLUMNS, first, strict=False)) | word_fields(word, _FIELDS)
