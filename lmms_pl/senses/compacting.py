"""Making a table small enough to ship. `docs/tables.md` explains each step."""

import warnings
from dataclasses import replace

import numpy as np
import torch
from sklearn.cluster import KMeans
from sklearn.exceptions import ConvergenceWarning
from torch import Tensor
from torch.nn.functional import cosine_similarity

from lmms_pl.senses.packed import COARSE, ENTRIES, FINE, NO_TIER, PackedVectors, Tier
from lmms_pl.senses.propagation import Origin
from lmms_pl.senses.reduction import singular_axes
from lmms_pl.senses.table import BLOCK_ROWS, Affine, SenseTable

# The dimensions for each byte, in the fine tier and in the coarse one.
SPANS = (6, 18)
# Synsets serve other languages too, whose ambiguous words are not those of English.
SYNSET_SPANS = (8, 12)

_SAMPLE_ROWS = 32_768  # from which a codebook is learned
_GOLDEN_RATIO = (1 + 5**0.5) / 2


def compacted(
    table: SenseTable, dimension: int, spans: tuple[int, int] | None = None
) -> SenseTable:
    """The table with packed vectors. Its scores keep their scale, and so its temperature.

    Args:
        dimension: of the model's vectors.
    """
    if isinstance(table.vectors, PackedVectors):
        return table
    spans = spans or (SPANS if table.level == "sensekey" else SYNSET_SPANS)
    tier_of, axes = _tiers_of_rows(table), _mixed_axes(table)
    gains, tiers = torch.ones(len(tier_of)), []
    for number, span in enumerate(spans):
        rows = torch.nonzero(tier_of == number).flatten()
        vectors = table.unit_vectors(rows) @ axes
        tiers.append(tier := _quantised(vectors, span))
        for block in torch.arange(len(rows)).split(BLOCK_ROWS):
            gains[rows[block]] = 1 / cosine_similarity(tier.unpack(block), vectors[block])
    return replace(
        table,
        vectors=PackedVectors(tier_of, tuple(tiers)),
        gains=gains if table.gains is None else gains * table.gains,
        query_map=_turned(table.map_of_queries(dimension), axes),
        definitions=table.definitions and _turned(table.definitions, axes),
    )


def _tiers_of_rows(table: SenseTable) -> Tensor:
    """A sense is fine if disambiguation can set it against another of its word's."""
    inventory = table.inventory
    contested = np.array([len(inventory.candidates(lemma)) > 1 for lemma in inventory.lemmas])
    tier_of = torch.full((len(table.ids),), COARSE, dtype=torch.uint8)
    tier_of[table.rows(np.flatnonzero(contested).tolist())] = FINE
    return tier_of.masked_fill_(table.origins == Origin.NONE, NO_TIER)


def _mixed_axes(table: SenseTable) -> Tensor:
    """The vectors' principal axes, `[width, width]`, in an order that mixes major and minor ones.

    Each part of a packed vector then has a few major axes, on which its byte is mostly spent.
    """
    width = table.vectors.shape[1]
    blocks = map(table.unit_vectors, torch.arange(len(table.ids)).split(BLOCK_ROWS))
    # Any run of multiples of the golden ratio has fractional parts that are evenly spread.
    ranks = (torch.arange(width, dtype=torch.float64) * _GOLDEN_RATIO).frac().argsort().argsort()
    return singular_axes(blocks, width)[:, ranks]


def _quantised(vectors: Tensor, span: int) -> Tier:
    """Pack `[rows, width]`, by k-means within each part."""
    parts = vectors.split(span, dim=1)
    codes = torch.zeros(len(vectors), len(parts), dtype=torch.uint8)
    codebook = torch.zeros(ENTRIES, vectors.shape[1], dtype=torch.float16)
    if len(vectors) <= ENTRIES:
        codes[:], codebook[: len(vectors)] = torch.arange(len(vectors))[:, None], vectors
        return Tier(codes, codebook, span)
    sample = np.random.default_rng(0).permutation(len(vectors))[:_SAMPLE_ROWS]
    for part, own_codes, entries in zip(parts, codes.T, codebook.split(span, dim=1), strict=True):
        # Propagated senses share vectors, so there may be fewer distinct ones than entries.
        with warnings.catch_warnings(action="ignore", category=ConvergenceWarning):
            means = KMeans(ENTRIES, max_iter=25, random_state=0).fit(part.numpy()[sample])
        own_codes[:] = torch.from_numpy(means.predict(part.numpy()))
        entries[:] = torch.from_numpy(means.cluster_centers_)
    return Tier(codes, codebook, span)


def _turned(first: Affine, axes: Tensor) -> Affine:
    """A map, followed by the turn onto the axes."""
    return Affine(first.matrix @ axes, first.bias @ axes)
