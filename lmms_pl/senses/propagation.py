"""Vectors for the senses that no corpus annotates, from their relatives that one does."""

from enum import IntEnum
from typing import NamedTuple

import torch
from torch import Tensor

from lmms_pl.inventory.inventory import NO_LEXNAME, Inventory


class Origin(IntEnum):
    """What a sense's vector rests on. Stored tables hold these values.

    Of those that one method gives, the lower is the better evidence.
    """

    ANNOTATED = 0
    SYNSET = 1
    HYPERNYM = 2
    LEXNAME = 3
    GLOSS = 4
    IMPORTED = 5
    NONE = 6
    EXAMPLE = 7
    PREDICTED = 8


class _Known(NamedTuple):
    """Vectors for some senses, synsets or lexnames."""

    ids: Tensor  # [known], ascending
    vectors: Tensor  # [known, dimension]

    def find(self, ids: Tensor) -> tuple[Tensor, Tensor]:
        """Which of these ids are known, and the vectors of those."""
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
