"""The routes that tag text, look up senses, and change terms and corrections."""

import asyncio
from dataclasses import asdict
from typing import Annotated

import numpy as np
from fastapi import APIRouter, Query

from lmms_pl.apps.server import replies, schemas
from lmms_pl.apps.server.layout import on_a_plane
from lmms_pl.apps.server.replies import Reply
from lmms_pl.apps.server.service import Service
from lmms_pl.apps.tagger import SenseTagger
from lmms_pl.text.corrected_spans import Correction
from lmms_pl.text.spans import offsets

_Word = Annotated[str, Query(max_length=300, description="In any inflection.", examples=["bank"])]
_Sense = Annotated[
    str, Query(max_length=300, description="A key, a synset or a term.", examples=["bank.n.01"])
]
_QUICKLY_WRITTEN = 2000  # characters. The answer for more is serialised in another thread


def tagging_routes(service: Service) -> APIRouter:
    router = APIRouter(tags=["Tagging"])

    @router.post("/tag", response_model=schemas.Documents)
    async def tag(body: schemas.Texts) -> Reply:
        """Every word of each text that has a sense, as `task=tag` gives them."""
        tagger = service.tagger
        pairs = zip(body.texts, await service.tag(tagger, body.texts), strict=True)

        def reply() -> Reply:
            if body.details:
                found = [replies.detailed_document(*pair, tagger.finder) for pair in pairs]
            else:
                found = [replies.plain_document(*pair) for pair in pairs]
            return Reply({"documents": found})

        if body.details:  # they read the corrections, which change on the model's thread
            return await service.call(reply)
        is_short = sum(map(len, body.texts)) < _QUICKLY_WRITTEN
        return reply() if is_short else await asyncio.to_thread(reply)

    @router.post("/disambiguate", response_model=schemas.OneWord)
    async def disambiguate(body: schemas.ToDisambiguate) -> Reply:
        """The sense of one span, with its other senses. It is null if the word is unknown."""
        word = await service.ask(lambda tagger: tagger.disambiguate(**dict(body)))
        return Reply({"word": word and replies.detailed_word(word)})

    @router.post("/match", response_model=schemas.Neighbours)
    async def match(body: schemas.ToMatch) -> Reply:
        """The senses nearest to a span in the whole inventory, whatever its words are."""
        found = await service.ask(lambda tagger: tagger.match(**dict(body)))
        return Reply({"senses": list(map(asdict, found))})

    return router


def dictionary_routes(service: Service) -> APIRouter:
    router = APIRouter(tags=["Looking up"])

    @router.get("/senses", response_model=schemas.Senses)
    async def senses(word: _Word, pos: schemas.Pos | None = None) -> Reply:
        """A word's senses, in the inventory's order."""
        found = await service.ask(lambda tagger: tagger.senses(word, pos))
        return Reply({"senses": list(map(asdict, found))})

    @router.post("/describe", response_model=schemas.Senses)
    async def describe(body: schemas.Names) -> Reply:
        """Senses by their keys. A synset's name, offset or ILI gives one of its senses."""
        dictionary = service.tagger.model.dictionary
        found = await service.call(lambda: [dictionary.first_sense(name) for name in body.senses])
        return Reply({"senses": list(map(dictionary.described, found))})

    @router.get("/neighbours", response_model=schemas.Neighbours)
    async def neighbours(sense: _Sense, k: Annotated[int, Query(ge=1, le=100)] = 10) -> Reply:
        """The other senses nearest to a sense."""
        found = await service.ask(lambda tagger: tagger.neighbours(sense, k))
        return Reply({"senses": list(map(asdict, found))})

    @router.get("/map", response_model=schemas.Points)
    async def map_of_senses(word: _Word) -> Reply:
        """A word's senses as points in the unit disc. Those that are alike lie near each other."""
        return Reply({"senses": await service.ask(lambda tagger: _points(tagger, word))})

    return router


def _points(tagger: SenseTagger, word: str) -> list[replies.Json]:
    senses = list({sense.key: sense for sense in tagger.senses(word)}.values())
    vectors = np.array([tagger.vector(sense.key) for sense in senses])
    pairs = zip(senses, on_a_plane(vectors).tolist(), strict=True)
    return [asdict(sense) | {"x": x, "y": y} for sense, (x, y) in pairs]


def teaching_routes(service: Service) -> APIRouter:
    router, editor = APIRouter(tags=["Teaching"]), service.editor

    @router.get("/corrections", response_model=schemas.Corrections)
    async def corrections() -> Reply:
        """Those that were made here, oldest first."""
        return Reply({"corrections": list(map(_with_id, editor.corrections.values()))})

    @router.post("/corrections", response_model=schemas.Correction)
    async def correct(body: schemas.ToCorrect) -> Reply:
        """Give a word its right sense. It is on disk before the answer, and similar uses follow."""
        span = offsets(body.text, body.span)
        made = await service.call(lambda: editor.correct(body.text, *span, body.sense))
        return Reply(_with_id(made))

    @router.delete("/corrections/{id}", response_model=schemas.Correction)
    async def undo(id: str) -> Reply:
        """Undo a correction. Any that it replaced stands again."""
        return Reply(_with_id(await service.call(lambda: editor.undo(id))))

    @router.get("/terms", response_model=schemas.Terms)
    async def terms() -> Reply:
        """Those that were added here, oldest first."""
        return Reply({"terms": [term.fields() for term in editor.terms]})

    @router.post("/terms", response_model=schemas.Term)
    async def add_term(body: schemas.NewTerm) -> Reply:
        """Add a sense of your own, which competes with its word's other senses."""
        return Reply((await service.call(lambda: editor.add_term(dict(body)))).fields())

    @router.delete("/terms", response_model=schemas.Term)
    async def remove_term(sense: Annotated[str, Query(examples=["pod"])]) -> Reply:
        """Remove a term by its name, and the corrections to it."""
        return Reply((await service.call(lambda: editor.remove_term(sense))).fields())

    return router


def _with_id(correction: Correction) -> dict[str, object]:
    return {"id": correction.id, **correction._asdict()}
