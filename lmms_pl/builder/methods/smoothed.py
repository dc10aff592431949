"""Centroids drawn toward what WordNet predicts of them. `docs/method.md` explains each step."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from itertools import compress
from typing import ClassVar

import numpy as np
import torch
from torch import Tensor
from torch.nn.functional import normalize

from lmms_pl.builder.methods.method import Features, Method, Needs, SenseVectors
from lmms_pl.builder.methods.smoothing_maps import BLOCK_ROWS, Constants, MapLearner, Maps
from lmms_pl.lexicon.inventory import Inventory
from lmms_pl.storage.errors import ConfigError, check_choice, check_flag
from lmms_pl.tables.rows import Origin


def levelled(vectors: Tensor, heads: Tensor, words: Sequence[str]) -> Tensor:
    """Return unit vectors in which a word's senses have equal components along its direction.

    Every use of a word lies near that direction. So a sense whose short definition leaves it
    nearer than the others would win them all. The direction is the mean of the word's `heads`.

    Args:
        vectors, heads: `[senses, dimension]`, of unit length.
        words: the word of each sense.

    >>> vectors, heads = torch.tensor([[0.8, 0.6], [0.4, -0.92]]), torch.tensor([[1.0, 0], [1, 0]])
    >>> levelled(vectors, heads, ["java", "java"])
    tensor([[ 0.6000,  0.8000],
            [ 0.6000, -0.8000]])
    """
    groups = torch.from_numpy(np.unique(words, return_inverse=True)[1])

    def mean_of_word(values: Tensor) -> Tensor:
        sums = torch.zeros_like(values).index_add_(0, groups, values)
        return sums[groups] / groups.bincount()[groups, None]

    directions = normalize(mean_of_word(heads))
    along = (vectors * directions).sum(dim=1, keepdim=True)
    share = mean_of_word(along)
    rest = normalize(vectors - along * directions)
    return share * directions + (1 - share.square()).clamp(min=0).sqrt() * rest


@dataclass(frozen=True)
class Smoothed(Method):
    """Centroids smoothed toward predictions from glosses and related senses.

    Setting a flag to false turns its step off, as do `glosses="none"` and `prior=0`.

    Args:
        examples: learn from the inventory's example sentences as well.
        glosses: `shared` encodes one for each synset, and not for each sense.
        whiten: by the scatter within senses. Without it, vectors are only centred.
        relatives: predict from the centroids of related senses, and from the lexname.
        ridge: correct the prediction by ridge regression.
        blend: give a sense's own centroid a share of its vector.
        prior: how strongly to favour frequent senses.
    """

    examples: bool = True
    whiten: bool = True
    glosses: str = "average"
    relatives: bool = True
    ridge: bool = True
    blend: bool = True
    prior: float = 1.0
    calibrate: bool = True
    constants: Constants = field(default_factory=Constants)
    name: str = field(default="smoothed", init=False)

    _STEPS: ClassVar = ("whiten", "relatives", "ridge", "blend")

    def __post_init__(self) -> None:
        for flag in ("examples", *self._STEPS, "calibrate"):
            check_flag(f"method.{flag}", getattr(self, flag))
        check_choice("method.glosses", self.glosses, ("average", "shared", "none"))
        if type(self.prior) not in (int, float) or not 0 <= self.prior < torch.inf:
            raise ConfigError(f"method.prior={self.prior} must be a number, zero or above.")
        if self.glosses == "none" and not self.relatives:
            raise ConfigError("method.glosses=none needs method.relatives, to predict senses from.")

    @property
    def is_default(self) -> bool:
        """Whether a bundled table may stand in for the one that it would build."""
        return self == Smoothed()

    def options(self) -> dict[str, str]:
        options = {"glosses": self.glosses, "examples": str(self.examples).lower()}
        options |= {step: "false" for step in self._STEPS if not getattr(self, step)}
        return options | {"prior": f"{self.prior:g}"}

    def needs(self, inventory: Inventory) -> Needs:
        """Ask for centroids only if the inventory is no wordnet: the maps have a wordnet's."""
        learner = self._learner(inventory)
        return Needs(
            centroids=not learner.for_wordnet,
            glosses=learner.glosses,
            relations=learner.for_wordnet,
            learner=learner,
            shared_glosses=self.glosses == "shared" or not learner.for_wordnet,
            whole_words=learner.glosses and not learner.for_wordnet,
        )

    def fit(self, features: Features) -> SenseVectors:
        inventory, senses = features.inventory, features.senses
        maps = Maps.from_tensors(features.learned)
        if features.centroids is not None:
            mapped = features.centroids._replace(
                vectors=maps.space.apply(features.centroids.vectors)
            )
            maps = maps._replace(
                centroids=mapped, annotations=mapped.counts, shares=0 * mapped.counts
            )

        centroids, space, defined = maps.centroids, maps.space, torch.from_numpy(inventory.defined)
        vectors = torch.empty(len(senses), len(space.bias))
        learner = self._learner(inventory)
        from_glossary = learner.glosses and not learner.for_wordnet
        clues = learner.clues(features, centroids, space)
        blocks = senses.split(BLOCK_ROWS), vectors.split(BLOCK_ROWS), clues
        for block, rows, its_clues in zip(*blocks, strict=True):
            means, counts = centroids.of(block)
            predicted = maps.predictor.predict(its_clues, means, centroids.pick(maps.shares, block))
            if from_glossary:  # the prediction follows the gloss's head, and hardly its definition
                gloss = normalize(its_clues.parts[:, 0])
                predicted = normalize(predicted).lerp(gloss, self.constants.gloss_share)
            rows.copy_(self._blend(means, counts, predicted, defined[block]))
        if from_glossary:
            _level(vectors, normalize(space.apply(features.glosses.head)), inventory, senses)

        annotations = centroids.pick(maps.annotations, senses)
        origins = torch.full(senses.shape, Origin.PREDICTED, dtype=torch.uint8)
        origins[torch.isin(senses, centroids.senses)] = Origin.EXAMPLE
        origins[annotations > 0] = Origin.ANNOTATED
        prior = self._prior(inventory, senses, annotations) if self.prior else None
        return SenseVectors(senses, vectors, origins, space, prior)

    def _learner(self, inventory: Inventory) -> MapLearner:
        steps = self.examples, self.whiten, self.glosses != "none", self.relatives, self.ridge
        return MapLearner(*steps, inventory.is_wordnet, self.constants)

    def _blend(
        self, centroids: Tensor, counts: Tensor, predicted: Tensor, defined: Tensor
    ) -> Tensor:
        """Mix each centroid with its prediction. A sense with no definition keeps its centroid."""
        share = self.constants.centroid_share * counts / (counts + self.constants.half_share)
        share = torch.where(defined, self.blend * share, counts.sign())
        return normalize(normalize(predicted).lerp(normalize(centroids), share[:, None]))

    def _prior(self, inventory: Inventory, senses: Tensor, counts: Tensor) -> Tensor:
        prior = self.constants.count_prior * (counts + 0.5).log()
        if inventory.ordered_by_frequency:
            order = torch.from_numpy(inventory.sense_numbers)[senses]
            prior -= self.constants.order_prior * order.log()
        return self.prior * prior


def _level(vectors: Tensor, heads: Tensor, inventory: Inventory, senses: Tensor) -> None:
    """Level, in place, the senses of each word that has a definition."""
    words = [inventory.lemmas[sense].lower() for sense in senses.tolist()]
    defined = set(compress(words, inventory.defined[senses.numpy()])) - {""}
    if rows := [row for row, word in enumerate(words) if word in defined]:
        vectors[rows] = levelled(vectors[rows], heads[rows], [words[row] for row in rows])
