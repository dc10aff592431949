"""Streams a corpus as batches of subwords, each chunk to exactly one rank."""

from collections.abc import Collection, Iterator, Sequence
from os import PathLike

import torch
from pytorch_lightning import LightningDataModule
from torch import Tensor
from torch.utils.data import DataLoader, IterableDataset

from lmms_pl.corpora.chunks import Chunks
from lmms_pl.corpora.corpus import Corpus
from lmms_pl.corpora.scanner import Scanner, Split
from lmms_pl.corpora.selection import corpus_named, source_for
from lmms_pl.encoders.batching import Aligner, Inputs, collate, group_by_length
from lmms_pl.encoders.devices import usual_max_tokens
from lmms_pl.encoders.pretrained import Model
from lmms_pl.lexicon.glossary import inventory_named
from lmms_pl.lexicon.inventory import Inventory
from lmms_pl.storage.cache import Cache
from lmms_pl.storage.errors import ConfigError, check_count
from lmms_pl.text.sentences import Target


class Batch:
    """Sentences of similar length, from one chunk.

    It is a plain class, so that Lightning does not look through its targets for tensors to move.
    """

    inputs: Inputs
    targets: list[Target]  # one for each of the module's vectors
    annotations: Tensor  # [2, annotations]: places among `targets`, and their senses' rows
    chunk: int
    ends_chunk: bool
    subwords: int  # without padding
    progress: float  # how much of its rank's work is done with this batch, from 0 to 1


class Shard(IterableDataset[Batch]):
    """One rank's batches. Shards may be uneven or empty: nothing is repeated to level them."""

    def __init__(
        self, text: Chunks, aligner: Aligner, max_tokens: int, chunks: Sequence[int]
    ) -> None:
        self.text, self.aligner, self.max_tokens, self.chunks = text, aligner, max_tokens, chunks
        self.rows = {key: row for row, key in enumerate(text.counts)}

    def __iter__(self) -> Iterator[Batch]:
        total, done = sum(self.text.words[chunk] for chunk in self.chunks), 0
        for chunk in self.chunks:
            for batch, share in self._batches(chunk):
                batch.progress = (done + share * self.text.words[chunk]) / total
                yield batch
            done += self.text.words[chunk]

    def _batches(self, chunk: int) -> Iterator[tuple[Batch, float]]:
        """A chunk's batches, each with the share of the chunk that is done after it."""
        sentences = self.text.sentences(chunk)
        targets = [target for sentence in sentences for target in sentence.targets]
        windows = self.aligner.windows(sentences)
        total, done = sum(len(window.ids) for window in windows), 0
        for group in group_by_length(windows, self.max_tokens):
            batch = Batch()
            batch.inputs = collate(group, self.aligner.padding)
            batch.targets = [targets[number] for number in batch.inputs.targets.tolist()]
            pairs = [(i, self.rows[key]) for i, t in enumerate(batch.targets) for key in t.keys]
            batch.annotations = torch.tensor(pairs, dtype=torch.long).reshape(-1, 2).T
            batch.subwords = sum(len(window.ids) for window in group)
            done += batch.subwords
            batch.chunk, batch.ends_chunk = chunk, done == total
            yield batch, done / total


class SenseDataModule(LightningDataModule):
    """Annotated sentences, with one chunk in memory at a time.

    `Trainer.predict` gets the training documents. `Trainer.validate` gets every tenth document,
    which is held out of those.

    Args:
        model: a name such as `distilbert`, a Hugging Face id or a folder. It gives the tokenizer.
        corpus: `semcor`, `semcor-uwa10` or `masc`; a CSV, JSON Lines or XML file; or a `Corpus`.
            Text that is already in `Chunks` serves whole for both stages.
        lemmas: keep only the annotations of these words.
        inventory: a glossary or another wordnet, in place of WordNet or the corpus's own labels.
        max_tokens: the most subwords in a batch: by default 2,048 on a CPU and 16,384 on a GPU.
        skip: chunks to leave out, since an interrupted pass has done them.
    """

    text: Chunks  # the text of the current stage
    inventory: Inventory

    def __init__(
        self,
        model: str | PathLike[str] | Model,
        corpus: str | PathLike[str] | Corpus | Chunks = "semcor",
        *,
        lemmas: Collection[str] | None = None,
        inventory: str | PathLike[str] | None = None,
        max_tokens: int | None = None,
        skip: Collection[int] = (),
    ) -> None:
        super().__init__()
        if max_tokens is not None:
            check_count("max_tokens", max_tokens)
        if not isinstance(corpus, Corpus | Chunks):
            corpus = corpus_named(corpus, lemmas)
        elif lemmas is not None:
            raise ConfigError("Give lemmas to the corpus itself, as in SemCor(lemmas=[…]).")
        self.model, self.corpus = Model.of(model), corpus
        self.max_tokens, self.skip = max_tokens, skip
        self._source = None if inventory is None else inventory_named(inventory)

    def setup(self, stage: str) -> None:
        """Load the stage's text. Every rank calls this, but only one reads the corpus."""
        if isinstance(self.corpus, Chunks):
            self.text = self.corpus
            return
        self.inventory = source_for(self.corpus, self._source).load(Cache())
        split: Split = Scanner(self.inventory, Cache()).training(self.corpus)
        self.text = split.main if stage == "predict" else split.held_out

    def predict_dataloader(self) -> DataLoader[Batch]:
        return self._shard()

    def val_dataloader(self) -> DataLoader[Batch]:
        return self._shard()

    @property
    def chunks(self) -> list[int]:
        """The chunks that the ranks share."""
        return [chunk for chunk in range(len(self.text)) if chunk not in self.skip]

    def _shard(self) -> DataLoader[Batch]:
        rank, ranks, device = 0, 1, torch.device("cpu")
        if trainer := self.trainer:
            rank, ranks = trainer.global_rank, trainer.world_size
            device = trainer.strategy.root_device
        aligner = Aligner(self.model.tokenizer, self.model.window, self.model.known_causal)
        max_tokens = self.max_tokens or usual_max_tokens(device)
        shard = Shard(self.text, aligner, max_tokens, self.chunks[rank::ranks])
        return DataLoader(shard, batch_size=None)


def data_of(trainer: object) -> SenseDataModule:
    """The `SenseDataModule` that a Trainer was given."""
    if not isinstance(data := getattr(trainer, "datamodule", None), SenseDataModule):
        raise ConfigError("Give the Trainer a SenseDataModule, and not a loader of it.")
    return data
