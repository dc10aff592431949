"""One node's share of a pass."""

import json
from dataclasses import asdict, dataclass, replace
from pathlib import Path
from typing import Self
from uuid import uuid4

import torch
from pytorch_lightning import Callback
from torch import Tensor

from lmms_pl.callbacks.progress import ProgressBar
from lmms_pl.callbacks.writers import SubwordCounter, SumsWriter, VectorWriter
from lmms_pl.corpora.chunks import Chunks
from lmms_pl.encoding.alignment import Aligner
from lmms_pl.encoding.datamodule import SentenceDataModule
from lmms_pl.encoding.hardware import Hardware
from lmms_pl.encoding.model import Model
from lmms_pl.encoding.modules import SenseAccumulator, TargetEmbedder
from lmms_pl.encoding.parts import Parts
from lmms_pl.encoding.vectors import TargetVectors
from lmms_pl.errors import ConfigError
from lmms_pl.storage.files import read_json


@dataclass(frozen=True)
class Order:
    """To encode some chunks of a text, into a folder.

    Args:
        views: `[views, layers]`.
        summed: keep a sum for each sense, and not a vector for each target.
    """

    model: Model
    hardware: Hardware
    text: Chunks
    chunks: list[int]
    views: Tensor
    summed: bool
    folder: Path

    def carry_out(self, label: str | None = None) -> int:
        """Returns the number of subwords. Progress is shown if there is a `label`."""
        if not self.chunks:
            return 0
        model, dtype, name = self.model, self.hardware.dtype, uuid4().hex
        counter = SubwordCounter(self.folder / f"{name}.json")
        callbacks: list[Callback] = [counter, *([ProgressBar(label)] if label else [])]
        if self.summed:
            module: TargetEmbedder = SenseAccumulator(
                model, dtype, self.views, len(self.text.counts)
            )
            callbacks.append(SumsWriter(Parts(self.folder), name, self.chunks))
        else:
            module = TargetEmbedder(model, dtype, self.views)
            callbacks.append(VectorWriter(TargetVectors(self.text, self.folder)))
        aligner = Aligner(model.tokenizer, model.window, model.known_causal)
        data = SentenceDataModule(self.text, self.chunks, aligner, self.hardware.budget)
        self.hardware.predict(module, data, callbacks)
        subwords: int = read_json(counter.path)
        counter.path.unlink()
        return subwords

    def to_json(self) -> str:
        """With the very weights and precision that this node has."""
        model, precision = self.model, self.hardware.settled_precision
        return json.dumps(
            {
                "model": asdict(model) | {"revision": None if model.is_local else model.version},
                "hardware": asdict(replace(self.hardware, precision=precision)),
                "text": str(self.text.folder.absolute()),
                "chunks": self.chunks,
                "views": self.views.tolist(),
                "summed": self.summed,
                "folder": str(self.folder.absolute()),
            }
        )

    @classmethod
    def from_json(cls, message: str) -> Self:
        fields = json.loads(message)
        text, folder = Path(fields["text"]), Path(fields["folder"])
        if not folder.is_dir():
            raise ConfigError(
                f"It cannot see {folder}. LMMS_CACHE must be shared by all the nodes."
            )
        model, hardware = Model(**fields["model"]), Hardware(**fields["hardware"])
        views, summed = torch.tensor(fields["views"]), fields["summed"]
        return cls(model, hardware, Chunks.open(text), fields["chunks"], views, summed, folder)
