"""What a method asks for, what it is given, and what it gives. See `docs/extending.md`."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple, Protocol

import torch
from torch import Tensor
from torch.nn.functional import normalize

from lmms_pl.builder.sums import Centroids
from lmms_pl.lexicon.inventory import Inventory, Relations
from lmms_pl.tables.rows import Origin
from lmms_pl.tables.table import Affine

_NOT_ASKED_FOR: Any = None


class Needs(NamedTuple):
    """Which of the `Features` a method reads. Each but `relations` costs a pass over some text."""

    centroids: bool = False
    glosses: bool = False
    examples: bool = False
    sample: bool = False
    relations: bool = False
    learner: "Learner | None" = None
    shared_glosses: bool = False  # one gloss for each synset, at half the cost; the learner's too
    whole_words: bool = False  # fit all of a word's senses together, as they affect each other


class Glosses(NamedTuple):
    """Two vectors of each gloss, `lemma - synonyms - definition`. A shared one has no `lemma -`."""

    whole: Tensor  # [senses, dimension]: the mean of all its words
    head: Tensor  # [senses, dimension]: the lemma at its start, or among the synonyms


class Sample(NamedTuple):
    """About 10,000 single annotations of the corpus."""

    senses: Tensor  # [annotations], inventory ids
    vectors: Tensor  # [annotations, dimension]


class SenseVectors(NamedTuple):
    """The vectors that a method has made, which words are compared with by cosine."""

    senses: Tensor  # [senses], inventory ids in ascending order
    vectors: Tensor  # [senses, width], of unit length; zeros where there is none
    origins: Tensor  # [senses], values of `Origin`
    query_map: Affine | None = None  # from a word's pooled vector to where these lie
    prior: Tensor | None = None  # [senses], added to cosines


class Scorer(Protocol):
    """What a method gives if it scores senses in some other way than by their vectors."""

    temperature: float | None = None  # dividing scores by it gives logits; None if it is unknown

    def scores(self, states: Tensor, candidates: Sequence[Sequence[int]]) -> Tensor:
        """Return `[words, candidates]`, where higher is better, padded with minus infinity.

        Args:
            states: the words' vectors, `[layers, words, dimension]`.
            candidates: for each word, the inventory ids of its senses.
        """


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

    def table(self, vectors: Tensor) -> SenseVectors:
        """Wrap vectors `[senses, dimension]` as `SenseVectors`: normalised, with origins."""
        if vectors.dim() != 2 or len(vectors) != len(self.senses):
            raise ValueError(f"{list(vectors.shape)} is not a row for each of {len(self.senses)}.")
        origins = torch.full(self.senses.shape, Origin.PREDICTED, dtype=torch.uint8)
        if self.centroids is not None:
            origins[torch.isin(self.senses, self.centroids.senses)] = Origin.ANNOTATED
        origins[~vectors.any(dim=1)] = Origin.NONE
        return SenseVectors(self.senses, normalize(vectors.detach()), origins)


class Method(Protocol):
    """A way to turn features into senses. A subclass is a frozen dataclass of its options."""

    name: str
    profile: str | None = None  # what `profile=auto` stands for, if not the paper's for the task
    calibrate: bool = False  # fit a temperature for its tables, on the validation set

    def needs(self, inventory: Inventory) -> Needs:
        """Return the features that `fit` reads."""

    def fit(self, features: Features) -> SenseVectors | Scorer:
        """Fit `features.senses`. A sense's score must not depend on which are wanted."""

    def options(self) -> dict[str, str]:
        """The options that tell its results apart, as headings and reports show them."""
        return {name: str(value) for name, value in vars(self).items() if name != "name"}


class Learner(Protocol):
    """A method's slow work that is the same whichever senses are wanted, and so is cached.

    It is a frozen dataclass, whose `repr` is part of the cache key. For a user's own inventory it
    learns from the validation corpus, since a glossary has too few senses to learn from.
    """

    def needs(self) -> Needs:
        """Return the features that `learn` reads."""

    def learn(self, features: Features) -> dict[str, Tensor]:
        """Tensors to cache, by name. `features.senses` are ambiguous words' annotated senses."""
