"""Training and test instances, word by word: what the kNN classifier and its reports work on."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from typing import NamedTuple

from torch import Tensor

from lmms_pl.corpora.sentence import Target
from lmms_pl.senses.voting import nearest_centroids, nearest_instances, sense_counts, vote
from lmms_pl.threads import cached_property

Answers = list[list[str]]  # for each test instance a sense, or none if its word was not learned


class WordInstances(NamedTuple):
    training: list[int]
    test: list[int]
    labels: list[tuple[str, ...]]  # of its training instances


@dataclass(frozen=True)
class Instances:
    """A training instance with no sense is no one's neighbour.

    Args:
        same_pos: a lemma is another word in each part of speech.
    """

    training: list[Target]
    test: list[Target]
    same_pos: bool

    def neighbours(self, training: Tensor, test: Tensor, count: int) -> list[list[int]]:
        """Each test instance's nearest training instances, from vectors `[instances, width]`."""
        found: list[list[int]] = [[] for _ in self.test]
        for word in self._words:
            nearest = nearest_instances(test[word.test], training[word.training], count)
            for place, rows in zip(word.test, nearest, strict=True):
                found[place] = [word.training[row] for row in rows]
        return found

    def by_vote(self, neighbours: list[list[int]], k: int, capped: bool) -> Answers:
        """If `capped`, k is at most the count of the word's rarest sense."""

        def answers(word: WordInstances) -> Iterator[str]:
            own_k = min(k, *sense_counts(word.labels).values()) if capped else k
            for place in word.test:
                yield vote(self.training[n].keys for n in neighbours[place][:own_k])

        return self._answers(answers)

    def by_centroid(self, training: Tensor, test: Tensor) -> Answers:
        return self._answers(
            lambda word: nearest_centroids(test[word.test], training[word.training], word.labels)
        )

    def by_frequency(self) -> Answers:
        return self._answers(lambda word: [vote(word.labels)] * len(word.test))

    def _answers(self, of_word: Callable[[WordInstances], Iterable[str]]) -> Answers:
        answers: Answers = [[] for _ in self.test]
        for word in self._words:
            for place, sense in zip(word.test, of_word(word), strict=True):
                answers[place] = [sense]
        return answers

    @cached_property
    def _words(self) -> list[WordInstances]:
        words: dict[object, WordInstances] = defaultdict(lambda: WordInstances([], [], []))
        for place, target in enumerate(self.training):
            if target.keys:
                word = words[target.lemma, self.same_pos and target.pos]
                word.training.append(place)
                word.labels.append(target.keys)
        for place, target in enumerate(self.test):
            words[target.lemma, self.same_pos and target.pos].test.append(place)
        return [word for word in words.values() if word.training and word.test]
