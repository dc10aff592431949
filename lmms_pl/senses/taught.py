"""A table with what a user has taught it: terms, and single uses of senses."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field

import torch
from torch import Tensor
from torch.nn.functional import normalize
from torch.nn.utils.rnn import pad_sequence

from lmms_pl.inventory.inventory import Inventory
from lmms_pl.senses.scorer import USUAL_TEMPERATURE, Candidates, Scorer
from lmms_pl.senses.table import SenseTable, as_table


@dataclass(frozen=True)
class Teaching:
    """Chosen on the development data of `benchmarks.terms` and `benchmarks.corrections`."""

    term_prior: float = 2.1  # in logits
    parent_share: float = 0.2  # of a term's vector
    own_share: float = 0.25  # the most that a sense's uses have of its vector
    term_share: float = 0.5  # the same for a term, whose vector is only a guess
    half_share: float = 2.0  # with so many uses, they have half of that
    reach: float = 1.0  # in logits: a use is near a word if no sense is nearer by more than this
    nearby_gain: float = 2.0  # times the excess of cosine, for a word that is so near
    half_nearby: float = 2.0  # with so many uses, each counts half for the words near it


@dataclass(eq=False)
class Taught(Scorer):
    """Each use draws its sense's vector toward itself, and favours that sense for the words that
    lie nearer to it than to any sense. The table below is never changed.

    Args:
        inventory: that of `base`, with any terms after its own senses.
        terms: a table of those terms.
    """

    base: Scorer
    inventory: Inventory
    terms: SenseTable | None = None
    teaching: Teaching = field(default_factory=Teaching)
    _uses: dict[str, list[Tensor]] = field(default_factory=dict)  # their queries, by label

    def __post_init__(self) -> None:
        self.temperature = self.base.temperature
        self._first_term = int(self.terms.ids[0]) if self.terms else len(self.inventory.keys)

    def queries(self, states: Tensor) -> Tensor:
        """Words' vectors `[layers, words, dimension]` in the table's space, of unit length."""
        return normalize(self.table_of([]).queries(states))

    def add_use(self, sense: int, query: Tensor) -> None:
        self._uses.setdefault(self.inventory.label(sense), []).append(query)

    def remove_use(self, sense: int, query: Tensor) -> None:
        uses = self._uses[label := self.inventory.label(sense)]
        del uses[next(place for place, own in enumerate(uses) if own is query)]
        if not uses:
            del self._uses[label]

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
        priors = torch.zeros_like(scores)
        if table.prior is not None:
            known = [table.prior[table.rows(own)] for own in stand_ins]
            priors[:, : max(map(len, known), default=0)] = pad_sequence(known, batch_first=True)
        places: dict[int, list[tuple[int, int]]] = defaultdict(list)
        for word, own in enumerate(candidates):
            for place, sense in enumerate(own):
                if sense >= self._first_term or self.inventory.label(sense) in self._uses:
                    places[sense].append((word, place))
        cells = {sense: tuple(torch.tensor(own).T) for sense, own in places.items()}

        cosines = scores - priors
        for term, own in ((s, own) for s, own in cells.items() if s >= self._first_term):
            vector, priors[own] = self._untaught(term)
            cosines[own] = queries[own[0]] @ vector
        best = cosines.amax(dim=1)
        for sense, own in cells.items():
            if uses := self._uses.get(self.inventory.label(sense)):
                cosines[own] = self._with_uses(sense, uses, queries[own[0]], best[own[0]])
                if sense >= self._first_term:  # its prior makes up for a vector that is a guess
                    priors[own] *= 1 - self._share(sense, len(uses))
            scores[own] = cosines[own] + priors[own]
        return scores

    def evidence_of_fit(self, senses: Sequence[int], scores: Tensor) -> Tensor:
        evidence, ids = torch.empty_like(scores), torch.tensor(senses)
        for kind in (ids < self._first_term, ids >= self._first_term):
            own = ids[kind].tolist()
            evidence[kind] = self.holder(own).evidence_of_fit(own, scores[kind])
        return evidence

    def _untaught(self, sense: int) -> tuple[Tensor, float]:
        """A sense's vector and its prior, as its table has them."""
        table = self.holder([sense])
        rows = torch.tensor(table.rows([sense]))
        return table.scaled_vectors(rows)[0], 0 if table.prior is None else float(table.prior[rows])

    def _share(self, sense: int, uses: int) -> float:
        """How much of a sense's vector comes from so many uses."""
        most = self.teaching.term_share if sense >= self._first_term else self.teaching.own_share
        return most * uses / (uses + self.teaching.half_share)

    def _with_uses(self, sense: int, uses: list[Tensor], queries: Tensor, best: Tensor) -> Tensor:
        """What stands for a sense's cosine with each of `queries`, `[words, width]`.

        Args:
            best: `[words]`, each one's cosine with its nearest sense, before any use counts.
        """
        teaching, (vector, _), stacked = self.teaching, self._untaught(sense), torch.stack(uses)
        mean = normalize(stacked.sum(dim=0), dim=0)
        share = self._share(sense, len(uses)) if vector.any() else 1.0
        # A packed vector is longer than 1 by its noise, which must not count in the new length.
        length = ((1 - share) ** 2 + share**2 + 2 * share * (1 - share) * (vector @ mean)).sqrt()
        drawn: Tensor = queries @ vector.lerp(mean, share) / length

        near = best - teaching.reach * (self.temperature or USUAL_TEMPERATURE)
        lead = (queries @ stacked.T - near[:, None]).clamp(min=0).sum(dim=1)
        return drawn + teaching.nearby_gain * lead / (1 + (len(uses) / teaching.half_nearby) ** 2)
