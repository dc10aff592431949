"""The route that turns a file into texts, as `task=tag` reads it."""

import asyncio
import json
from contextlib import suppress
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Annotated, Literal, Self

from fastapi import APIRouter, HTTPException, Query, Request
from pydantic import BaseModel, Field, field_validator, model_validator

from lmms_pl.documents import formats
from lmms_pl.documents.document import PLACES, Document, Reading
from lmms_pl.errors import DataError, LmmsError
from lmms_pl.serving.replies import Reply
from lmms_pl.serving.schemas import Body, Offset
from lmms_pl.storage.text import Encoding

LONGEST_FILE = 1_000_000  # characters of text
_MOST_DOCUMENTS = 50_000
_GROUP = "<query>"  # messages name options as GROUP.OPTION

_SUFFIXES = [suffix for _, suffixes in formats.FORMATS.values() for suffix in suffixes]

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
        own = {name: getattr(self, name) for name in Part.model_fields}
        return Document(source=source, **own | {"fields": json.loads(self.fields)})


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
            other = formats.SAVE_AS.get(suffix)
            advice = f"Save it as {other}." if other else f"These are: {', '.join(_SUFFIXES)}."
            raise DataError(f"Files that end in {suffix} are not read. {advice}")
        return await asyncio.to_thread(_read, await request.body(), suffix, column, encoding)

    return router


def _read(content: bytes, suffix: str, column: str | None, encoding: str) -> Reply:
    with TemporaryDirectory() as folder:
        (path := Path(folder, f"upload{suffix}")).write_bytes(content)

        def plain(message: object) -> str:
            return str(message).replace(str(path), "The file").replace(f"{_GROUP}.", "")

        kind = str(formats.format_of(path))
        if column and kind not in formats.BINARY_FORMATS:
            kind = "rows"
        named = Encoding(encoding, f"{_GROUP}.encoding")
        reading = Reading(path, named, (column or "text").strip().lower(), "auto", _GROUP, [])
        try:
            documents = _within_limits(reading, kind)
        except LmmsError as error:
            raise DataError(plain(error)) from None
    parts = [
        {name: getattr(own, name) for name in Part.model_fields}
        | {"fields": json.dumps(own.fields)}
        for own in documents
    ]
    return Reply({"documents": parts, "notes": list(map(plain, reading.notes))})


def _within_limits(reading: Reading, kind: str) -> list[Document]:
    documents, characters = list[Document](), 0
    for document in formats.read(reading, kind):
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
