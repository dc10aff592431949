"""Nearest-neighbour probes of how well each layer tells senses apart."""

from collections.abc import Iterator, Sequence
from typing import Any

import torch
from pytorch_lightning import Callback, LightningModule, Trainer
from torch import Tensor
from torch.nn.functional import normalize

from lmms_pl.builder.lightning.datamodule import Batch, data_of
from lmms_pl.builder.profiles import TEMPERATURES, softmax_profile
from lmms_pl.builder.sums import SenseSums
from lmms_pl.encoders.devices import place_for
from lmms_pl.lexicon.inventory import Inventory
from lmms_pl.storage.errors import ConfigError, DataError, check_choice
from lmms_pl.tables.matching import first_best
from lmms_pl.text.sentences import Target

_ROUNDING = 1e-4  # in the sum of the weights of a target's subwords


class LayerProbe(Callback):
    """Under `Trainer.validate`, scores each layer by the F1 of the nearest sense.

    It scores the targets whose senses are all in `sums`. No sense is inferred and no gloss is used,
    so the scores speak of the layers alone. Vectors that are already encoded need no Trainer: give
    them to `update`.

    Args:
        sums: each sense's sums over the training documents.
        kind: `wsd` chooses among a word's own senses, and `usm` among all.
        inventory: where a word's senses are looked up; by default the DataModule's.
    """

    def __init__(self, sums: SenseSums, kind: str = "wsd", inventory: Inventory | None = None):
        check_choice("kind", kind, TEMPERATURES)
        self.kind, self.inventory = kind, inventory
        self._vectors = sums.vectors  # a sum has the direction of its centroid
        self._lengths = torch.linalg.vector_norm(sums.vectors, dim=2).clamp_(min=1e-12)
        self._rows = {key: row for row, key in enumerate(sums.keys)}
        # For each layer: right answers, answers, and targets. It is in shared memory, since a
        # strategy that starts new processes brings back no attribute.
        self._counts = torch.zeros(len(sums.vectors), 3, dtype=torch.long).share_memory_()
        self._rank_counts = self._counts
        self._parts: dict[int, tuple[Target, Tensor]] = {}  # of targets that are not yet whole

    @property
    def targets(self) -> int:
        """The number of targets that were scored."""
        return int(self._counts[0, 2])

    @property
    def scores(self) -> list[float]:
        """Each layer's F1 as a fraction, the embedding layer first."""
        if not self.targets:
            raise DataError(
                "The probe has scored nothing. Run Trainer.validate with it, on a corpus whose "
                "tenth documents have senses that its others have too."
            )
        return [
            2 * right / (answers + targets) for right, answers, targets in self._counts.tolist()
        ]

    def weights(self, temperature: float | None = None) -> Tensor:
        """A weight for each layer: the softmax of `scores`, by default at the paper's setting."""
        if temperature is not None and not temperature > 0:
            raise ConfigError(f"temperature={temperature} must be above zero.")
        return softmax_profile(self.scores, temperature or TEMPERATURES[self.kind])

    def to(self, device: torch.device) -> None:
        """Move the sums to a device, if they fit there."""
        place = place_for(self._vectors.nbytes, device) if device.type != "cpu" else device
        self._vectors, self._lengths = self._vectors.to(place), self._lengths.to(place)

    def update(self, targets: Sequence[Target], vectors: Tensor) -> None:
        """Score some targets, given their vectors `[layers, targets, dimension]`."""
        kept = [i for i, t in enumerate(targets) if t.keys and all(k in self._rows for k in t.keys)]
        scored = [targets[i] for i in kept]
        gold = [{self._rows[key] for key in target.keys} for target in scored]
        answers = self._nearest(scored, vectors[:, kept].to(self._vectors.device))
        for counts, rows in zip(self._rank_counts, answers, strict=True):
            right = sum(row in gold_rows for row, gold_rows in zip(rows, gold, strict=True))
            counts += torch.tensor([right, len(rows) - rows.count(None), len(rows)])

    def _nearest(self, targets: Sequence[Target], vectors: Tensor) -> Iterator[list[Any]]:
        """For each layer, the row of the sums that each target gets; or None."""
        if self.kind == "usm":
            for queries, sums, lengths in zip(vectors, self._vectors, self._lengths, strict=True):
                yield (queries @ sums.T).div_(lengths).argmax(dim=1).tolist()
            return
        if (inventory := self.inventory) is None:
            raise ConfigError("Without a Trainer, a LayerProbe of kind wsd needs an inventory.")
        senses = (inventory.candidates(target.lemma, target.pos) for target in targets)
        keys = ([inventory.keys[sense] for sense in word] for word in senses)
        candidates = [[self._rows[key] for key in word if key in self._rows] for word in keys]
        pairs = [(word, *pair) for word, rows in enumerate(candidates) for pair in enumerate(rows)]
        indices = torch.tensor(pairs, dtype=torch.long).reshape(-1, 3)
        words, places, rows = indices.T.to(vectors.device)
        scores = vectors.new_full(
            (len(targets), max(map(len, candidates), default=0) or 1), -torch.inf
        )
        for queries, sums, lengths in zip(vectors, self._vectors, self._lengths, strict=True):
            scores[words, places] = (normalize(queries)[words] * sums[rows]).sum(1) / lengths[rows]
            best = zip(candidates, first_best(scores.cpu().numpy()), strict=True)
            yield [word[place] if word else None for word, place in best]

    def on_validation_start(self, trainer: Trainer, module: LightningModule) -> None:
        self.inventory = self.inventory or data_of(trainer).inventory
        self._rank_counts = torch.zeros_like(self._counts)
        self.to(module.device)

    def on_validation_batch_end(
        self, trainer: Trainer, module: LightningModule, outputs: Any, batch: Batch, *_: Any
    ) -> None:
        """A target whose subwords lie in several batches is scored once, when it is whole."""
        inputs = batch.inputs
        shares = torch.zeros(len(batch.targets)).index_add_(0, inputs.slots, inputs.weights)
        whole = shares > 1 - _ROUNDING
        self.update(
            [t for t, kept in zip(batch.targets, whole, strict=True) if kept], outputs[:, whole]
        )
        for place in (~whole).nonzero().flatten().tolist():
            number = int(inputs.targets[place])
            earlier = self._parts.get(number, (None, 0))[1]
            self._parts[number] = batch.targets[place], earlier + outputs[:, place]
        while batch.ends_chunk and self._parts:
            target, vector = self._parts.popitem()[1]
            self.update([target], vector[:, None])

    def on_validation_epoch_end(self, trainer: Trainer, module: LightningModule) -> None:
        total = trainer.strategy.reduce(self._rank_counts.to(module.device), reduce_op="sum")
        self._counts.copy_(total)
        self._rank_counts = self._counts
        self.to(torch.device("cpu"))
        for layer, score in enumerate(self.scores):
            module.log(f"probe/{self.kind}/layer_{layer}/f1", 100 * score, sync_dist=True)
