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
    confidences: list[float]  # each answer's probability; empty if the table is not calibrated


def disambiguate(
    builder: Builder, chunks: Chunks, *, for_validation: bool = False, calibrated: bool = False
) -> Disambiguated:
    """Builds vectors for the candidates alone, which spares most of the glosses."""
    words = [(target.lemma, target.pos) for target in chunks.all_targets()]
    senses_of = {word: builder.inventory.candidates(*word) for word in set(words)}
    if not any(senses_of.values()):
        raise DataError(f"{builder.inventory.name} has none of the lemmas in {chunks.name}.")
    wanted = (sense for senses in senses_of.values() for sense in senses)
    table = builder.table("wsd", wanted, for_validation=for_validation, calibrated=calibrated)
    chosen, confidences = [], []
    for targets, states, _ in builder.passes.vectors(chunks):
        candidates = [senses_of[target.lemma, target.pos] for target in targets]
        chosen += table.disambiguate(states, candidates)
        if (probabilities := table.probabilities(states, candidates)) is not None:
            confidences += probabilities.amax(dim=1).tolist()
    return Disambiguated(table, [senses_of[word] for word in words], chosen, confidences)
