"""Answers as JSON, and failures in plain words."""

import json
from collections.abc import Mapping
from typing import Any

from fastapi import FastAPI, Request
from fastapi.exceptions import RequestValidationError
from fastapi.responses import JSONResponse
from starlette.exceptions import HTTPException

from lmms_pl.errors import LmmsError
from lmms_pl.serving.notebook import NotKeptError

_NOT_JSON = "The body must be a JSON object in UTF-8, with Content-Type: application/json."


class Reply(JSONResponse):
    """In ASCII, which can also hold half an emoji that a client has sent."""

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
