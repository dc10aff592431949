"""What a method asks for, what it is given, and what it gives. See `docs/extending.md`."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any, NamedTuple, Protocol

import torch
from torch import Tensor
from torch.nn.functional import normalize

from lmms_pl.inventory.inventory import Inventory
from lmms_pl.inventory.relations import Relations
from lmms_pl.senses.centroids import Centroids
from lmms_pl.senses.propagation import Origin
from lmms_pl.senses.scorer import Scorer
from lmms_pl.senses.table import SenseTable

_NOT_ASKED_FOR: Any = None


class Needs(NamedTuple):
    """Which of the `Features` a method reads. Each but `relations` costs a pass over some text."""

    centroids: bool = False
    glosses: bool = False
    examples: bool = False
    sample: bool = False
    relations: bool = False
    learner: "Learner | None" = None
    shared_glosses: bool = False  # a synset's senses share one, at half the cost; its learner's too
    whole_words: bool = False  # `senses` has all of a word's if it has one, as they interact


class Glosses(NamedTuple):
    """Two vectors of each gloss, `lemma - synonyms - definition`. A shared one has no `lemma -`."""

    whole: Tensor  # [senses, dimension]: the mean of all its words
    head: Tensor  # [senses, dimension]: the lemma at its start, or among the synonyms


class Sample(NamedTuple):
    """About 10,000 single annotations of the corpus."""

    senses: Tensor  # [annotations], inventory ids
    vectors: Tensor  # [annotations, dimension]


@dataclass(frozen=True, eq=False)
class Features:
    """Vectors that are pooled under `layer_weights`. What `Needs` did not ask for is None."""

    inventory: Inventory
    layer_weights: Tensor  # [layers]
    senses: Tensor  # those to be scored: inventory ids in ascending order
    centroids: Centroids = _NOT_ASKED_FOR  # of every sense that the corpus annotates
    glosses: Glosses = _NOT_ASKED_FOR  # of `senses`
    examples: Centroids = _NOT_ASKED_FOR  # of every sense that has example sentences
    sample: Sample = _NOT_ASKED_FOR
    relations: Relations = _NOT_ASKED_FOR
    learned: Mapping[str, Tensor] = field(default_factory=dict)  # by the `Learner`

    def table(self, vectors: Tensor) -> SenseTable:
        """A table of `[senses, dimension]`, which compares words with them by cosine."""
        if vectors.dim() != 2 or len(vectors) != len(self.senses):
            raise ValueError(f"{list(vectors.shape)} is not a row for each of {len(self.senses)}.")
        origins = torch.full(self.senses.shape, Origin.PREDICTED, dtype=torch.uint8)
        if self.centroids is not None:
            origins[torch.isin(self.senses, self.centroids.senses)] = Origin.ANNOTATED
        origins[~vectors.any(dim=1)] = Origin.NONE
        unit = normalize(vectors)
        return SenseTable(self.inventory, self.senses, unit, origins, self.layer_weights)


class Method(Protocol):
    """A way to make a `Scorer`. A subclass is a frozen dataclass of its options."""

    name: str
    profile: str | None = None  # what `profile=auto` stands for, if not the paper's for the task
    calibrate: bool = False  # fit a temperature for its tables, on the validation set

    def needs(self, inventory: Inventory) -> Needs:
        """What must be encoded for it."""

    def fit(self, features: Features) -> Scorer:
        """A scorer of `features.senses`. A sense's score must not depend on which are wanted."""

    def options(self) -> dict[str, str]:
        """The options that tell its results apart, as headings and reports show them."""
        return {name: str(value) for name, value in vars(self).items() if name != "name"}


class Learner(Protocol):
    """A method's slow work that is the same whichever senses are wanted, and so is cached.

    It is a frozen dataclass, whose `repr` is part of the cache key. For a user's own inventory it
    learns from the validation corpus, since a glossary has too few senses to learn from.
    """

    def needs(self) -> Needs:
        """What must be encoded for it."""

    def learn(self, features: Features) -> dict[str, Tensor]:
        """Tensors to cache, by name. `features.senses` are ambiguous words' annotated senses."""
