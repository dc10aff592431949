"""Length-sorted batches under a limit on their subwords."""

from collections.abc import Iterator, Sequence
from itertools import chain, pairwise
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor

from lmms_pl.encoding.alignment import Window

# The part of a full batch that padding may take. Past it, a smaller batch is cheaper.
_MOST_PADDING = 1 / 32


class Inputs(NamedTuple):
    """Padded windows, and how to pool their subwords into one vector for each target.

    A target that spans several windows gets a part of its vector from each, and the parts add up.
    """

    ids: Tensor  # [windows, length]
    mask: Tensor  # [windows, length]
    targets: Tensor  # [targets], their numbers in the chunk
    positions: Tensor  # [shares], into the flattened ids
    slots: Tensor  # [shares], into `targets`
    weights: Tensor  # [shares]

    def halves(self) -> Iterator["Inputs"]:
        """Two batches, each with half of the windows and all the targets. Their vectors add up."""
        windows, width = self.ids.shape
        for start, stop in pairwise((0, windows // 2, windows)):
            own = (start * width <= self.positions) & (self.positions < stop * width)
            shares = self.positions[own] - start * width, self.slots[own], self.weights[own]
            yield Inputs(self.ids[start:stop], self.mask[start:stop], self.targets, *shares)


def group_by_length(
    windows: Sequence[Window], max_tokens: int, padding_is_free: bool = False
) -> Iterator[list[Window]]:
    """Groups that have at most `max_tokens` subwords once padded. A longer window goes alone."""
    group: list[Window] = []
    padding = 0
    for window in sorted(windows, key=lambda window: -len(window.ids)):
        if group:
            width = len(group[0].ids)
            padding += 0 if padding_is_free else width - len(window.ids)
            if width * (len(group) + 1) > max_tokens or padding > max_tokens * _MOST_PADDING:
                yield group
                group, padding = [], 0
        group.append(window)
    if group:
        yield group


def collate(windows: Sequence[Window], padding: int) -> Inputs:
    """Pad on the right, where it can move no position and no causal model attends to it."""
    lengths = torch.tensor([len(window.ids) for window in windows])
    width = int(lengths.max())
    ids = np.full((len(windows), width), padding, dtype=np.int64)
    for row, window in enumerate(windows):
        ids[row, : len(window.ids)] = window.ids
    flat = chain.from_iterable(share for window in windows for share in window.shares)
    places, numbers, weights = torch.from_numpy(np.fromiter(flat, np.float64)).view(-1, 3).T
    counts = torch.tensor([len(window.shares) for window in windows])
    positions = places.long() + width * torch.repeat_interleave(counts)
    targets, slots = numbers.long().unique(return_inverse=True)
    mask = (torch.arange(width) < lengths[:, None]).long()
    return Inputs(torch.from_numpy(ids), mask, targets, positions, slots, weights.float())
