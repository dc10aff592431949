"""The route that writes tagged text as a file, with the writers of the command line."""

import asyncio
from bisect import bisect_left
from collections.abc import Callable, Iterator
from functools import cache
from io import StringIO
from itertools import pairwise
from typing import Annotated, Any, Literal, Self

from fastapi import APIRouter, HTTPException, Response
from pydantic import ConfigDict, Field, model_validator

from lmms_pl.documents.collection import Survey
from lmms_pl.languages.language import Token
from lmms_pl.serving.schemas import Body, Name, Offset
from lmms_pl.serving.service import Service
from lmms_pl.serving.uploads import Part
from lmms_pl.tagging.dictionary import Dictionary
from lmms_pl.tagging.words import TaggedSentence, Word
from lmms_pl.writing import vocabulary, words
from lmms_pl.writing.tagged import Columns, Output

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
        if nested := [own for own in self.sentences if isinstance(own, FoundSentence)]:
            return nested
        spans = [own for own in self.sentences if isinstance(own, tuple)] or [(0, len(self.text))]
        starts = [word.start for word in self.words]
        cuts = [0, *(bisect_left(starts, start) for start, _ in spans[1:]), len(starts)]
        return [
            FoundSentence(start=start, end=end, words=self.words[first:last])
            for (start, end), (first, last) in zip(spans, pairwise(cuts), strict=True)
        ]

    @model_validator(mode="after")
    def _check_order(self) -> Self:
        if self.words and any(isinstance(own, FoundSentence) for own in self.sentences):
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
    """A row's fields are repeated for each word, so a small request could ask for a vast file."""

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
        return await asyncio.to_thread(_written, body, service.annotator.dictionary)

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
        yield TaggedSentence([whole], [_word(own, part.text, describe) for own in sentence.words])


def _word(found: FoundWord, text: str, describe: _Describe) -> Word:
    sense, start, end = describe(found.key, found.lemma), found.start, found.end
    given = found.model_dump(exclude={"key", "lemma"})
    return Word(**sense, **given, text=text[start:end], others=())
