"""Several models as one encoder, for tables that score together."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

import torch
from torch import Tensor

from lmms_pl.corpora.sentence import Sentence
from lmms_pl.encoding.encoder import TransformerEncoder
from lmms_pl.encoding.vectors import TargetVectors
from lmms_pl.storage.cache import digest


@dataclass(frozen=True)
class JoinedEncoder:
    """It gives one layer, which has the members' pooled vectors side by side.

    Args:
        weights: gives each member's layer weights, which it may first have to probe for.
    """

    members: Sequence[TransformerEncoder]
    weights: Callable[[], Sequence[Tensor]]

    @property
    def fingerprint(self) -> str:
        weights = [own.tolist() for own in self.weights()]
        return digest([[member.fingerprint for member in self.members], weights])

    @property
    def device(self) -> torch.device:
        return self.members[0].device

    @property
    def dimensions(self) -> list[int]:
        return [member.model.dimension for member in self.members]

    @property
    def subwords(self) -> int:
        return sum(member.subwords for member in self._distinct)

    @property
    def seconds(self) -> float:
        return sum(member.seconds for member in self._distinct)

    def load(self) -> None:
        for member in self.members:
            member.load()

    def encode(self, sentences: Sequence[Sentence]) -> Tensor:
        return _joined([member.encode(sentences) for member in self.members], self.weights())

    @property
    def _distinct(self) -> list[TransformerEncoder]:
        """Two tables of one model may share an encoder, whose work must count once."""
        return list({id(member): member for member in self.members}.values())


@dataclass(frozen=True)
class JoinedTargetVectors(TargetVectors):
    """One text's stored vectors under several models, as a `JoinedEncoder` would give them."""

    members: Sequence[TargetVectors]
    weights: Sequence[Tensor]

    def read(self, chunk: int) -> Tensor:
        return _joined([member.read(chunk) for member in self.members], self.weights)


def _joined(states: Sequence[Tensor], weights: Sequence[Tensor]) -> Tensor:
    """From each member's `[layers, targets, dimension]` to `[1, targets, all dimensions]`."""
    pooled = (torch.tensordot(w, own, dims=1) for w, own in zip(weights, states, strict=True))
    return torch.cat(list(pooled), dim=1)[None]
