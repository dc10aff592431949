"""An encoder that stays loaded, for text that comes a little at a time and is not cached."""

from collections.abc import Sequence

import torch
from torch import Tensor

from lmms_pl.corpora.sentence import Sentence
from lmms_pl.encoding.alignment import Aligner
from lmms_pl.encoding.batching import Inputs, collate, group_by_length
from lmms_pl.encoding.encoder import Encoder
from lmms_pl.encoding.hardware import Hardware
from lmms_pl.encoding.model import Model


class ResidentEncoder:
    """It runs on one device, in this process."""

    def __init__(self, model: Model, hardware: Hardware) -> None:
        self.model, self.hardware = model, hardware
        self.aligner = Aligner(model.tokenizer, model.window, model.known_causal)
        self.encoder = Encoder(model, hardware.dtype).to(hardware.kind)

    @torch.no_grad()
    def states(self, sentences: Sequence[Sentence]) -> tuple[Tensor, int]:
        """`[layers, targets, dimension]`, and the number of subwords that it took."""
        targets = sum(len(sentence.targets) for sentence in sentences)
        states = torch.zeros(self.model.layers, targets, self.model.dimension)
        windows = self.aligner.windows(sentences) if targets else []
        for group in group_by_length(windows, self.hardware.budget):
            inputs = collate(group, self.aligner.padding)
            on_device = Inputs(*(tensor.to(self.hardware.kind) for tensor in inputs))
            states.index_add_(1, inputs.targets, self.encoder(on_device).cpu())
        return states, sum(len(window.ids) for window in windows)
