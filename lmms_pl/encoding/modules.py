"""The LightningModules. They are frozen, so they run under `Trainer.predict`."""

import math

import torch
from pytorch_lightning import LightningModule
from torch import Tensor, distributed

from lmms_pl.encoding.datamodule import Batch
from lmms_pl.encoding.devices import place_for
from lmms_pl.encoding.encoder import Encoder
from lmms_pl.encoding.model import Model

# Sums on the host go through the device in pieces of this many numbers, to be reduced.
_REDUCED_AT_ONCE = 2**26


class TargetEmbedder(LightningModule):
    """Gives each target one vector per view.

    Args:
        views: `[views, layers]`, each row a weighting of the layers. The identity keeps them apart.
    """

    def __init__(self, source: Model, weights_dtype: torch.dtype, views: Tensor) -> None:
        super().__init__()
        self.source, self.weights_dtype, self.views = source, weights_dtype, views

    def configure_model(self) -> None:
        """Each process loads its own weights, so none are sent between processes."""
        self.encoder = Encoder(self.source, self.weights_dtype)

    def on_predict_start(self) -> None:
        self.views = self.views.to(self.device)

    def predict_step(self, batch: Batch) -> Tensor:
        """`[views, targets, dimension]`."""
        vectors: Tensor = torch.tensordot(self.views, self.encoder(batch.inputs), dims=1)
        return vectors

    def teardown(self, stage: str) -> None:
        """A finished Trainer lingers in reference cycles, and would keep the weights alive."""
        del self.encoder


class SenseAccumulator(TargetEmbedder):
    """Adds up the vectors of each sense. By `on_predict_end`, `sums` covers all the ranks."""

    # A plain attribute: Lightning would overwrite a buffer with rank 0's, and a torchmetrics
    # state would be gathered, at several times its size.
    sums: Tensor  # [views, senses, dimension]

    def __init__(self, source: Model, weights_dtype: torch.dtype, views: Tensor, senses: int):
        super().__init__(source, weights_dtype, views)
        self.senses = senses

    def on_predict_start(self) -> None:
        super().on_predict_start()
        shape = len(self.views), self.senses, self.source.dimension
        place = place_for(math.prod(shape) * torch.float32.itemsize, self.device)
        self.sums = torch.zeros(shape, dtype=torch.float32, device=place)

    def predict_step(self, batch: Batch) -> Tensor:
        vectors = super().predict_step(batch)
        slots, rows = batch.annotations
        self.sums.index_add_(1, rows.to(self.sums.device), vectors[:, slots].to(self.sums.device))
        return vectors

    def on_predict_epoch_end(self) -> None:
        if self.trainer.world_size > 1:
            for piece in self.sums.view(-1).split(_REDUCED_AT_ONCE):
                total = piece.to(self.device)
                distributed.all_reduce(total)
                piece.copy_(total)

    def teardown(self, stage: str) -> None:
        super().teardown(stage)
        del self.sums
