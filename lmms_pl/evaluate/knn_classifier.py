"""The kNN classifier: each word's training and test instances, and the votes of neighbours."""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import torch
from torch import Tensor
from torch.nn.functional import normalize

from lmms_pl.storage.threads import cached_property
from lmms_pl.text.sentences import Target

Labels = Sequence[Sequence[str]]  # each instance's senses


def nearest_instances(queries: Tensor, instances: Tensor, count: int) -> list[list[int]]:
    """Each query's nearest instances by cosine, in order. A tie goes to the earlier one."""
    # In float64: in the last layer of GPT-2, all cosines lie within a few hundredths of 1.
    cosines = normalize(queries.double()) @ normalize(instances.double()).T
    return cosines.argsort(dim=1, descending=True, stable=True)[:, :count].tolist()


def vote(neighbours: Iterable[Sequence[str]]) -> str:
    """A neighbour votes for each of its senses. A tie goes to the sense that got there first.

    >>> vote([["a"], ["b"], ["c", "b"], ["a"]])
    'b'
    """
    votes: Counter[str] = Counter()
    leader = ""
    for senses in neighbours:
        for sense in senses:
            votes[sense] += 1
            if votes[sense] > votes[leader]:
                leader = sense
    return leader


def sense_counts(labels: Labels) -> Counter[str]:
    return Counter(sense for senses in labels for sense in senses)


def nearest_centroids(queries: Tensor, instances: Tensor, labels: Labels) -> list[str]:
    """For each query, the sense whose instances' mean is nearest: LMMS, on one word."""
    senses = list(sense_counts(labels))
    member = torch.tensor([[sense in label for label in labels] for sense in senses])
    sums = member.to(instances.dtype) @ instances
    return [senses[row] for (row,) in nearest_instances(queries, sums, 1)]


Answers = list[list[str]]  # for each test instance a sense, or none if its word was not learned


class WordInstances(NamedTuple):
    training: list[int]
    test: list[int]
    labels: list[tuple[str, ...]]  # of its training instances


@dataclass(frozen=True)
class Instances:
    """Training and test instances, by word. A training instance with no sense is ignored.

    Args:
        same_pos: compare only instances that have the same part of speech.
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
        """Answer by a vote of k neighbours. `capped` limits k to the rarest sense's count."""

        def answers(word: WordInstances) -> Iterator[str]:
            word_k = min(k, *sense_counts(word.labels).values()) if capped else k
            for place in word.test:
                yield vote(self.training[n].keys for n in neighbours[place][:word_k])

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
