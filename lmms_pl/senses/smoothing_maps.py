"""The slow half of `smoothed`: the whitened space, and the map from clues to centroids."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from typing import NamedTuple, Self

import torch
from torch import Tensor

from lmms_pl.senses.centroids import Centroids
from lmms_pl.senses.method import Features, Needs
from lmms_pl.senses.prediction import Clues, Predictor
from lmms_pl.senses.relatives import relatives
from lmms_pl.senses.table import BLOCK_ROWS, Affine
from lmms_pl.senses.whitening import deviations, whitening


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
    gloss_share: float = 0.6  # of a glossary's prediction, for the vector of the gloss itself
    count_prior: float = 0.012
    order_prior: float = 0.008


class Maps(NamedTuple):
    """All that a table needs of the annotations."""

    space: Affine
    centroids: Centroids  # in that space
    annotations: Tensor  # [centroids]: how many the corpus has, without the examples
    shares: Tensor  # [centroids]: the weight of each in the predictor's fit
    predictor: Predictor

    def tensors(self) -> dict[str, Tensor]:
        own = {"annotations": self.annotations, "shares": self.shares}
        return own | self.space._asdict() | self.centroids._asdict() | self.predictor.tensors()

    @classmethod
    def from_tensors(cls, saved: Mapping[str, Tensor]) -> Self:
        space = Affine(saved["matrix"], saved["bias"])
        centroids = Centroids(saved["senses"], saved["vectors"], saved["counts"])
        predictor = Predictor.from_tensors(saved)
        return cls(space, centroids, saved["annotations"], saved["shares"], predictor)


@dataclass(frozen=True)
class MapLearner:
    """Learns the `Maps` from the annotations. Its flags are those of `Smoothed`.

    Args:
        for_wordnet: the maps are for a wordnet, which has lexnames and links beside hypernyms.
    """

    examples: bool
    whiten: bool
    glosses: bool
    relatives: bool
    ridge: bool
    for_wordnet: bool
    constants: Constants

    def needs(self) -> Needs:
        asked = {"glosses": self.glosses, "examples": self.examples, "relations": self.for_wordnet}
        return Needs(centroids=True, sample=True, **asked, learner=None)

    def learn(self, features: Features) -> dict[str, Tensor]:
        constants, sample = self.constants, features.sample
        centroids = annotated = features.centroids
        if self.examples:
            centroids = annotated.joined(features.examples, constants.example_weight)
        scatter = deviations(sample.vectors, *annotated.of(sample.senses))
        shrinkage = constants.shrinkage if self.whiten else 1.0
        space = whitening(centroids.vectors.mean(dim=0), scatter, shrinkage)
        centroids = centroids._replace(vectors=space.apply(centroids.vectors))

        fitted = torch.isin(centroids.senses, features.senses)
        shares = fitted * centroids.counts / (centroids.counts + constants.half_reliable)
        penalty = constants.penalty * len(space.bias) if self.ridge else None
        clues = self.clues(features, centroids, space)
        predictor = Predictor.fit(clues, centroids.vectors[fitted], shares[fitted], penalty)
        annotations = annotated.pick(annotated.counts, centroids.senses)
        return Maps(space, centroids, annotations, shares, predictor).tensors()

    def clues(self, features: Features, centroids: Centroids, space: Affine) -> Iterator[Clues]:
        """The clues to each of `features.senses`, in blocks of `BLOCK_ROWS`."""
        inventory, constants, senses = features.inventory, self.constants, features.senses
        lexnames = torch.from_numpy(inventory.lexname_of[inventory.synset_of]) * self.for_wordnet
        scale = constants.lexname_scale * len(space.bias) ** 0.5 if self.relatives else 0.0
        classes = scale * torch.eye(int(lexnames.max()) + 1)
        for rows in torch.arange(len(senses)).split(BLOCK_ROWS):
            parts = []
            if self.glosses:
                whole, head = (space.apply(vectors[rows]) for vectors in features.glosses)
                parts += [constants.gloss_scale * whole, head]
            if self.relatives:
                parts += relatives(senses[rows], centroids, inventory, features.relations)
            yield Clues(torch.stack(parts, dim=1), classes[lexnames[senses[rows]]])
