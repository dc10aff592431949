"""Answers as JSON: tagged text, and failures in plain words."""

import json
from collections.abc import Container, Iterator, Mapping, Sequence
from typing import Any

from fastapi import FastAPI, Request
from fastapi.exceptions import RequestValidationError
from fastapi.responses import JSONResponse
from starlette.exceptions import HTTPException

from lmms_pl.apps.server.editor import NotKeptError
from lmms_pl.lexicon.senses import Word
from lmms_pl.outputs.tagged import word_fields
from lmms_pl.storage.errors import LmmsError
from lmms_pl.text.languages.identification import advice
from lmms_pl.text.languages.language import Token
from lmms_pl.text.mentions import MentionFinder, TaggedSentence

_NOT_JSON = "The body must be a JSON object in UTF-8, with Content-Type: application/json."


class Reply(JSONResponse):
    """A JSON response in ASCII, which can escape a lone surrogate that a client has sent."""

    def render(self, content: Any) -> bytes:
        return json.dumps(content, separators=(",", ":")).encode()


def problem(status: int, detail: str, headers: Mapping[str, str] | None = None) -> Reply:
    return Reply({"detail": detail}, status, headers)


def explain_failures(app: FastAPI) -> None:
    @app.exception_handler(LmmsError)
    async def mistake(_: Request, error: LmmsError) -> Reply:
        return problem(404 if isinstance(error, NotKeptError) else 422, str(error))

    @app.exception_handler(OSError)
    async def unwritable(_: Request, error: OSError) -> Reply:
        return problem(507, f"The server could not write to its disk: {error.strerror}.")

    @app.exception_handler(HTTPException)
    async def refusal(_: Request, error: HTTPException) -> Reply:
        if error.status_code == 400:  # FastAPI's, for a body that it cannot decode
            return problem(422, _NOT_JSON)
        return problem(error.status_code, error.detail, error.headers)

    @app.exception_handler(RequestValidationError)
    async def malformed(_: Request, error: RequestValidationError) -> Reply:
        first = error.errors()[0]
        _, *path = first["loc"]
        if first["type"] == "json_invalid" or (not path and first["type"] != "value_error"):
            return problem(422, _NOT_JSON)
        # Where a field may be of several types, pydantic adds the name of one to its path.
        name = ".".join(str(part) for part in path if "[" not in str(part))[:200]
        status = 413 if first["type"] == "string_too_long" else 422
        return problem(status, f"{name or 'body'}: {first['msg'].removeprefix('Value error, ')}.")


Json = dict[str, object]


def plain_document(text: str, sentences: Sequence[TaggedSentence]) -> Json:
    words = [word_fields(word) for sentence in sentences for word in sentence.words]
    return {"text": text, "words": words, "sentences": _spans(sentences)}


def detailed_document(
    text: str, sentences: Sequence[TaggedSentence], finder: MentionFinder
) -> Json:
    words, unknown = [], list[tuple[int, int]]()
    inventory, others = finder.inventory, set[str]()
    for tokens, tagged_words in filter(lambda sentence: sentence.tokens, sentences):
        ids = {
            tokens[span.start].start: span.correction.id
            for span in finder.corrected_spans.of(tokens)
        }
        words += [
            detailed_word(word) | {"correction": ids.get(word.start)} for word in tagged_words
        ]
        foreign = finder.language.foreign(tokens, inventory)
        unknown += _unknown(tokens, tagged_words, finder, foreign)
        others.update(foreign.values())
    notes = [advice(other, inventory.language) for other in sorted(others)]
    spans = _spans(sentences)
    return {"text": text, "words": words, "sentences": spans, "unknown": unknown, "notes": notes}


def _spans(sentences: Sequence[TaggedSentence]) -> list[tuple[int, int]]:
    return [(tokens[0].start, tokens[-1].end) for tokens, _ in sentences if tokens]


def detailed_word(word: Word) -> Json:
    others = [word_fields(other, ("key", "confidence")) for other in word.others]
    return word_fields(word) | {"others": others}


def _unknown(
    tokens: Sequence[Token], words: Sequence[Word], finder: MentionFinder, foreign: Container[int]
) -> Iterator[tuple[int, int]]:
    """Yield the spans of untagged words that could become terms: names, but no function words."""
    language, inventory = finder.language, finder.inventory
    covered = {offset for word in words for offset in range(word.start, word.end)}
    for place, token in enumerate(tokens):
        is_word = len(token.text) > 1 and token.text[0].isalpha() and token.text.isalnum()
        if (
            is_word
            and covered.isdisjoint(span := range(token.start, token.end))
            and not (place in foreign or language.is_function_word(tokens, place))
            and (token.text.istitle() or not language.lemmas(token.text, inventory))
        ):
            covered.update(span)
            yield token.start, token.end
