"""A table with what a user has taught it: terms, and single uses of senses."""

import math
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field

import torch
from torch import Tensor
from torch.nn.functional import normalize

from lmms_pl.inventory.inventory import Inventory
from lmms_pl.senses.propagation import Origin
from lmms_pl.senses.scorer import USUAL_TEMPERATURE, Candidates, Scorer
from lmms_pl.senses.table import SenseTable, as_table


@dataclass(frozen=True)
class Teaching:
    """Only `term_prior` is tuned. `benchmarks.terms` and `benchmarks.corrections` score them."""

    term_prior: float = 2.1  # in logits
    parent_share: float = 0.2  # of a term's vector
    own_share: float = 0.5  # the most that a sense's uses have of its vector
    half_share: float = 2.0  # with so many uses, they have half of that
    count_prior: float = 0.3  # in logits, times the logarithm of one more than its uses


@dataclass(eq=False)
class Taught(Scorer):
    """Each use draws its sense's vector toward itself. The table below is never changed.

    Args:
        inventory: that of `base`, with any terms after its own senses.
        terms: a table of those terms.
    """

    base: Scorer
    inventory: Inventory
    terms: SenseTable | None = None
    teaching: Teaching = field(default_factory=Teaching)
    _uses: dict[str, tuple[Tensor, int]] = field(default_factory=dict)  # by label: sum, and count

    def __post_init__(self) -> None:
        self.temperature = self.base.temperature
        self._first_term = int(self.terms.ids[0]) if self.terms else len(self.inventory.keys)

    def queries(self, states: Tensor) -> Tensor:
        """Words' vectors `[layers, words, dimension]` in the table's space, of unit length."""
        return normalize(self.table_of([]).queries(states))

    def add_use(self, sense: int, query: Tensor) -> None:
        total, count = self._uses.get(label := self.inventory.label(sense), (0 * query, 0))
        self._uses[label] = total + query, count + 1

    def remove_use(self, sense: int, query: Tensor) -> None:
        total, count = self._uses.pop(label := self.inventory.label(sense))
        if count > 1:
            self._uses[label] = total - query, count - 1

    def covering(self, senses: Iterable[int] | None = None) -> Scorer:
        if self.terms is None and not self._uses:
            return self.base.covering(senses)
        self.table_of(senses)
        return self

    def table_of(self, senses: Iterable[int] | None = None) -> SenseTable:
        """The table below, with the vectors of these senses or of all, but for the terms."""
        own = None if senses is None else (s for s in senses if s < self._first_term)
        return as_table(self.base.covering(own))

    def tables(self) -> list[SenseTable]:
        """Between them they have every sense."""
        return [self.table_of(), *filter(None, [self.terms])]

    def holder(self, senses: Sequence[int]) -> SenseTable:
        """The table that has these senses, which are all terms or all not."""
        are_terms = any(sense >= self._first_term for sense in senses)
        return self.terms if self.terms and are_terms else self.table_of(senses)

    def scores(self, states: Tensor, candidates: Candidates) -> Tensor:
        filler = int(self.table_of([]).ids[0])  # any sense will do, as its score is replaced
        stand_ins = [[s if s < self._first_term else filler for s in own] for own in candidates]
        table = self.table_of(s for own in stand_ins for s in own)
        scores, queries = table.scores(states, stand_ins), self.queries(states)
        for word, own in enumerate(candidates):
            for place, sense in enumerate(own):
                if sense >= self._first_term or self.inventory.label(sense) in self._uses:
                    vector, prior = self._taught(sense)
                    scores[word, place] = queries[word] @ vector + prior
        return scores

    def evidence_of_fit(self, senses: Sequence[int], scores: Tensor) -> Tensor:
        evidence, ids = torch.empty_like(scores), torch.tensor(senses)
        for kind in (ids < self._first_term, ids >= self._first_term):
            own = ids[kind].tolist()
            evidence[kind] = self.holder(own).evidence_of_fit(own, scores[kind])
        return evidence

    def _taught(self, sense: int) -> tuple[Tensor, float]:
        """A sense's vector and its prior, with its uses counted in."""
        table, teaching = self.holder([sense]), self.teaching
        rows = torch.tensor(table.rows([sense]))
        vector = table.scaled_vectors(rows)[0]
        prior = 0.0 if table.prior is None else float(table.prior[rows])
        if (uses := self._uses.get(self.inventory.label(sense))) is None:
            return vector, prior
        total, count = uses
        share = teaching.own_share * count / (count + teaching.half_share)
        own = normalize(total, dim=0)
        # A packed vector is longer than 1 by its noise, which must not count in the new length.
        length = ((1 - share) ** 2 + share**2 + 2 * share * (1 - share) * (vector @ own)).sqrt()
        prior += teaching.count_prior * (self.temperature or USUAL_TEMPERATURE) * math.log1p(count)
        if table.origins[rows] == Origin.NONE:
            return own, prior
        return vector.lerp(own, share) / length, prior
