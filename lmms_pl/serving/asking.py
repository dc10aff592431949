"""The routes that tag text and look up senses."""

import asyncio
from dataclasses import asdict
from typing import Annotated

import numpy as np
import torch
from fastapi import APIRouter, Query

from lmms_pl.senses.layout import on_a_plane
from lmms_pl.serving import schemas, tagged
from lmms_pl.serving.replies import Reply
from lmms_pl.serving.service import Service
from lmms_pl.tagging.answering import Answerer

_Word = Annotated[str, Query(max_length=300, description="In any inflection.", examples=["bank"])]
_Sense = Annotated[
    str, Query(max_length=300, description="A key, a synset or a term.", examples=["bank.n.01"])
]
_QUICKLY_WRITTEN = 2000  # characters. A longer answer is written where it holds up no other


def tagging_routes(service: Service) -> APIRouter:
    router = APIRouter(tags=["Tagging"])

    @router.post("/tag", response_model=schemas.Documents)
    async def tag(body: schemas.Texts) -> Reply:
        """Every word of each text that has a sense, as `task=tag` gives them."""
        annotator = service.annotator
        pairs = zip(body.texts, await service.tag(annotator, body.texts), strict=True)

        def reply() -> Reply:
            if body.details:
                found = [tagged.detailed_document(*pair, annotator.finder) for pair in pairs]
            else:
                found = [tagged.plain_document(*pair) for pair in pairs]
            return Reply({"documents": found})

        if body.details:  # they read the corrections, which change on the model's thread
            return await service.call(reply)
        is_short = sum(map(len, body.texts)) < _QUICKLY_WRITTEN
        return reply() if is_short else await asyncio.to_thread(reply)

    @router.post("/disambiguate", response_model=schemas.OneWord)
    async def disambiguate(body: schemas.ToDisambiguate) -> Reply:
        """The sense of one span, with its other senses. It is null if the word is unknown."""
        word = await service.ask(lambda tagger: tagger.disambiguate(**dict(body)))
        return Reply({"word": word and tagged.detailed_word(word)})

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
        dictionary = service.annotator.dictionary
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


def _points(tagger: Answerer, word: str) -> list[tagged.Json]:
    senses = list({sense.key: sense for sense in tagger.senses(word)}.values())
    vectors = torch.from_numpy(np.array([tagger.vector(sense.key) for sense in senses]))
    pairs = zip(senses, on_a_plane(vectors).tolist(), strict=True)
    return [asdict(sense) | {"x": x, "y": y} for sense, (x, y) in pairs]
