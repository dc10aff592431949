"""Every tagged word, as JSON Lines, CSV or console text."""

import csv
import json
from collections.abc import Iterator

from rich.console import Console
from rich.text import Text

from lmms_pl.lexicon.senses import Word
from lmms_pl.outputs.tagged import (
    FIRST_FIELDS,
    LINK_FIELDS,
    Columns,
    Output,
    Tagged,
    on_one_line,
    where,
    word_fields,
)
from lmms_pl.storage.errors import DataError
from lmms_pl.storage.records import inert
from lmms_pl.text.documents.collection import Survey
from lmms_pl.text.documents.document import Document
from lmms_pl.text.mentions import TaggedSentence

_CSV_COLUMNS = ("source", "line", *FIRST_FIELDS, "context", *LINK_FIELDS)
_CONTEXT = 60  # characters on each side of a word


def write_jsonl(tagged: Tagged, output: Output) -> None:
    """Write a line for each document. Words are written one by one, as there may be millions."""
    for document, sentences in tagged:
        head: dict[str, object] = {"source": document.source, "line": document.line}
        if document.row:
            head |= {"row": document.row, "fields": document.fields}
        output.file.write(json.dumps(head | {"text": document.text, "words": []})[:-2])
        for number, word in enumerate(_words(sentences)):
            fields = word_fields(word) | dict(document.place(word.start, word.end))
            output.file.write(", " * bool(number) + json.dumps(fields))
        print("]}", file=output.file, flush=True)


def write_csv(tagged: Tagged, output: Output) -> None:
    """Write a row for each word, and one for each input row that has no tagged word."""
    writer, columns, started = csv.writer(output.file), output.columns, False

    def start(columns: Columns) -> None:
        names = [*_CSV_COLUMNS, *columns.places]
        for name in columns.fields:
            while name.lower() in map(str.lower, names):
                name = f"input_{name}"
            names.append(name)
        writer.writerow(map(inert, names))

    for document, sentences in tagged:
        columns = columns or _columns_of(document)
        if not started:
            started = True
            start(columns)
        if unknown := document.fields.keys() - columns.fields:
            raise DataError(
                f"Line {document.line} has a field that the first row lacks, {min(unknown)}. "
                "Give the input as a file, or set task.keep."
            )
        carried = [document.fields.get(name) for name in columns.fields]
        for cells in _cells(document, sentences):
            row = [*map(cells.get, (*_CSV_COLUMNS, *columns.places)), *carried]
            writer.writerow(inert(_as_cell(cell)) for cell in row)
    if not started:
        start(columns or Columns([], []))


def write_console(tagged: Tagged, output: Output) -> None:
    """Print each sentence, and below it the gloss of each of its words."""
    console = Console(file=output.file, soft_wrap=True)
    for document, sentences in tagged:
        for tokens, words in sentences:
            start, end = tokens[0].start, tokens[-1].end
            place = where(document, start, end) if document.places or document.row else ""
            if output.from_folder:
                place = ", ".join(filter(None, [document.source, where(document, start, end)]))
            line = Text(on_one_line(document.text[start:end]), "bold")
            console.print(line + Text(f"  ({on_one_line(place)})" * bool(place), "not bold dim"))
            rows = [(Text(on_one_line(w.text)), Text(on_one_line(w.key), "cyan")) for w in words]
            widths = [max(cell.cell_len for cell in column) for column in zip(*rows, strict=True)]
            for word, cells in zip(words, rows, strict=True):
                for cell, width in zip(cells, widths, strict=True):
                    cell.align("left", width)
                kind = f" [{word.supersense}]" * bool(word.supersense)
                rest = (
                    Text(f"{word.confidence:4.0%}"),
                    Text(on_one_line(word.gloss)) + Text(kind, "dim"),
                )
                console.print(Text("  ").join([Text(), *cells, *rest]))
            console.print()


def _words(sentences: Iterator[TaggedSentence]) -> Iterator[Word]:
    return (word for sentence in sentences for word in sentence.words)


def _columns_of(first: Document) -> Columns:
    (survey := Survey()).add(first)
    return Columns(survey.place_columns, list(survey.fields))


def _cells(document: Document, sentences: Iterator[TaggedSentence]) -> Iterator[dict[str, object]]:
    origin: dict[str, object] = {
        "source": document.source,
        "line": document.line,
        "row": document.row,
    }
    word = None
    for word in _words(sentences):
        context = " ".join(
            document.text[max(0, word.start - _CONTEXT) : word.end + _CONTEXT].split()
        )
        yield (
            origin
            | word_fields(word)
            | {"context": context, **document.place(word.start, word.end)}
        )
    if word is None and document.row:
        yield origin | dict(document.place(0, 0))


def _as_cell(value: object) -> object:
    """Format a CSV cell: a sense's tuples joined by ` | `, and nested input values as JSON."""
    if isinstance(value, tuple):
        return " | ".join(value)
    return json.dumps(value, ensure_ascii=False) if isinstance(value, list | dict | bool) else value
