"""What the centroids of its relatives say of a sense."""

import torch
from torch import Tensor
from torch.nn.functional import pad

from lmms_pl.inventory.inventory import Inventory
from lmms_pl.inventory.network import Network
from lmms_pl.senses.centroids import Centroids


class Relatives:
    """Synonyms and hypernyms; and with a network, other related synsets and derived words'."""

    def __init__(self, inventory: Inventory, network: Network | None, centroids: Centroids) -> None:
        self.centroids = centroids
        self.synset_of = torch.from_numpy(inventory.synset_of)
        kinds = [inventory.hypernyms, *((network.related, network.derived) if network else ())]
        self.links = [torch.from_numpy(links) for links in kinds]
        counted = pad(centroids.vectors[0], (0, 1), value=1.0)  # the last column counts them
        self.totals = counted.new_zeros(len(inventory.synset_names), counted.shape[1])
        self.totals.index_add_(0, self.synset_of[centroids.senses], counted)

    def of(self, senses: Tensor) -> list[Tensor]:
        """For each kind, the sum of their centroids over their number plus one.

        The one pulls the word of a single relative toward zero. A sense is not its own synonym.
        """
        own, counts = self.centroids.of(senses)
        itself = torch.cat([own, counts[:, None] > 0], dim=1)
        totals = [self.totals[self.synset_of[senses]] - itself]
        synsets, rows = self.synset_of[senses].unique(return_inverse=True)
        for links in self.links:
            sources, targets = links[:, torch.isin(links[0], synsets)]
            sums = self.totals.new_zeros(len(synsets), self.totals.shape[1])
            sums.index_add_(0, torch.searchsorted(synsets, sources), self.totals[targets])
            totals.append(sums[rows])
        return [total[:, :-1] / (total[:, -1:] + 1) for total in totals]
