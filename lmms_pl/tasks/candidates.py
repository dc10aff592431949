"""Choosing each target's sense from those of its word."""

from typing import NamedTuple

from lmms_pl.building.builder import Builder
from lmms_pl.corpora.chunks import Chunks
from lmms_pl.errors import DataError
from lmms_pl.senses.table import SenseTable


class Disambiguated(NamedTuple):
    table: SenseTable
    candidates: list[list[int]]  # for each target
    senses: list[int | None]  # None where the inventory lacks the word


def disambiguate(builder: Builder, chunks: Chunks, for_validation: bool = False) -> Disambiguated:
    """Builds vectors for the candidates alone, which spares most of the glosses."""
    words = [(target.lemma, target.pos) for target in chunks.all_targets()]
    senses_of = {word: builder.inventory.candidates(*word) for word in set(words)}
    if not any(senses_of.values()):
        raise DataError(f"{builder.inventory.name} has none of the lemmas in {chunks.name}.")
    wanted = (sense for senses in senses_of.values() for sense in senses)
    table = builder.table("wsd", wanted, for_validation=for_validation)
    chosen = []
    for targets, states, _ in builder.passes.vectors(chunks):
        chosen += table.disambiguate(states, [senses_of[t.lemma, t.pos] for t in targets])
    return Disambiguated(table, [senses_of[word] for word in words], chosen)
