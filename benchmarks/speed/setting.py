"""What the parts of the benchmark share."""

import gc
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from itertools import groupby, islice
from operator import attrgetter
from pathlib import Path
from time import perf_counter
from typing import NamedTuple, TypeVar

from lmms_pl.corpora.semcor import SemCor
from lmms_pl.corpora.sentence import Sentence
from lmms_pl.encoding.model import Model

Rows = Iterator[tuple[str, str]]  # what was measured, and its figures
_Value = TypeVar("_Value")


class Setting(NamedTuple):
    model: Model
    documents: int
    folder: Path  # empty, and removed afterwards


@dataclass
class FirstOfSemCor(SemCor):
    """Its first documents, read anew for each copy."""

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
    if collect:  # so that no work pays for what was allocated before it
        gc.collect()
    start = perf_counter()
    return work(*arguments), perf_counter() - start
