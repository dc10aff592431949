"""What every request passes first: who may ask, how many may wait, and how much they may send."""

import asyncio
import hmac
import ipaddress
import logging
import re
import traceback

from starlette.datastructures import Headers, MutableHeaders
from starlette.exceptions import HTTPException
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from lmms_pl.apps.server.replies import problem

log = logging.getLogger(__name__)

LARGEST_BODY = 25_000_000  # bytes
_SECONDS_FOR_A_BODY = 60

# These paths are cheap and hold no user data, so they need no token and never wait.
_OPEN = re.compile(r"/(health|docs|openapi\.json|page/[\w.-]+)?")
_HOST = re.compile(r"(?:\[([^\]]+)\]|([^:]+))(?::\d+)?")
_HEADERS = {
    "Content-Security-Policy": "default-src 'self'; base-uri 'none'; frame-ancestors 'none'",
    "X-Content-Type-Options": "nosniff",
    "Referrer-Policy": "same-origin",
    "Cache-Control": "no-store",
}


class RequestGuard:
    """Middleware. With no token, it answers only to the names of the loopback address."""

    def __init__(self, app: ASGIApp, token: str | None, max_requests: int) -> None:
        self._app, self._token, self._room = app, token, max_requests

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        async def send_with_headers(message: Message) -> None:
            if message["type"] == "http.response.start":
                MutableHeaders(scope=message).update(_HEADERS)
            await send(message)

        try:
            await self._admit(scope, receive, send_with_headers)
            return
        except HTTPException as refusal:
            reply = problem(refusal.status_code, refusal.detail, refusal.headers)
        except Exception as error:  # its message may quote a user's text, so that is not logged
            frames = "".join(traceback.format_tb(error.__traceback__))
            log.error("A request failed with %s:\n%s", type(error).__name__, frames)
            reply = problem(500, f"The server failed ({type(error).__name__}). Its log says where.")
        await reply(scope, receive, send_with_headers)

    async def _admit(self, scope: Scope, receive: Receive, send: Send) -> None:
        headers, is_open = Headers(scope=scope), bool(_OPEN.fullmatch(scope["path"]))
        self._check_sender(headers, is_open)
        if is_open:
            await self._app(scope, receive, send)
            return
        if not self._room:
            raise HTTPException(503, "Too many requests are waiting.", {"Retry-After": "1"})
        self._room -= 1
        try:
            if (body := await _body(headers, receive)) is not None:
                await self._answer(scope, body, receive, send)
        finally:
            self._room += 1

    def _check_sender(self, headers: Headers, is_open: bool) -> None:
        host, origin = headers.get("host", "").lower(), headers.get("origin")
        if not (self._token or _is_loopback(host)):
            raise HTTPException(
                403, "This server answers only as localhost. For other names, give it a token."
            )
        from_elsewhere = headers.get("sec-fetch-site") in ("cross-site", "same-site")
        other_origin = origin is not None and origin.lower().partition("://")[2] != host
        if other_origin or (from_elsewhere and not is_open):
            raise HTTPException(403, "Other web pages may not use this server.")
        if self._token and not is_open:
            scheme, _, given = headers.get("authorization", "").partition(" ")
            right = hmac.compare_digest(given.strip().encode(), self._token.encode())
            if not (right and scheme.lower() == "bearer"):
                advice = "This server needs its token, in the header Authorization: Bearer TOKEN."
                raise HTTPException(401, advice, {"WWW-Authenticate": "Bearer"})

    async def _answer(self, scope: Scope, body: bytes, receive: Receive, send: Send) -> None:
        """Pass the request to the application, and cancel it if the client disconnects."""

        async def whole_body() -> Message:
            return {"type": "http.request", "body": body}

        answering = asyncio.ensure_future(self._app(scope, whole_body, send))
        leaving = asyncio.ensure_future(receive())
        tasks = {answering, leaving}
        done, pending = await asyncio.wait(tasks, return_when=asyncio.FIRST_COMPLETED)
        for task in pending:
            task.cancel()
        if answering in done:
            answering.result()


def _is_loopback(host: str) -> bool:
    found = _HOST.fullmatch(host)
    name = (found[1] or found[2]) if found else ""
    try:
        return name == "localhost" or ipaddress.ip_address(name).is_loopback
    except ValueError:
        return False


async def _body(headers: Headers, receive: Receive) -> bytes | None:
    """Read a request's whole body. Return None if the client has disconnected."""
    too_large = HTTPException(413, f"A request may have {LARGEST_BODY:,} bytes at most.")
    if int(headers.get("content-length", 0)) > LARGEST_BODY:
        raise too_large
    body = bytearray()
    try:
        async with asyncio.timeout(_SECONDS_FOR_A_BODY):
            while (message := await receive())["type"] == "http.request":
                body += message.get("body", b"")
                if len(body) > LARGEST_BODY:
                    raise too_large
                if not message.get("more_body"):
                    return bytes(body)
    except TimeoutError:
        raise HTTPException(
            408, f"The request took over {_SECONDS_FOR_A_BODY} s to send."
        ) from None
    return None
