"""Offsetting the pull of the English word that a word of another language resembles."""

import torch
from torch import Tensor
from torch.nn.functional import normalize

from lmms_pl.senses.neighbours import Pairs

_STRENGTH = 0.2  # the most that costs nothing on the Spanish and Dutch parts of ELEXIS


def cognate_penalties(vectors: Tensor, pairs: Pairs) -> Tensor:
    """What to take off each candidate's score: `[words, candidates]`. A word's add up to zero.

    Any use of Spanish `banco` lies near all the synsets of English `bank`, since those were learned
    from that word. They make up most of its candidates' mean, so nearness to that is penalised.

    Args:
        vectors: `[pairs, width]`, each pair's candidate's.

    >>> bank, bench = [1.0, 0.0], [0.0, 1.0]
    >>> cognate_penalties(torch.tensor([bank, bank, bench]), Pairs.of([[0, 1, 2]]))
    tensor([[ 0.0298,  0.0298, -0.0596]])
    """
    sums = vectors.new_zeros(pairs.shape[0], vectors.shape[1]).index_add_(0, pairs.words, vectors)
    nearness = torch.linalg.vecdot(vectors, normalize(sums)[pairs.words])
    usual = pairs.padded(nearness, torch.nan).nanmean(dim=1)
    return _STRENGTH * pairs.padded(nearness - usual[pairs.words], 0)
