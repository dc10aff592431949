"""Centroids drawn toward what WordNet predicts of them. `docs/method.md` explains each step."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import partial
from typing import ClassVar, NamedTuple, Self

import torch
from torch import Tensor
from torch.nn.functional import normalize

from lmms_pl.errors import ConfigError, check_choice, check_flag
from lmms_pl.inventory.inventory import Inventory
from lmms_pl.senses.centroids import Centroids
from lmms_pl.senses.method import Evidence, TableMaker
from lmms_pl.senses.prediction import Features, Predictor
from lmms_pl.senses.propagation import Origin
from lmms_pl.senses.relatives import Relatives
from lmms_pl.senses.table import BLOCK_ROWS, Affine, SenseTable
from lmms_pl.senses.whitening import deviations, whitening

# Gives the features of any senses, in blocks.
_Describer = Callable[[Tensor], Iterator[Features]]


@dataclass(frozen=True)
class Constants:
    """Chosen on development data, which `benchmarks.smoothing` scores with each one changed."""

    example_weight: float = 2.0  # an example counts as so many annotations
    shrinkage: float = 0.7
    gloss_scale: float = 4.0  # a larger feature is penalised less
    lexname_scale: float = 0.4  # times the root of the dimension
    penalty: float = 6.5  # times the dimension
    half_reliable: float = 6.0  # with so many annotations, a centroid has half its weight in a fit
    own_share: float = 0.5  # the most that a sense's own centroid has of its vector
    half_share: float = 2.0  # with so many annotations, it has half of that
    count_prior: float = 0.012
    order_prior: float = 0.008


class Fit(NamedTuple):
    """All that a table needs of the annotations."""

    space: Affine
    centroids: Centroids  # in that space
    annotations: Tensor  # [centroids]: how many the corpus has, without the examples
    shares: Tensor  # [centroids]: the weight of each in the predictor's fit
    predictor: Predictor

    def tensors(self) -> list[Tensor]:
        own = *self.space, *self.centroids, self.annotations, self.shares
        return [*own, *self.predictor.tensors()]

    @classmethod
    def from_tensors(cls, tensors: Sequence[Tensor]) -> Self:
        matrix, bias, senses, vectors, counts, annotations, shares, *rest = tensors
        space, centroids = Affine(matrix, bias), Centroids(senses, vectors, counts)
        return cls(space, centroids, annotations, shares, Predictor.from_tensors(rest))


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

    def prepare(self, evidence: Evidence, weights: Tensor) -> TableMaker:
        """A user's own inventory borrows the maps that its teacher's senses give."""
        teacher = evidence.teacher or evidence
        rich = evidence.inventory.is_wordnet  # only a wordnet has lexnames and other links
        fitted = replace(self, blend=True, prior=1.0, calibrate=True)  # these come after the fit
        options = {"method": repr(fitted), "weights": weights.tolist(), "rich": rich}
        tensors = teacher.remembered(options, lambda: self._fit(teacher, weights, rich).tensors())
        fit = Fit.from_tensors(tensors)
        if teacher is not evidence:
            own = evidence.centroids(weights)
            own = own._replace(vectors=fit.space.apply(own.vectors))
            fit = fit._replace(centroids=own, annotations=own.counts, shares=0 * own.counts)
        describe = self._describer(evidence, fit.centroids, fit.space, weights, rich)
        return partial(self._table, evidence.inventory, weights, fit, describe)

    def _fit(self, evidence: Evidence, weights: Tensor, rich: bool) -> Fit:
        centroids = annotated = evidence.centroids(weights)
        if self.examples and (examples := evidence.examples(weights)):
            centroids = annotated.joined(examples, self.constants.example_weight)
        sample = evidence.sample(weights)
        scatter = deviations(sample.vectors, *annotated.of(sample.senses))
        shrinkage = self.constants.shrinkage if self.whiten else 1.0
        space = whitening(centroids.vectors[0].mean(dim=0), scatter, shrinkage)
        centroids = centroids._replace(vectors=space.apply(centroids.vectors))

        # The senses of ambiguous words are the ones to tell apart, and need fewer glosses.
        # Synsets are no word's senses, so all of them are fitted.
        ambiguous = torch.from_numpy(evidence.inventory.ambiguous)[centroids.senses]
        fitted = ambiguous | ~ambiguous.any()
        shares = fitted * centroids.counts / (centroids.counts + self.constants.half_reliable)
        known = centroids.only(fitted)
        blocks = self._describer(evidence, centroids, space, weights, rich)(known.senses)
        penalty = self.constants.penalty * len(space.bias) if self.ridge else None
        predictor = Predictor.fit(blocks, known.vectors[0], shares[fitted], penalty)
        annotations = annotated.pick(annotated.counts, centroids.senses)
        return Fit(space, centroids, annotations, shares, predictor)

    def _describer(
        self, evidence: Evidence, centroids: Centroids, space: Affine, weights: Tensor, rich: bool
    ) -> _Describer:
        inventory, constants = evidence.inventory, self.constants
        network = evidence.network if rich else None
        relatives = Relatives(inventory, network, centroids) if self.relatives else None
        lexnames = torch.from_numpy(inventory.lexname_of[inventory.synset_of]) * rich
        scale = self.relatives * constants.lexname_scale * len(space.bias) ** 0.5
        classes = scale * torch.eye(int(lexnames.max()) + 1)

        def describe(senses: Tensor) -> Iterator[Features]:
            texts = []
            if self.glosses != "none":
                glosses, heads = evidence.glosses(senses, weights), evidence.heads(senses, weights)
                texts = [(glosses, constants.gloss_scale), (heads, 1.0)]
            for rows in torch.arange(len(senses)).split(BLOCK_ROWS):
                parts = [scale * space.apply(vectors[rows]) for vectors, scale in texts]
                parts += relatives.of(senses[rows]) if relatives else []
                yield Features(torch.stack(parts, dim=1), classes[lexnames[senses[rows]]])

        return describe

    def _table(
        self, inventory: Inventory, weights: Tensor, fit: Fit, describe: _Describer, senses: Tensor
    ) -> SenseTable:
        centroids, defined = fit.centroids, torch.from_numpy(inventory.defined)
        vectors = torch.empty(len(senses), len(fit.space.bias))
        blocks = senses.split(BLOCK_ROWS), vectors.split(BLOCK_ROWS), describe(senses)
        for block, rows, features in zip(*blocks, strict=True):
            own, counts = centroids.of(block)
            predicted = fit.predictor.predict(features, own, centroids.pick(fit.shares, block))
            rows.copy_(self._blend(own, counts, predicted, defined[block]))

        annotations = centroids.pick(fit.annotations, senses)
        origins = torch.full(senses.shape, Origin.PREDICTED, dtype=torch.uint8)
        origins[torch.isin(senses, centroids.senses)] = Origin.EXAMPLE
        origins[annotations > 0] = Origin.ANNOTATED
        prior = self._prior(inventory, senses, annotations) if self.prior else None
        space = fit.space
        return SenseTable(inventory, senses, vectors, origins, weights, "sensekey", space, prior)

    def _blend(self, own: Tensor, counts: Tensor, predicted: Tensor, defined: Tensor) -> Tensor:
        """With no definition there is little to predict from, and a centroid stands alone."""
        share = self.constants.own_share * counts / (counts + self.constants.half_share)
        share = torch.where(defined, self.blend * share, counts.sign())
        return normalize(normalize(predicted).lerp(normalize(own), share[:, None]))

    def _prior(self, inventory: Inventory, senses: Tensor, counts: Tensor) -> Tensor:
        prior = self.constants.count_prior * (counts + 0.5).log()
        if inventory.is_wordnet:  # a glossary's order says nothing of frequency
            order = torch.from_numpy(inventory.sense_numbers)[senses]
            prior -= self.constants.order_prior * order.log()
        return self.prior * prior
