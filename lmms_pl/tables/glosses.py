"""The vectors of definitions, for senses that a stored table lacks."""

from dataclasses import dataclass
from typing import Protocol

import torch
from torch import Tensor

from lmms_pl.corpora.glosses import shared_gloss_sentences
from lmms_pl.encoding.encoder import Encoder
from lmms_pl.inventory.inventory import Inventory
from lmms_pl.meter import Meter
from lmms_pl.senses.definitions import QUICK_SAMPLE, fit_definitions, sample_of
from lmms_pl.senses.method import Glosses
from lmms_pl.senses.scorer import Scorer
from lmms_pl.senses.table import Affine, as_table

_GLOSSES_AT_ONCE = 512


class GlossSource(Protocol):
    def get(self, inventory: Inventory, senses: Tensor, weights: Tensor) -> Glosses:
        """The glosses of inventory ids in ascending order, under layer weights `[layers]`."""


@dataclass(frozen=True)
class FreshGlosses:
    """Encodes glosses whenever they are asked for, and keeps nothing."""

    encoder: Encoder

    def get(self, inventory: Inventory, senses: Tensor, weights: Tensor) -> Glosses:
        meter, pooled = Meter(f"Encoding {len(senses):,} definitions", len(senses)), []
        for part in senses.split(_GLOSSES_AT_ONCE):
            states = self.encoder.encode([*shared_gloss_sentences(inventory, part.tolist())])
            pooled.append(torch.tensordot(weights, states, dims=1))
            meter.advance(len(part))
        meter.finish()
        vectors = torch.cat(pooled)
        return Glosses(whole=vectors[0::2], head=vectors[1::2])


def map_from_definitions(scorer: Scorer, encoder: Encoder) -> Affine:
    """A table's map from definitions, or one that is fitted now if it carries none."""
    if (table := as_table(scorer.covering([]))).definitions:
        return table.definitions
    senses = sample_of(table.inventory, QUICK_SAMPLE)
    glosses = FreshGlosses(encoder).get(table.inventory, senses, table.weights)
    return fit_definitions(as_table(scorer.covering(senses.tolist())), senses, glosses)
