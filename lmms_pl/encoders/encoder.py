"""What ranking needs of a model: words in their sentences in, vectors out."""

from collections.abc import Sequence
from typing import Protocol

import numpy as np
from numpy.typing import NDArray

from lmms_pl.encoders.names import HUB_IDS
from lmms_pl.storage.cache import digest
from lmms_pl.storage.source_code import code_digest
from lmms_pl.text.sentences import Sentence

Vectors = NDArray[np.float32]


class Encoder(Protocol):
    """Turns words into vectors. A subclass need only set `space` and write `encode`."""

    @property
    def space(self) -> str:
        """The name of the model that gives the vectors. It must be the sense table's model."""

    def encode(self, sentences: Sequence[Sentence]) -> Vectors:
        """Return each target's vector at each layer: `[layers, targets, dimension]`.

        It may give a single layer, if it pools them itself under the table's layer weights.
        """

    @property
    def fingerprint(self) -> str:
        """A digest of all that determines the encoder's vectors, under which they are cached."""
        return digest([self.space, type(self).__qualname__, code_digest(type(self)), repr(self)])

    @property
    def on_gpu(self) -> bool:
        return False

    def gives_vectors_of(self, name: str, version: str, signature: str, dimension: int) -> bool:
        """Whether this encoder's vectors are those of the model that a sense table records."""
        return HUB_IDS.get(self.space, self.space) == name

    def load(self) -> None:
        """Load any weights now, rather than at the first sentence."""
        return
