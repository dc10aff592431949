"""The routes that add and remove terms and corrections."""

from typing import Annotated

from fastapi import APIRouter, Query

from lmms_pl.serving import schemas
from lmms_pl.serving.notebook import id_of
from lmms_pl.serving.replies import Reply
from lmms_pl.serving.service import Service
from lmms_pl.tagging.pins import Correction
from lmms_pl.tagging.spans import offsets


def teaching_routes(service: Service) -> APIRouter:
    router, notebook = APIRouter(tags=["Teaching"]), service.notebook

    @router.get("/corrections", response_model=schemas.Corrections)
    async def corrections() -> Reply:
        """Those that were made here, oldest first."""
        return Reply({"corrections": list(map(_with_id, notebook.corrections.values()))})

    @router.post("/corrections", response_model=schemas.Correction)
    async def correct(body: schemas.ToCorrect) -> Reply:
        """Give a word its right sense. It is on disk before the answer, and similar uses follow."""
        span = offsets(body.text, body.span)
        made = await service.call(lambda: notebook.correct(body.text, *span, body.sense))
        return Reply(_with_id(made))

    @router.delete("/corrections/{id}", response_model=schemas.Correction)
    async def undo(id: str) -> Reply:
        """Undo a correction. Any that it replaced stands again."""
        return Reply(_with_id(await service.call(lambda: notebook.undo(id))))

    @router.get("/terms", response_model=schemas.Terms)
    async def terms() -> Reply:
        """Those that were added here, oldest first."""
        return Reply({"terms": [term.fields() for term in notebook.terms]})

    @router.post("/terms", response_model=schemas.Term)
    async def add_term(body: schemas.NewTerm) -> Reply:
        """Add a sense of your own, which competes with its word's other senses."""
        return Reply((await service.call(lambda: notebook.add_term(dict(body)))).fields())

    @router.delete("/terms", response_model=schemas.Term)
    async def remove_term(sense: Annotated[str, Query(examples=["pod"])]) -> Reply:
        """Remove a term by its name, and the corrections to it."""
        return Reply((await service.call(lambda: notebook.remove_term(sense))).fields())

    return router


def _with_id(correction: Correction) -> dict[str, object]:
    return {"id": id_of(correction), **correction._asdict()}
