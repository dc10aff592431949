"""Streams a chunked corpus as batches, each chunk to exactly one rank."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import torch
from pytorch_lightning import LightningDataModule
from torch import Tensor
from torch.utils.data import DataLoader, IterableDataset

from lmms_pl.corpora.chunks import Chunks
from lmms_pl.encoding.alignment import Aligner
from lmms_pl.encoding.batching import Inputs, collate, group_by_length


class Batch(NamedTuple):
    inputs: Inputs
    annotations: Tensor  # [2, annotations]: slots in `inputs.targets`, and their senses' rows
    chunk: int
    ends_chunk: bool
    subwords: int  # without padding
    progress: float  # this batch's part of all that its rank has to do


class Shard(IterableDataset[Batch]):
    """One rank's batches. Shards may be uneven or empty: nothing is repeated to level them."""

    def __init__(self, chunks: Chunks, aligner: Aligner, budget: int, own: Sequence[int]) -> None:
        self.chunks, self.aligner, self.budget, self.own = chunks, aligner, budget, own
        self.rows = {key: row for row, key in enumerate(chunks.counts)}

    def __iter__(self) -> Iterator[Batch]:
        words = sum(self.chunks.words[chunk] for chunk in self.own)
        for chunk in self.own:
            yield from self._batches(chunk, part=self.chunks.words[chunk] / words)

    def _batches(self, chunk: int, part: float) -> Iterator[Batch]:
        sentences = self.chunks.sentences(chunk)
        rows = [[self.rows[key] for key in t.keys] for s in sentences for t in s.targets]
        windows = self.aligner.windows(sentences)
        total = left = sum(len(window.ids) for window in windows)
        for group in group_by_length(windows, self.budget):
            inputs = collate(group, self.aligner.padding)
            pairs = [(slot, r) for slot, t in enumerate(inputs.targets.tolist()) for r in rows[t]]
            annotations = torch.tensor(pairs, dtype=torch.long).reshape(-1, 2).T
            subwords = sum(len(window.ids) for window in group)
            left -= subwords
            yield Batch(inputs, annotations, chunk, not left, subwords, part * subwords / total)


class SentenceDataModule(LightningDataModule):
    """Annotated sentences, one chunk in memory at a time.

    Args:
        wanted: the chunks that the ranks share.
        budget: the most subwords in a batch, padding included.
    """

    def __init__(self, chunks: Chunks, wanted: list[int], aligner: Aligner, budget: int) -> None:
        super().__init__()
        self.chunks, self.wanted, self.aligner, self.budget = chunks, wanted, aligner, budget

    def predict_dataloader(self) -> DataLoader[Batch]:
        rank, ranks = (
            (self.trainer.global_rank, self.trainer.world_size) if self.trainer else (0, 1)
        )
        shard = Shard(self.chunks, self.aligner, self.budget, self.wanted[rank::ranks])
        return DataLoader(shard, batch_size=None)
