"""The LightningModule. It is frozen, so it runs under `Trainer.predict` and `Trainer.validate`."""

import math
import os
import weakref
from contextlib import nullcontext
from os import PathLike
from pathlib import Path
from tempfile import gettempdir
from uuid import uuid4

import torch
from pytorch_lightning import Callback, LightningModule
from torch import Tensor, distributed

from lmms_pl.builder.lightning.datamodule import Batch, data_of
from lmms_pl.builder.lightning.progress import Throughput
from lmms_pl.builder.sums import SenseSums
from lmms_pl.encoders.devices import PRECISIONS, choose_dtype, place_for
from lmms_pl.encoders.pretrained import Model
from lmms_pl.encoders.transformer import TransformerEncoder
from lmms_pl.storage.errors import ConfigError, check_choice

# Sums on the host go through the device in pieces of this many numbers, to be reduced.
_REDUCED_AT_ONCE = 2**26


class SenseAccumulator(LightningModule):
    """A frozen Transformer that adds up the vectors of each sense, at each layer.

    After `Trainer.predict`, on any devices, `compute` gives the sums of all the ranks. Under
    `Trainer.validate` it only encodes. In both, callbacks get each batch's vectors as `outputs`,
    `[layers, targets, dimension]`; the Trainer keeps none, as they would fill the memory.

    Args:
        model: a name such as `distilbert`, a Hugging Face id or a folder.
        precision: of the weights: `32`, `bf16` or `int8`. `auto` is bf16 if the Trainer's
            precision asks for it, or else the fastest that is known to keep the model's answers.
            Sums are always float32.
        layer_weights: `[rows, layers]`, to keep a weighted sum for each row in place of the layers.
        save_to: a file to write the sums to, which `SenseSums.load` reads.
    """

    # A plain attribute: Lightning would overwrite a buffer with rank 0's, and a torchmetrics
    # state would be gathered, at several times its size.
    sums: Tensor  # [layers, senses, dimension], this rank's until the pass ends
    encoder: TransformerEncoder  # during a pass

    def __init__(
        self,
        model: str | PathLike[str] | Model,
        *,
        precision: int | str = "auto",
        layer_weights: Tensor | None = None,
        save_to: Path | None = None,
    ) -> None:
        super().__init__()
        check_choice("precision", precision, PRECISIONS)
        self.source, self.precision = Model.of(model), precision
        self.layer_weights, self.save_to = layer_weights, save_to and Path(save_to)
        self._result: SenseSums | None = None
        # A strategy that starts new processes brings back no attribute. So they hand over the sums
        # in a file, and the count in shared memory.
        self._maker = os.getpid()
        self._handover = Path(gettempdir(), f"lmms-pl-{uuid4().hex}.safetensors")
        self._subwords = torch.zeros((), dtype=torch.long).share_memory_()
        weakref.finalize(self, _remove, self._handover, self._maker)

    @property
    def subwords(self) -> int:
        """The number of subwords that the last pass encoded, on all the ranks."""
        return int(self._subwords)

    def compute(self) -> SenseSums:
        """The sums of the last `Trainer.predict`."""
        if self._handover.exists():
            mapped = SenseSums.load(self._handover)
            self._result = SenseSums(mapped.keys, mapped.counts.clone(), mapped.vectors.clone())
            del mapped  # Windows cannot delete a mapped file
            self._handover.unlink()
        elif self._result is None and self.save_to and self.save_to.exists():
            self._result = SenseSums.load(self.save_to)
        if self._result is None:
            raise ConfigError("There are no sums yet: run Trainer.predict(module, data) first.")
        return self._result

    def __getstate__(self) -> dict[str, object]:
        return super().__getstate__() | {"_result": None}  # gigabytes that no other process needs

    def configure_callbacks(self) -> Callback:
        return Throughput()

    def setup(self, stage: str) -> None:
        if data_of(self.trainer).model.name != self.source.name:
            raise ConfigError("Give the SenseDataModule and the SenseAccumulator the same model.")
        asked = self.precision == "auto" and self.trainer.precision.startswith("bf16")
        dtype = choose_dtype("bf16" if asked else self.precision, self.device, self.source.name)
        self.encoder = TransformerEncoder(self.source, self.device, dtype)
        self._rank_subwords = 0

    def on_predict_start(self) -> None:
        self.trainer.predict_loop.return_predictions = False
        layers = self.source.layers if self.layer_weights is None else len(self.layer_weights)
        shape = layers, len(data_of(self.trainer).text.counts), self.source.dimension
        place = place_for(math.prod(shape) * torch.float32.itemsize, self.device)
        with torch.inference_mode(False):  # or the sums would refuse changes after the pass
            self.sums = torch.zeros(shape, dtype=torch.float32, device=place)

    def predict_step(self, batch: Batch) -> Tensor:
        vectors, place = self.validation_step(batch), self.sums.device
        targets, rows = batch.annotations
        self.sums.index_add_(1, rows.to(place), vectors[:, targets].to(place))
        return vectors

    def validation_step(self, batch: Batch) -> Tensor:
        self._rank_subwords += batch.subwords
        kind = self.device.type  # a trainer's autocast would round the float32 sums
        with (
            torch.autocast(kind, enabled=False)
            if torch.is_autocast_enabled(kind)
            else nullcontext()
        ):
            vectors = self.encoder.encode_batch(batch.inputs)
            if self.layer_weights is None:
                return vectors
            pooled: Tensor = torch.tensordot(self.layer_weights.to(vectors), vectors, dims=1)
            return pooled

    def on_validation_epoch_end(self) -> None:
        self._count_subwords()

    def on_predict_epoch_end(self) -> None:
        self._count_subwords()
        if self.trainer.world_size > 1:
            for piece in self.sums.view(-1).split(_REDUCED_AT_ONCE):
                total = piece.to(self.device)
                distributed.all_reduce(total)
                piece.copy_(total)
        counts = data_of(self.trainer).text.counts
        with torch.inference_mode(False):
            totals = torch.tensor([*counts.values()], dtype=torch.long)
            self._result = SenseSums(list(counts), totals, self.sums.cpu())
        if self.save_to:
            if self.trainer.is_global_zero:
                self._result.save(self.save_to)
        elif os.getpid() != self._maker and self.trainer.local_rank == 0:
            self._result.save(self._handover, private=True)

    def teardown(self, stage: str) -> None:
        """Free the device: a finished Trainer lingers in reference cycles, and its module too."""
        vars(self).pop("sums", None)
        del self.encoder

    def _count_subwords(self) -> None:
        rank_subwords = torch.tensor(self._rank_subwords, device=self.device)
        self._subwords.copy_(self.trainer.strategy.reduce(rank_subwords, reduce_op="sum"))


def _remove(file: Path, maker: int) -> None:
    if os.getpid() == maker:  # and not a forked copy, which has only just written it
        file.unlink(missing_ok=True)
