"""Tagged documents as JSON Lines, CSV or console text, written as they come."""

import csv
import json
import re
from collections.abc import Callable, Iterable
from typing import TextIO

from rich.console import Console
from rich.text import Text

from lmms_pl.storage.records import inert
from lmms_pl.tagging.documents import Document
from lmms_pl.tagging.page import write_page
from lmms_pl.tagging.words import Word

Tagged = Iterable[tuple[Document, list[Word]]]

FIELDS = ("start", "end", "text", "lemma", "pos", "key", "synset", "gloss", "confidence")

_CONTEXT = 60  # characters on each side of a word


def write_jsonl(tagged: Tagged, file: TextIO) -> None:
    for document, words in tagged:
        fields = document._asdict() | {"words": [_fields(word) for word in words]}
        print(json.dumps(fields), file=file, flush=True)


def write_csv(tagged: Tagged, file: TextIO) -> None:
    """Write CSV, with a row for each word."""
    writer = csv.writer(file)
    writer.writerow(["source", "line", *FIELDS, "context"])
    for (source, line, text), words in tagged:
        for word in words:
            context = " ".join(text[max(0, word.start - _CONTEXT) : word.end + _CONTEXT].split())
            writer.writerow(map(inert, [source, line, *_fields(word).values(), context]))


def write_console(tagged: Tagged, file: TextIO) -> None:
    console = Console(file=file, soft_wrap=True)
    for document, words in tagged:
        console.print(Text(_printable(document.text), "bold"))
        rows = [(Text(_printable(word.text)), Text(_printable(word.key), "cyan")) for word in words]
        widths = [max(cell.cell_len for cell in column) for column in zip(*rows, strict=True)]
        for word, cells in zip(words, rows, strict=True):
            for cell, width in zip(cells, widths, strict=True):
                cell.align("left", width)
            rest = Text(f"{word.confidence:4.0%}"), Text(_printable(word.gloss), "dim")
            console.print(Text("  ").join([Text(), *cells, *rest]))
        console.print()


WRITERS: dict[str, Callable[[Tagged, TextIO], None]] = {
    "jsonl": write_jsonl,
    "csv": write_csv,
    "html": write_page,
    "console": write_console,
}


def _fields(word: Word) -> dict[str, str | float | None]:
    return {name: getattr(word, name) for name in FIELDS} | {
        "confidence": round(word.confidence, 4)
    }


def _printable(text: str) -> str:
    """A terminal would obey the control characters."""
    return re.sub(r"[\x00-\x1f\x7f-\x9f]", " ", text)
