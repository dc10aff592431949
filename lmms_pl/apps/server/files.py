"""The routes that read a file into texts, and write tagged texts as a file."""

import asyncio
import json
from bisect import bisect_left
from collections.abc import Callable, Iterator
from contextlib import suppress
from functools import cache
from io import StringIO
from itertools import pairwise
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Annotated, Any, Literal, Self

from fastapi import APIRouter, HTTPException, Query, Request, Response
from pydantic import BaseModel, ConfigDict, Field, field_validator, model_validator

from lmms_pl.apps.server.replies import Reply
from lmms_pl.apps.server.schemas import Body, Name, Offset
from lmms_pl.apps.server.service import Service
from lmms_pl.lexicon.dictionary import Dictionary
from lmms_pl.lexicon.senses import Word
from lmms_pl.outputs import vocabulary, words
from lmms_pl.outputs.tagged import Columns, Output
from lmms_pl.storage.errors import DataError, LmmsError
from lmms_pl.storage.text import Encoding
from lmms_pl.text.documents import collection
from lmms_pl.text.documents.collection import Survey
from lmms_pl.text.documents.document import PLACES, Document, Reading
from lmms_pl.text.languages.language import Token
from lmms_pl.text.mentions import TaggedSentence

LONGEST_FILE = 1_000_000  # characters of text
_MOST_DOCUMENTS = 50_000
_GROUP = "<query>"  # messages name options as GROUP.OPTION

_SUFFIXES = [suffix for _, suffixes in collection.FORMATS.values() for suffix in suffixes]

_Extension = Annotated[
    str, Query(pattern=r"^[^./\\\x00-\x1f]{1,20}$", description="That of its name, such as `pdf`.")
]
_Encoding = Literal["utf-8", "cp1252", "utf-16", "utf-16-le", "utf-16-be", "mac-roman"]
_BYTES = {"application/octet-stream": {"schema": {"type": "string", "format": "binary"}}}


class Part(Body):
    """A paragraph, a line, a row or a run of subtitles."""

    text: str
    line: Offset | None = None
    row: Offset | None = None
    # As a text, since a browser would round a long number, and refuse NaN.
    fields: str = Field("{}", description="The row's other columns, as the text of a JSON object.")
    places: list[tuple[Offset, dict[str, int | str]]] = Field(
        [], description="Its pages, cue times and the like, each from an offset on."
    )
    not_prose: list[tuple[Offset, Offset]] = Field([], description="Code, which needs no senses.")

    @model_validator(mode="after")
    def _check_places(self) -> Self:
        kinds = {frozenset(place) for _, place in self.places}
        if len(kinds) > 1 or not all(kind <= set(PLACES) for kind in kinds):
            raise ValueError(f"its places must all have the same of {', '.join(PLACES)}")
        return self

    @field_validator("fields")
    @classmethod
    def _check_fields(cls, fields: str) -> str:
        with suppress(ValueError, RecursionError):
            if isinstance(json.loads(fields), dict):
                return fields
        raise ValueError("it must be the text of a JSON object")

    def document(self, source: str) -> Document:
        values = {name: getattr(self, name) for name in Part.model_fields}
        return Document(source=source, **values | {"fields": json.loads(self.fields)})


class Parts(BaseModel):
    documents: list[Part]
    notes: list[str] = Field(description="What was left out.")


def upload_routes() -> APIRouter:
    router = APIRouter(tags=["Files"])

    @router.post("/read", response_model=Parts, openapi_extra={"requestBody": {"content": _BYTES}})
    async def read(
        request: Request,
        extension: _Extension = "txt",
        column: Annotated[str | None, Query(max_length=300, description="Of rows.")] = None,
        encoding: _Encoding = "utf-8",
    ) -> Reply:
        """The texts of a file, which is the body, for `/tag`. Nothing of it is kept."""
        if (suffix := f".{extension.lower()}") not in _SUFFIXES:
            other = collection.SAVE_AS.get(suffix)
            advice = f"Save it as {other}." if other else f"These are: {', '.join(_SUFFIXES)}."
            raise DataError(f"Files that end in {suffix} are not read. {advice}")
        return await asyncio.to_thread(_read, await request.body(), suffix, column, encoding)

    return router


def _read(content: bytes, suffix: str, column: str | None, encoding: str) -> Reply:
    with TemporaryDirectory() as folder:
        (path := Path(folder, f"upload{suffix}")).write_bytes(content)

        def plain(message: object) -> str:
            return str(message).replace(str(path), "The file").replace(f"{_GROUP}.", "")

        kind = str(collection.format_of(path))
        if column and kind not in collection.BINARY_FORMATS:
            kind = "rows"
        named = Encoding(encoding, f"{_GROUP}.encoding")
        reading = Reading(path, named, (column or "text").strip().lower(), "auto", _GROUP, [])
        try:
            documents = _within_limits(reading, kind)
        except LmmsError as error:
            raise DataError(plain(error)) from None
    parts = [
        {name: getattr(document, name) for name in Part.model_fields}
        | {"fields": json.dumps(document.fields)}
        for document in documents
    ]
    return Reply({"documents": parts, "notes": list(map(plain, reading.notes))})


def _within_limits(reading: Reading, kind: str) -> list[Document]:
    documents, characters = list[Document](), 0
    for document in collection.read(reading, kind):
        if document.row or document.text.strip():
            documents.append(document)
            characters += len(document.text)
        if characters > LONGEST_FILE or len(documents) > _MOST_DOCUMENTS:
            raise HTTPException(
                413,
                f"The text has over {LONGEST_FILE:,} characters or {_MOST_DOCUMENTS:,} paragraphs. "
                "Split it, or use the command line's task=tag.",
            )
    if not any(document.text.strip() for document in documents):
        raise DataError(f"{reading.name} has no text.")
    return documents


_LONGEST_DOWNLOAD = 200_000_000  # characters

# Each format's writer, media type and encoding. Excel knows UTF-8 by its mark.
_FORMATS = {
    "csv": (words.write_csv, "text/csv", "utf-8-sig"),
    "jsonl": (words.write_jsonl, "application/x-ndjson", "utf-8"),
    "vocabulary": (vocabulary.write_csv, "text/csv", "utf-8-sig"),
}

_Share = Annotated[float, Field(ge=0, le=1)]
_Describe = Callable[[str, str], dict[str, Any]]


class FoundWord(Body):
    """A word of `/tag`. Its other fields are not read, since they follow from its key."""

    model_config = ConfigDict(extra="ignore")

    start: Offset
    end: Offset
    key: Name
    lemma: str
    confidence: _Share
    supersense_confidence: _Share
    none_fits: _Share = 0


class FoundSentence(Body):
    start: Offset
    end: Offset
    words: list[FoundWord]


class FoundPart(Part):
    """A document of `/tag`, which may have the fields of `/read` too."""

    words: list[FoundWord] = Field([])
    sentences: list[tuple[Offset, Offset]] | list[FoundSentence] = Field(
        [], description="Their spans, or else each with its own words."
    )
    unknown: list[tuple[Offset, Offset]] = Field([], description="It is not read.")
    notes: list[str] = Field([], description="It is not read.")

    def by_sentence(self) -> list[FoundSentence]:
        """Return its words by sentence. Without any spans, the text is one sentence."""
        if nested := [item for item in self.sentences if isinstance(item, FoundSentence)]:
            return nested
        spans = [span for span in self.sentences if isinstance(span, tuple)]
        spans = spans or [(0, len(self.text))]
        starts = [word.start for word in self.words]
        cuts = [0, *(bisect_left(starts, start) for start, _ in spans[1:]), len(starts)]
        return [
            FoundSentence(start=start, end=end, words=self.words[first:last])
            for (start, end), (first, last) in zip(spans, pairwise(cuts), strict=True)
        ]

    @model_validator(mode="after")
    def _check_order(self) -> Self:
        if self.words and any(isinstance(item, FoundSentence) for item in self.sentences):
            raise ValueError("give its words either in words or in its sentences")
        found = (word for sentence in self.by_sentence() for word in sentence.words)
        ends = (end for word in found for end in (word.start, word.end))
        if (offsets := [*ends, len(self.text)]) != sorted(offsets):
            raise ValueError("its words must be in order, and within its text")
        return self


class ToExport(Body):
    format: Literal["csv", "jsonl", "vocabulary"]
    source: Name = Field("-", description="A label, for the column of that name.")
    documents: list[FoundPart]


class _Limited(StringIO):
    """A buffer with a size limit, since a small request can ask for a vast file."""

    def write(self, text: str, /) -> int:
        if self.tell() > _LONGEST_DOWNLOAD:
            raise HTTPException(413, f"The file would have over {_LONGEST_DOWNLOAD:,} characters.")
        return super().write(text)


def download_routes(service: Service) -> APIRouter:
    router = APIRouter(tags=["Files"])
    kinds: dict[str, Any] = {kind: {} for _, kind, _ in _FORMATS.values()}

    @router.post("/export", response_class=Response, responses={200: {"content": kinds}})
    async def export(body: ToExport) -> Response:
        """Words that are tagged already, as the file that `task=tag` or `vocabulary` writes."""
        return await asyncio.to_thread(_written, body, service.tagger.model.dictionary)

    return router


def _written(body: ToExport, dictionary: Dictionary) -> Response:
    @cache
    def describe(key: str, lemma: str) -> dict[str, Any]:
        senses = [dictionary.described(sense) for sense in dictionary.senses(key)]
        return next((sense for sense in senses if sense["lemma"] == lemma), senses[0])

    survey, tagged = Survey(), []
    for part in body.documents:
        survey.add(document := part.document(body.source))
        tagged.append((document, _sentences(part, describe)))
    write, media_type, encoding = _FORMATS[body.format]
    file = _Limited(newline="")
    write(tagged, Output(file, Columns(survey.place_columns, list(survey.fields))))
    return Response(file.getvalue().encode(encoding, "replace"), media_type=media_type)


def _sentences(part: FoundPart, describe: _Describe) -> Iterator[TaggedSentence]:
    for sentence in part.by_sentence():
        whole = Token("", sentence.start, sentence.end, "", "", "", "", 0, "")
        yield TaggedSentence([whole], [_word(word, part.text, describe) for word in sentence.words])


def _word(found: FoundWord, text: str, describe: _Describe) -> Word:
    sense, start, end = describe(found.key, found.lemma), found.start, found.end
    given = found.model_dump(exclude={"key", "lemma"})
    return Word(**sense, **given, text=text[start:end], others=())
