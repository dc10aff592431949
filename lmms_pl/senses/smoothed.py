"""Centroids drawn toward what WordNet predicts of them. `docs/method.md` explains each step."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import ClassVar

import torch
from torch import Tensor
from torch.nn.functional import normalize

from lmms_pl.errors import ConfigError, check_choice, check_flag
from lmms_pl.senses.centroids import Centroids
from lmms_pl.senses.method import Evidence
from lmms_pl.senses.prediction import Features, Predictor
from lmms_pl.senses.propagation import Origin
from lmms_pl.senses.relatives import Relatives
from lmms_pl.senses.table import BLOCK_ROWS, Affine, SenseTable
from lmms_pl.senses.whitening import deviations, whitening


@dataclass(frozen=True)
class Constants:
    """Chosen on development data, which `benchmarks.smoothing` scores with each one changed."""

    example_weight: float = 2.0  # an example counts as so many annotations
    shrinkage: float = 0.7
    gloss_scale: float = 4.0  # a larger feature is penalised less
    lexname_scale: float = 0.4  # times the root of the dimension
    penalty: float = 6.5  # times the dimension
    half_reliable: float = (
        6.0  # with so many annotations, a centroid has half its weight in the fit
    )
    own_share: float = 0.5  # the most that a sense's own centroid has of its vector
    half_share: float = 2.0  # with so many annotations, it has half of that
    count_prior: float = 0.012
    order_prior: float = 0.008


@dataclass(frozen=True)
class Smoothed:
    """Each flag turns a step off, as do `glosses="none"` and `prior=0`.

    Args:
        examples: learn from the inventory's example sentences as well.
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
    constants: Constants = Constants()

    name: ClassVar[str] = "smoothed"
    profile: ClassVar[str | None] = None
    _STEPS: ClassVar = ("whiten", "relatives", "ridge", "blend")

    def __post_init__(self) -> None:
        for flag in ("examples", *self._STEPS, "calibrate"):
            check_flag(f"method.{flag}", getattr(self, flag))
        check_choice("method.glosses", self.glosses, ("average", "none"))
        if type(self.prior) not in (int, float) or not 0 <= self.prior < torch.inf:
            raise ConfigError(f"method.prior={self.prior} must be a number, zero or above.")
        if self.glosses == "none" and not self.relatives:
            raise ConfigError("method.glosses=none needs method.relatives, to predict senses from.")

    @property
    def options(self) -> dict[str, str]:
        options = {"glosses": self.glosses, "examples": str(self.examples).lower()}
        options |= {step: "false" for step in self._STEPS if not getattr(self, step)}
        return options | {"prior": f"{self.prior:g}"}

    def table(self, evidence: Evidence, senses: Tensor, weights: Tensor) -> SenseTable:
        centroids = annotated = evidence.centroids(weights)
        if self.examples and (examples := evidence.examples(weights)):
            centroids = annotated.joined(examples, self.constants.example_weight)
        space = self._space(evidence, annotated, centroids.vectors[0].mean(dim=0), weights)
        centroids = centroids._replace(vectors=space.apply(centroids.vectors))
        predict = self._predictor(evidence, centroids, senses, space, weights)

        vectors = torch.empty(len(senses), len(space.bias))
        for block, rows in zip(senses.split(BLOCK_ROWS), vectors.split(BLOCK_ROWS), strict=True):
            rows.copy_(self._blend(*centroids.of(block), predict(block)))

        origins = torch.full(senses.shape, Origin.PREDICTED, dtype=torch.uint8)
        origins[torch.isin(senses, centroids.senses)] = Origin.EXAMPLE
        origins[torch.isin(senses, annotated.senses)] = Origin.ANNOTATED
        inventory = evidence.inventory
        order = torch.from_numpy(inventory.sense_numbers)[senses]
        prior = self._prior(annotated.counts_of(senses), order) if self.prior else None
        return SenseTable(inventory, senses, vectors, origins, weights, "sensekey", space, prior)

    def _space(
        self, evidence: Evidence, annotated: Centroids, centre: Tensor, weights: Tensor
    ) -> Affine:
        sample = evidence.sample(weights)
        scatter = deviations(sample.vectors, *annotated.of(sample.senses))
        return whitening(centre, scatter, self.constants.shrinkage if self.whiten else 1.0)

    def _predictor(
        self,
        evidence: Evidence,
        centroids: Centroids,
        wanted: Tensor,
        space: Affine,
        weights: Tensor,
    ) -> Predictor:
        # The senses of ambiguous words are the ones to tell apart, and need fewer glosses.
        # Synsets are no word's senses, so all of them are fitted.
        ambiguous = torch.from_numpy(evidence.inventory.ambiguous)[centroids.senses]
        known = centroids.only(ambiguous) if ambiguous.any() else centroids
        needed = torch.cat([known.senses, wanted]).unique()
        features = self._features(evidence, centroids, needed, space, weights)
        reliability = known.counts / (known.counts + self.constants.half_reliable)
        penalty = self.constants.penalty * len(space.bias) if self.ridge else None
        return Predictor(features, known, reliability, penalty)

    def _features(
        self,
        evidence: Evidence,
        centroids: Centroids,
        needed: Tensor,
        space: Affine,
        weights: Tensor,
    ) -> Callable[[Tensor], Features]:
        inventory, constants = evidence.inventory, self.constants
        texts = []
        if self.glosses != "none":
            glosses, heads = evidence.glosses(needed, weights), evidence.heads(needed, weights)
            texts = [(glosses, constants.gloss_scale), (heads, 1.0)]
        relatives = Relatives(inventory, evidence.network, centroids) if self.relatives else None
        lexnames = torch.from_numpy(inventory.lexname_of[inventory.synset_of])
        scale = self.relatives * constants.lexname_scale * len(space.bias) ** 0.5
        classes = scale * torch.eye(int(lexnames.max()) + 1)

        def features(senses: Tensor) -> Features:
            rows = torch.searchsorted(needed, senses)
            parts = [scale * space.apply(vectors[rows]) for vectors, scale in texts]
            parts += relatives.of(senses) if relatives else []
            return Features(torch.stack(parts, dim=1), classes[lexnames[senses]])

        return features

    def _blend(self, centroids: Tensor, counts: Tensor, predicted: Tensor) -> Tensor:
        share = (
            self.blend * self.constants.own_share * counts / (counts + self.constants.half_share)
        )
        return normalize(normalize(predicted).lerp(normalize(centroids), share[:, None]))

    def _prior(self, counts: Tensor, order: Tensor) -> Tensor:
        frequent = self.constants.count_prior * (counts + 0.5).log()
        return self.prior * (frequent - self.constants.order_prior * order.log())
