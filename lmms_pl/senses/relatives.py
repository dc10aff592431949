"""What the centroids of its relatives say of a sense."""

import torch
from torch import Tensor
from torch.nn.functional import pad

from lmms_pl.inventory.inventory import Inventory
from lmms_pl.inventory.relations import Relations
from lmms_pl.senses.centroids import Centroids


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
    own, counts = centroids.of(senses)
    totals[0] -= torch.cat([own, counts[:, None] > 0], dim=1)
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
