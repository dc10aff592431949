"""What every writer is given, and what they share."""

import re
from collections.abc import Iterable, Iterator
from typing import NamedTuple, TextIO

from lmms_pl.documents.document import Document
from lmms_pl.inventory.language_codes import ENGLISH
from lmms_pl.tagging.words import Sense, TaggedSentence

# A document's sentences can be taken once, and only before the next document is.
Tagged = Iterable[tuple[Document, Iterator[TaggedSentence]]]

FIRST_FIELDS = ("start", "end", "text", "lemma", "pos", "key", "synset", "gloss", "confidence")
LINK_FIELDS = (
    "supersense",
    "supersense_confidence",
    "offset",
    "ili",
    "synonyms",
    "hypernyms",
    "examples",
    "none_fits",
)


class Columns(NamedTuple):
    """What a table of words needs beside their own fields."""

    places: list[str]  # `row`, `page` and so on
    fields: list[str]  # the input's other columns


class Output(NamedTuple):
    file: TextIO
    columns: Columns | None  # None if the input could not be read ahead
    language: str = ENGLISH  # of the text
    from_folder: bool = False  # the documents are of several files, so a place must name its own


def word_fields(
    word: Sense, names: Iterable[str] = FIRST_FIELDS + LINK_FIELDS
) -> dict[str, object]:
    values = {name: getattr(word, name) for name in names}
    return {name: round(x, 4) if isinstance(x, float) else x for name, x in values.items()}


def where(document: Document, start: int, end: int) -> str:
    """Where a span stands, in words, such as `page 3` or `00:01:02,000`."""
    place = document.place(start, end)
    if "cue_start" in place:
        return str(place["cue_start"])
    named = [f"{name} {place[name]}" for name in ("page", "sheet", "sentence") if name in place]
    named += [str(place["chapter"])] if "chapter" in place else []
    if document.row:
        named.append(f"row {document.row}")
    return ", ".join(named) or (f"line {document.line}" if document.line else "")


def on_one_line(text: str) -> str:
    """Without line breaks, and without the control characters that a terminal would obey."""
    return " ".join(re.sub(r"[\x00-\x1f\x7f-\x9f]", " ", text).split())


def spaced(lemmas: Iterable[str]) -> str:
    return ", ".join(lemma.replace("_", " ") for lemma in lemmas)
