"""What the parts of the benchmark share."""

import gc
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from itertools import groupby, islice
from operator import attrgetter
from pathlib import Path
from time import perf_counter
from typing import NamedTuple, TypeVar

import torch

from lmms_pl.corpora.all_words import SemCor
from lmms_pl.encoders.pretrained import Model
from lmms_pl.text.sentences import Sentence

Rows = Iterator[tuple[str, str]]  # what was measured, and its figures
_Value = TypeVar("_Value")


class Setting(NamedTuple):
    model: Model
    device: torch.device
    documents: int
    folder: Path  # empty, and removed afterwards


@dataclass
class FirstOfSemCor(SemCor):
    """The first documents of SemCor, repeated `copies` times under different names."""

    documents: int
    copies: int = 1

    def read(self) -> Iterator[Sentence]:
        for copy in range(self.copies):
            documents = groupby(super().read(), key=attrgetter("document"))
            for name, sentences in islice(documents, self.documents):
                yield from (replace(s, document=f"{name}-{copy}") for s in sentences)


def timed(
    work: Callable[..., _Value], *arguments: object, collect: bool = True
) -> tuple[_Value, float]:
    """Return what `work` returns, and the seconds that it took."""
    if collect:  # so that no work pays for what was allocated before it
        gc.collect()
    start = perf_counter()
    return work(*arguments), perf_counter() - start
