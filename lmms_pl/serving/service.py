"""What the routes share."""

import asyncio
from collections.abc import Callable, Sequence
from typing import TypeVar

from fastapi import HTTPException

from lmms_pl.inventory.language_codes import ENGLISH
from lmms_pl.serving.notebook import Notebook
from lmms_pl.serving.turns import Turns
from lmms_pl.tagging.annotator import Annotator
from lmms_pl.tagging.answering import Answerer
from lmms_pl.tagging.words import TaggedSentence
from lmms_pl.threads import one_at_a_time

_Value = TypeVar("_Value")

# Enough to keep the device busy, and under a second's work for a base model.
_TOKENS_IN_A_TURN = {"cpu": 256, "gpu": 8192}
_MOST_TEXTS = 10_000


class Service:
    """A tagger that many requests use at once. Its model is loaded and tried as it is made."""

    def __init__(self, notebook: Notebook, max_characters: int) -> None:
        self.notebook, self.max_characters = notebook, max_characters
        with one_at_a_time():  # whole, or a request for neighbours would build the rest
            self.annotator.scorer.tables()
        device = getattr(self.annotator.source.encoder, "device", None)
        self._turns = Turns(_TOKENS_IN_A_TURN["gpu" if device and device.type != "cpu" else "cpu"])
        word = self.annotator.inventory.lemmas[-1].replace("_", " ")
        is_english = self.annotator.inventory.language == ENGLISH
        trial = f"They spoke of the {word}." if is_english else word
        self._turns.tag(self.annotator, [trial]).result()

    @property
    def annotator(self) -> Annotator:
        """The latest. A new term brings another."""
        return self.notebook.teacher.annotator

    async def tag(self, annotator: Annotator, texts: Sequence[str]) -> list[list[TaggedSentence]]:
        if len(texts) > _MOST_TEXTS or sum(map(len, texts)) > self.max_characters:
            raise HTTPException(
                413,
                f"A request may have {self.max_characters:,} characters and {_MOST_TEXTS:,} texts "
                "at most. Send them in parts.",
            )
        return await asyncio.wrap_future(self._turns.tag(annotator, texts))

    async def call(self, work: Callable[[], _Value]) -> _Value:
        """Do some work on the model's thread."""
        return await asyncio.wrap_future(self._turns.call(work))

    async def ask(self, question: Callable[[Answerer], _Value]) -> _Value:
        return await self.call(lambda: question(Answerer(self.annotator)))

    def close(self) -> None:
        self._turns.close()
