"""The stage that heeds what a user has taught: corrections, and the examples of terms."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from lmms_pl.disambiguate.model import SenseModel
from lmms_pl.disambiguate.stages import Candidates, Stage
from lmms_pl.disambiguate.uses import LocatedCorrection, Use, UseLocator
from lmms_pl.disambiguate.vector_cache import VectorCache
from lmms_pl.storage.threads import cached_property
from lmms_pl.tables.rows import Floats
from lmms_pl.text.corrected_spans import CorrectedSpans, not_replaced
from lmms_pl.text.mentions import MentionFinder


@dataclass(frozen=True)
class UseWeights:
    """Chosen on the development data of `benchmarks.terms` and `benchmarks.corrections`."""

    sense_share: float = 0.25  # the most that a sense's uses have of its vector
    term_share: float = 0.5  # the same for a term, whose vector is only a guess
    half_share: float = 2.0  # with so many uses, they have half of that
    reach: float = 1.0  # in logits: a use is near a word if no sense is nearer by more than this
    nearby_gain: float = 2.0  # times the excess of cosine, for a word that is so near
    half_nearby: float = 2.0  # with so many uses, each counts half for the words near it


class UseStage(Stage):
    """Each known use draws its sense's vector toward itself, and raises the score of that sense for
    the words that lie nearer to the use than to any sense. The table is never changed.
    """

    def __init__(self, weights: UseWeights | None = None) -> None:
        self.weights = weights or UseWeights()
        self.queries: dict[str, list[Floats]] = defaultdict(list)  # of the uses, by sense label

    def adjust(self, candidates: Candidates, logits: Floats) -> Floats:
        if not self.queries:
            return logits
        table, senses, cosines = candidates.table, candidates.senses, candidates.cosines
        logits, best, words_queries = logits.copy(), cosines.max(axis=1), None
        for sense in np.unique(senses[candidates.is_real]).tolist():
            if not (uses := self.queries.get(table.inventory.label(sense))):
                continue
            if words_queries is None:
                words_queries = table.space.queries(candidates.states)
            words, _ = cells = np.nonzero(senses == sense)
            (vector,), queries = table.rows.vectors(table.rows_of([sense])), words_queries[words]
            is_term = sense in table.inventory.added_senses
            share = self._share(len(uses), is_term) if vector.any() else 1.0
            near = best[words] - self.weights.reach * table.temperature
            gain = self._cosines(vector, np.stack(uses), share, queries, near) - cosines[cells]
            if is_term:  # its prior makes up for a vector that is a guess, and now is less of one
                gain -= share * candidates.priors[cells]
            logits[cells] += gain / table.temperature
        return logits

    def _share(self, uses: int, is_term: bool) -> float:
        """Return how much of a sense's vector comes from so many uses."""
        most = self.weights.term_share if is_term else self.weights.sense_share
        return most * uses / (uses + self.weights.half_share)

    def _cosines(
        self, vector: Floats, uses: Floats, share: float, queries: Floats, near: Floats
    ) -> Floats:
        """Return what stands for a sense's cosine with each of `queries`, `[words, width]`.

        Args:
            near: `[words]`, the cosine above which a use counts as near each word.
        """
        mean = (total := uses.sum(axis=0)) / np.linalg.norm(total)
        # A packed vector is longer than 1 by its noise, which must not count in the new length.
        length = np.sqrt((1 - share) ** 2 + share**2 + 2 * share * (1 - share) * (vector @ mean))
        drawn = queries @ (vector + share * (mean - vector)) / length
        lead = (queries @ uses.T - near[:, None]).clip(0).sum(axis=1)
        crowding = 1 + (len(uses) / self.weights.half_nearby) ** 2
        return np.asarray(drawn + self.weights.nearby_gain * lead / crowding)


class Corrections(UseStage):
    """The corrections of one model, with those that later ones have replaced.

    As a stage it makes similar uses follow. A finder with its `spans` makes the corrected words
    themselves certain.
    """

    def __init__(self, model: SenseModel, finder: MentionFinder) -> None:
        super().__init__()
        self.locator, self.spans = UseLocator(model, replace(finder, lemmas=None)), CorrectedSpans()
        self._model = model
        self._by_sentence: dict[str, list[tuple[LocatedCorrection, Floats]]] = {}

    @property
    def in_force(self) -> list[LocatedCorrection]:
        """Those that no later one has replaced."""
        return [each for learned in self._by_sentence.values() for each, _ in _in_force(learned)]

    def add_examples(self, uses: Sequence[Use]) -> None:
        for use, query in zip(uses, self._queries_of(uses), strict=True):
            self.queries[self._model.inventory.label(use.sense)].append(query)

    def add(self, new: Sequence[LocatedCorrection]) -> None:
        """Learn some corrections. Each replaces any earlier one that it overlaps."""
        for located, query in zip(new, self._queries_of([each.use for each in new]), strict=True):
            earlier = self._by_sentence.get(sentence := located.places[0].sentence, [])
            for same, _ in (pair for pair in earlier if pair[0].correction == located.correction):
                located = located._replace(
                    added_fields={**same.added_fields, **located.added_fields}
                )
            self._revise(sentence, [*earlier, (located, query)])

    def remove(self, located: LocatedCorrection) -> None:
        """Undo the last time that a correction was learned. What it replaced stands again."""
        learned = self._by_sentence[sentence := located.places[0].sentence]
        last = max(
            n for n, (each, _) in enumerate(learned) if each.correction == located.correction
        )
        self._revise(sentence, learned[:last] + learned[last + 1 :])

    def _revise(self, sentence: str, learned: list[tuple[LocatedCorrection, Floats]]) -> None:
        """Put other corrections in place of a sentence's own."""
        for located, query in _in_force(self._by_sentence.get(sentence, [])):
            queries = self.queries[label := located.correction.sense]
            del queries[next(place for place, other in enumerate(queries) if other is query)]
            if not queries:
                del self.queries[label]
            for place in located.places:
                self.spans.remove(place, located.use.sense, located.correction)
        self._by_sentence[sentence] = learned
        for located, query in _in_force(learned):
            self.queries[located.correction.sense].append(query)
            for place in located.places:
                self.spans.add(place, located.use.sense, located.correction)

    def _queries_of(self, uses: Sequence[Use]) -> list[Floats]:
        if not uses:
            return []
        keys = [use.vector_key for use in uses]
        pooled = self._vectors.get(keys, lambda at: self.locator.sentences([uses[n] for n in at]))
        for key in keys:
            self.locator.parsed.pop(key, None)
        return list(self._model.table.space.queries(pooled[None]))

    @cached_property
    def _vectors(self) -> VectorCache:
        return VectorCache(self._model.checked_encoder, self._model.table.space, "uses")


def _in_force(
    learned: Sequence[tuple[LocatedCorrection, Floats]],
) -> list[tuple[LocatedCorrection, Floats]]:
    return [learned[n] for n in not_replaced([located.places[0] for located, _ in learned])]
