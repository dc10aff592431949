"""What every writer is given, and the selection of the sentences that use some senses."""

import re
from collections.abc import Container, Iterable, Iterator
from dataclasses import replace
from typing import NamedTuple, TextIO

from lmms_pl.lexicon.language_codes import ENGLISH
from lmms_pl.lexicon.senses import Sense
from lmms_pl.text.documents.document import Document
from lmms_pl.text.mentions import TaggedSentence

# A document's sentences can be iterated once, and only before moving on to the next document.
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
    """The columns that a table of words needs besides the words' own fields."""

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
    """Describe where a span is in its file, such as `page 3` or `00:01:02,000`."""
    place = document.place(start, end)
    if "cue_start" in place:
        return str(place["cue_start"])
    named = [f"{name} {place[name]}" for name in ("page", "sheet", "sentence") if name in place]
    named += [str(place["chapter"])] if "chapter" in place else []
    if document.row:
        named.append(f"row {document.row}")
    return ", ".join(named) or (f"line {document.line}" if document.line else "")


def on_one_line(text: str) -> str:
    """Return a text without line breaks, or control characters that a terminal would obey."""
    return " ".join(re.sub(r"[\x00-\x1f\x7f-\x9f]", " ", text).split())


def spaced(lemmas: Iterable[str]) -> str:
    return ", ".join(lemma.replace("_", " ") for lemma in lemmas)


def passages(
    tagged: Tagged, keys: Container[str]
) -> Iterator[tuple[Document, Iterator[TaggedSentence]]]:
    """Yield each sentence that uses one of the sense `keys`, as a document of its own.

    Only the words that have those senses stay tagged.
    """
    for document, sentences in tagged:
        line, counted = document.line, 0
        for tokens, words in sentences:
            if not (words := [word for word in words if word.key in keys]):
                continue
            start, end = tokens[0].start, tokens[-1].end
            if line and document.verbatim:
                line, counted = line + document.text.count("\n", counted, start), start
            shifted = TaggedSentence(
                [
                    token._replace(start=token.start - start, end=token.end - start)
                    for token in tokens
                ],
                [replace(word, start=word.start - start, end=word.end - start) for word in words],
            )
            yield replace(document.excerpt(start, end), line=line), iter([shifted])
