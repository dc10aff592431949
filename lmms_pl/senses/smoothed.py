"""Centroids drawn toward what WordNet predicts of them. `docs/method.md` explains each step."""

from dataclasses import dataclass, field
from itertools import compress
from typing import ClassVar

import torch
from torch import Tensor
from torch.nn.functional import normalize

from lmms_pl.errors import ConfigError, check_choice, check_flag
from lmms_pl.inventory.inventory import Inventory
from lmms_pl.senses.levelling import levelled
from lmms_pl.senses.method import Features, Method, Needs
from lmms_pl.senses.propagation import Origin
from lmms_pl.senses.smoothing_maps import Constants, MapLearner, Maps
from lmms_pl.senses.table import BLOCK_ROWS, SenseTable


@dataclass(frozen=True)
class Smoothed(Method):
    """Each flag turns a step off, as do `glosses="none"` and `prior=0`.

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

    def options(self) -> dict[str, str]:
        options = {"glosses": self.glosses, "examples": str(self.examples).lower()}
        options |= {step: "false" for step in self._STEPS if not getattr(self, step)}
        return options | {"prior": f"{self.prior:g}"}

    def needs(self, inventory: Inventory) -> Needs:
        """A wordnet's centroids come with the maps. Any other inventory only borrows those."""
        learner = self._learner(inventory)
        return Needs(
            centroids=not learner.for_wordnet,
            glosses=learner.glosses,
            relations=learner.for_wordnet,
            learner=learner,
            shared_glosses=self.glosses == "shared" or not learner.for_wordnet,
            whole_words=learner.glosses and not learner.for_wordnet,
        )

    def fit(self, features: Features) -> SenseTable:
        inventory, senses = features.inventory, features.senses
        maps = Maps.from_tensors(features.learned)
        if features.centroids is not None:
            own = features.centroids._replace(vectors=maps.space.apply(features.centroids.vectors))
            maps = maps._replace(centroids=own, annotations=own.counts, shares=0 * own.counts)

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
        weights = features.layer_weights
        return SenseTable(inventory, senses, vectors, origins, weights, "sensekey", space, prior)

    def _learner(self, inventory: Inventory) -> MapLearner:
        steps = self.examples, self.whiten, self.glosses != "none", self.relatives, self.ridge
        return MapLearner(*steps, inventory.linked_to_wordnet, self.constants)

    def _blend(self, own: Tensor, counts: Tensor, predicted: Tensor, defined: Tensor) -> Tensor:
        """Mix each centroid with its prediction. A sense with no definition keeps its centroid."""
        share = self.constants.own_share * counts / (counts + self.constants.half_share)
        share = torch.where(defined, self.blend * share, counts.sign())
        return normalize(normalize(predicted).lerp(normalize(own), share[:, None]))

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
