"""The LMMS methods: centroids that are propagated through WordNet, and merged with glosses."""

from dataclasses import dataclass
from typing import NamedTuple

import torch
from torch import Tensor
from torch.nn.functional import normalize

from lmms_pl.builder.methods.method import Features, Method, Needs, SenseVectors
from lmms_pl.builder.profiles import NAMES
from lmms_pl.lexicon.inventory import NO_LEXNAME, Inventory
from lmms_pl.storage.errors import check_choice
from lmms_pl.tables.rows import Origin


class _Known(NamedTuple):
    """Vectors for some senses, synsets or lexnames."""

    ids: Tensor  # [known], ascending
    vectors: Tensor  # [known, dimension]

    def find(self, ids: Tensor) -> tuple[Tensor, Tensor]:
        """Return a mask of the ids that are known, and the vectors of those ids."""
        found = torch.isin(ids, self.ids)
        return found, self.vectors[torch.searchsorted(self.ids, ids[found])]


def propagate(
    inventory: Inventory, annotated: Tensor, centroids: Tensor, wanted: Tensor
) -> tuple[Tensor, Tensor]:
    """The vectors `[wanted, dimension]` and origins `[wanted]` of any senses.

    A sense takes its own centroid; else the mean of its synset's centroids; else the mean of its
    direct hypernyms' synset vectors; else that of its lexname's; else zeros. An inferred vector is
    never passed on, so neither the order of the senses nor the choice of `wanted` matters.

    Args:
        annotated: `[senses]`, inventory ids in ascending order.
        centroids: `[senses, dimension]`.
    """
    synset_of = torch.from_numpy(inventory.synset_of)
    lexname_of = torch.from_numpy(inventory.lexname_of)
    links = torch.from_numpy(inventory.hypernyms)
    wanted_synsets = synset_of[wanted]

    synsets = _means(synset_of[annotated], centroids)
    named = lexname_of[synsets.ids] != NO_LEXNAME
    children, parents = links[:, torch.isin(links[0], wanted_synsets)]
    has_vector, parent_vectors = synsets.find(parents)
    evidence = {
        Origin.ANNOTATED: (_Known(annotated, centroids), wanted),
        Origin.SYNSET: (synsets, wanted_synsets),
        Origin.HYPERNYM: (_means(children[has_vector], parent_vectors), wanted_synsets),
        Origin.LEXNAME: (
            _means(lexname_of[synsets.ids][named], synsets.vectors[named]),
            lexname_of[wanted_synsets],
        ),
    }

    vectors = centroids.new_zeros(len(wanted), centroids.shape[1])
    origins = torch.full((len(wanted),), Origin.NONE, dtype=torch.uint8)
    for origin, (known, ids) in evidence.items():
        missing = (origins == Origin.NONE).nonzero()[:, 0]
        found, inferred = known.find(ids[missing])
        vectors[missing[found]] = inferred
        origins[missing[found]] = origin
    return vectors, origins


def _means(groups: Tensor, vectors: Tensor) -> _Known:
    ids, rows, counts = groups.unique(return_inverse=True, return_counts=True)
    sums = vectors.new_zeros(len(ids), vectors.shape[1]).index_add_(0, rows, vectors)
    return _Known(ids, sums / counts[:, None])


@dataclass(frozen=True)
class Lmms(Method):
    """LMMS-SP by default; `profile="sum-last4", glosses="concat"` is the LMMS of 2019.

    Args:
        glosses: `average`, `concat`, `none` or `only`.
        profile: what `profile=auto` stands for, if not the paper's choice for the task.
    """

    name: str = "lmms-sp"
    glosses: str = "average"
    profile: str | None = None

    def __post_init__(self) -> None:
        check_choice("method.glosses", self.glosses, ("average", "concat", "none", "only"))
        check_choice("method.profile", self.profile or "auto", NAMES)

    def options(self) -> dict[str, str]:
        return {"glosses": self.glosses}

    def needs(self, inventory: Inventory) -> Needs:
        return Needs(centroids=self.glosses != "only", glosses=self.glosses != "none")

    def fit(self, features: Features) -> SenseVectors:
        inventory, senses = features.inventory, features.senses
        if self.glosses == "only":
            origins = torch.full(senses.shape, Origin.GLOSS, dtype=torch.uint8)
            return SenseVectors(senses, _unit(features.glosses.whole), origins)
        centroids = features.centroids
        vectors, origins = propagate(inventory, centroids.senses, centroids.vectors, senses)
        if self.glosses != "none":
            glosses = features.glosses.whole
            alone = origins == Origin.NONE
            vectors[alone], origins[alone] = glosses[alone], Origin.GLOSS
            undefined = ~torch.from_numpy(inventory.defined)[senses]
            glosses[undefined] = vectors[undefined]
            parts = _unit(vectors), _unit(glosses)
            vectors = torch.cat(parts, dim=1) if self.glosses == "concat" else vectors.add_(glosses)
        return SenseVectors(senses, _unit(vectors), origins)


def _unit(vectors: Tensor) -> Tensor:
    """Scale to unit length in place, since the vectors of all of WordNet can take gigabytes."""
    return normalize(vectors, out=vectors)
