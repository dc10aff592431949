"""What a method gives, and all that disambiguation needs of it."""

from collections.abc import Iterable, Sequence
from typing import Protocol

import torch
from torch import Tensor

from lmms_pl.senses.neighbours import first_best

Candidates = Sequence[Sequence[int]]  # for each word, the inventory ids of its senses

# For a table that was not calibrated. It weighs spaCy's tags against cosines, too. With BERT-base,
# held-out SemCor fits 0.033 for `lmms-sp` and 0.038 for `smoothed`.
USUAL_TEMPERATURE = 0.035


class Scorer(Protocol):
    """Scores the candidate senses of words in sentences. A subclass need only write `scores`.

    `states` are the words' vectors, `[layers, words, dimension]`.
    """

    temperature: float | None = None  # dividing scores by it gives logits; None if it is unknown

    def scores(self, states: Tensor, candidates: Candidates) -> Tensor:
        """`[words, candidates]`, where higher is better, padded with minus infinity."""

    def covering(self, senses: Iterable[int] | None = None) -> "Scorer":
        """A scorer that has these senses, or all, ready. It is this one, unless it fits lazily."""
        return self

    def disambiguate(self, states: Tensor, candidates: Candidates) -> list[int | None]:
        """Each word's best candidate, or None if it has none. A tie goes to the earlier."""
        best = first_best(self.scores(states, candidates).numpy()).tolist()
        return [own[i] if own else None for own, i in zip(candidates, best, strict=True)]

    def evidence_of_fit(self, senses: Sequence[int], scores: Tensor) -> Tensor:
        """Given each word's best sense and its score, how much likelier that is if one of the
        word's senses is right than if none is: `[words]`, as logarithms. By default it is certain.
        """
        return torch.full_like(scores, torch.inf)

    def probabilities(self, states: Tensor, candidates: Candidates) -> Tensor | None:
        """`[words, candidates]`, padded with zeros; or None if there is no temperature."""
        if self.temperature is None:
            return None
        return (self.scores(states, candidates) / self.temperature).softmax(dim=1).nan_to_num()
