"""What the routes share."""

import asyncio
from collections.abc import Callable, Sequence
from typing import TypeVar

from fastapi import HTTPException

from lmms_pl.apps.server.batch_queue import BatchQueue
from lmms_pl.apps.server.editor import Editor
from lmms_pl.apps.tagger import SenseTagger
from lmms_pl.lexicon.language_codes import ENGLISH
from lmms_pl.text.mentions import TaggedSentence

_Value = TypeVar("_Value")

# Enough to keep the device busy, and under a second's work for a base model.
_TOKENS_IN_A_TURN = {"cpu": 256, "gpu": 8192}
_MOST_TEXTS = 10_000


class Service:
    """A tagger that many requests use at once. Its model is loaded and tried as it is made."""

    def __init__(self, editor: Editor, max_characters: int) -> None:
        self.editor, self.max_characters = editor, max_characters
        model = self.tagger.model
        model.prepare()  # whole, or a request for neighbours would build the rest
        self._queue = BatchQueue(_TOKENS_IN_A_TURN["gpu" if model.encoder.on_gpu else "cpu"])
        word = model.inventory.lemmas[-1].replace("_", " ")
        trial = f"They spoke of the {word}." if model.inventory.language == ENGLISH else word
        self._queue.tag(self.tagger.text_tagger, [trial]).result()

    @property
    def tagger(self) -> SenseTagger:
        """The current tagger. It is replaced whenever the terms change."""
        return self.editor.tagger

    async def tag(self, tagger: SenseTagger, texts: Sequence[str]) -> list[list[TaggedSentence]]:
        if len(texts) > _MOST_TEXTS or sum(map(len, texts)) > self.max_characters:
            raise HTTPException(
                413,
                f"A request may have {self.max_characters:,} characters and {_MOST_TEXTS:,} texts "
                "at most. Send them in parts.",
            )
        return await asyncio.wrap_future(self._queue.tag(tagger.text_tagger, texts))

    async def call(self, work: Callable[[], _Value]) -> _Value:
        """Do some work on the model's thread."""
        return await asyncio.wrap_future(self._queue.call(work))

    async def ask(self, question: Callable[[SenseTagger], _Value]) -> _Value:
        return await self.call(lambda: question(self.tagger))

    def close(self) -> None:
        self._queue.close()
