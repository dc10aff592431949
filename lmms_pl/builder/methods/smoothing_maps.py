"""The slow half of `smoothed`: the whitened space, and the map from clues to centroids."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from typing import NamedTuple, Self

import torch
from torch import Tensor
from torch.nn.functional import pad

from lmms_pl.builder.methods.method import Features, Needs
from lmms_pl.builder.methods.regression import Clues, Predictor
from lmms_pl.builder.sums import Centroids
from lmms_pl.lexicon.inventory import Inventory, Relations
from lmms_pl.tables.table import Affine

BLOCK_ROWS = 8192  # senses are predicted so many at a time, since their clues are large


def deviations(vectors: Tensor, centroids: Tensor, counts: Tensor) -> Tensor:
    """Each annotation less its sense's centroid, scaled up for its own part in that centroid.

    All three have a row for each annotation. A sense's only annotation tells nothing.

    >>> deviations(torch.tensor([[3.0], [5.0]]), torch.tensor([[1.0], [5.0]]), torch.tensor([2, 1]))
    tensor([[2.8284]])
    """
    several = counts > 1
    counts = counts[several, None]
    return (vectors - centroids)[several] * (counts / (counts - 1)).sqrt()


def whitening(centre: Tensor, deviations: Tensor, shrinkage: float) -> Affine:
    """The map that takes `centre` to zero, and the covariance of `deviations` to the identity.

    Args:
        shrinkage: how far the covariance is first moved toward its mean variance. At 1, the map
            only shifts and scales.
    """
    matrix = identity = torch.eye(len(centre))
    if deviations.any():
        covariance = deviations.T @ deviations / len(deviations)
        shrunk = covariance.lerp(covariance.diagonal().mean() * identity, shrinkage)
        variances, axes = torch.linalg.eigh(shrunk.double())
        matrix = (axes * variances.rsqrt() @ axes.T).float()
    return Affine(matrix, -centre @ matrix)


def relatives(
    senses: Tensor, centroids: Centroids, inventory: Inventory, relations: Relations | None
) -> list[Tensor]:
    """One `[senses, dimension]` for each kind of relative: their centroids' sum over count + 1.

    The kinds are synonyms and hypernyms; and with `relations`, other related synsets and those of
    derived words. Dividing by count + 1 shrinks the mean of few relatives toward zero. A sense is
    not its own synonym.
    """
    synset_of = torch.from_numpy(inventory.synset_of)
    synsets, rows = synset_of[senses].unique(return_inverse=True)
    kinds = [inventory.hypernyms, *((relations.related, relations.derived) if relations else ())]
    links = [synsets.expand(2, -1), *map(torch.from_numpy, kinds)]
    totals = [_totals(synsets, kind, centroids, synset_of)[rows] for kind in links]
    sense_centroids, counts = centroids.of(senses)
    totals[0] -= torch.cat([sense_centroids, counts[:, None] > 0], dim=1)
    return [total[:, :-1] / (total[:, -1:] + 1) for total in totals]


def _totals(synsets: Tensor, links: Tensor, centroids: Centroids, synset_of: Tensor) -> Tensor:
    """For each synset, the sum of the centroids in those that it links to, and their count."""
    sources, targets = links[:, torch.isin(links[0], synsets)]
    linked, places = targets.unique(return_inverse=True)
    inside = centroids.only(torch.isin(synset_of[centroids.senses], linked))
    counted = pad(inside.vectors, (0, 1), value=1.0)
    by_target = counted.new_zeros(len(linked), counted.shape[1])
    by_target.index_add_(0, torch.searchsorted(linked, synset_of[inside.senses]), counted)
    totals = counted.new_zeros(len(synsets), counted.shape[1])
    return totals.index_add_(0, torch.searchsorted(synsets, sources), by_target[places])


@dataclass(frozen=True)
class Constants:
    """The method's hyperparameters, chosen on development data with `benchmarks.smoothing`."""

    example_weight: float = 2.0  # an example counts as so many annotations
    shrinkage: float = 0.7
    gloss_scale: float = 4.0  # a larger feature is penalised less
    lexname_scale: float = 0.4  # times the root of the dimension
    penalty: float = 6.5  # times the dimension
    half_reliable: float = 6.0  # with so many annotations, a centroid has half its weight in a fit
    centroid_share: float = 0.5  # the most that a sense's own centroid has of its vector
    half_share: float = 2.0  # with so many annotations, it has half of that
    gloss_share: float = 0.6  # of a glossary's prediction, for the vector of the gloss itself
    count_prior: float = 0.012
    order_prior: float = 0.008


class Maps(NamedTuple):
    """What is learned from the annotations: the whitening, the centroids and the predictor."""

    space: Affine
    centroids: Centroids  # in that space
    annotations: Tensor  # [centroids]: how many the corpus has, without the examples
    shares: Tensor  # [centroids]: the weight of each in the predictor's fit
    predictor: Predictor

    def tensors(self) -> dict[str, Tensor]:
        tensors = {"annotations": self.annotations, "shares": self.shares}
        tensors |= self.space._asdict() | self.centroids._asdict()
        return tensors | self.predictor.tensors()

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
