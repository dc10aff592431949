"""The application: its routes, its page, and the guard that checks each request."""

from importlib.metadata import version
from pathlib import Path
from typing import Any

from fastapi import Depends, FastAPI, HTTPException, Response
from fastapi.security import HTTPBearer

from lmms_pl.apps.server import files, replies, routes, schemas
from lmms_pl.apps.server.guard import RequestGuard
from lmms_pl.apps.server.service import Service

_PAGE = Path(__file__).with_name("page")
# Not from the system's own table, which on Windows may call a script plain text.
_MEDIA_TYPES = {
    ".html": "text/html",
    ".css": "text/css",
    ".js": "text/javascript",
    ".svg": "image/svg+xml",
}
_FAILURES: dict[int | str, dict[str, Any]] = {
    status: {"model": schemas.Problem, "description": description}
    for status, description in {
        401: "The token is missing or wrong.",
        403: "It came from another web page, or under another host's name.",
        404: "There is no such thing.",
        413: "It is too large.",
        422: "It is malformed, or names what the inventory lacks.",
        503: "Too many requests are waiting. Try again soon.",
    }.items()
}


def make_app(service: Service, token: str | None, max_requests: int) -> FastAPI:
    """Make the application. It has its own `/docs`: FastAPI's loads scripts from other hosts."""
    app = FastAPI(
        title="lmms_pl",
        summary="Word senses from a frozen Transformer.",
        version=version("lmms-pl"),
        docs_url=None,
        redoc_url=None,
        responses=_FAILURES,
    )
    app.add_middleware(RequestGuard, token=token, max_requests=max_requests)
    replies.explain_failures(app)
    # This only puts the scheme in OpenAPI. The guard checks the token, before it reads a body.
    bearer = HTTPBearer(description="Needed if the server has `LMMS_TOKEN`.", auto_error=False)
    for router in (
        routes.tagging_routes(service),
        routes.dictionary_routes(service),
        routes.teaching_routes(service),
        files.upload_routes(),
        files.download_routes(service),
    ):
        app.include_router(router, dependencies=[Depends(bearer)])
    page_files = {file.name: file for file in _PAGE.iterdir() if file.suffix in _MEDIA_TYPES}

    @app.get("/health", response_model=schemas.Health, tags=["The server"])
    async def health() -> replies.Reply:
        """It answers at once, however many requests are waiting, and needs no token."""
        inventory = service.tagger.model.inventory
        about = {"language": inventory.language, "credits": service.tagger.credits}
        return replies.Reply({"status": "ok", "max_characters": service.max_characters} | about)

    @app.get("/page/{name}", include_in_schema=False)
    async def page_file(name: str) -> Response:
        if name not in page_files:
            raise HTTPException(404, "The page has no such file.")
        return Response(
            page_files[name].read_bytes(), media_type=_MEDIA_TYPES[page_files[name].suffix]
        )

    @app.get("/", include_in_schema=False)
    async def page() -> Response:
        return await page_file("index.html")

    @app.get("/docs", include_in_schema=False)
    async def docs() -> Response:
        return await page_file("docs.html")

    return app
