"""Making a table small enough to ship. `docs/table-format.md` explains each step."""

import warnings
from dataclasses import replace

import numpy as np
import torch
from numpy.typing import NDArray
from sklearn.cluster import KMeans
from sklearn.exceptions import ConvergenceWarning

from lmms_pl.builder.methods.regression import singular_axes
from lmms_pl.tables.packed import COARSE, ENTRIES, FINE, NO_TIER, PackedVectors, Tier
from lmms_pl.tables.rows import ArrayRows, Floats, Origin, in_blocks, normalised
from lmms_pl.tables.table import Affine, SenseTable

# The dimensions for each byte, in the fine tier and in the coarse one.
SPANS = (6, 18)
# Synsets serve other languages too, whose ambiguous words are not those of English.
SYNSET_SPANS = (8, 12)

_SAMPLE_ROWS = 32_768  # from which a codebook is learned
_GOLDEN_RATIO = (1 + 5**0.5) / 2


def compacted(table: SenseTable, spans: tuple[int, int] | None = None) -> SenseTable:
    """Return the table with packed vectors. Its scores keep their scale, and so its temperature."""
    old = table.rows.as_arrays()
    if isinstance(old.values, PackedVectors):
        return table
    spans = spans or (SPANS if table.level == "sensekey" else SYNSET_SPANS)
    tier_of, axes = _tiers_of_rows(table), _mixed_axes(table)
    gain, tiers = np.ones(len(old), np.float32) if old.gain is None else old.gain.copy(), []
    for number, span in enumerate(spans):
        rows = np.flatnonzero(tier_of == number)
        vectors = table.unit_vectors(rows) @ axes
        tiers.append(tier := _quantised(vectors, span))
        for block in in_blocks(np.arange(len(rows))):
            gain[rows[block]] /= np.vecdot(normalised(tier.unpack(block)), vectors[block])
    space = replace(
        table.space,
        query_map=_turned(table.space.explicit_query_map(), axes),
        definition_map=table.space.definition_map and _turned(table.space.definition_map, axes),
    )
    packed = ArrayRows(PackedVectors(tier_of, tuple(tiers)), old.origin, old.prior, gain)
    return replace(table, rows=packed, space=space)


def _tiers_of_rows(table: SenseTable) -> NDArray[np.uint8]:
    """Return each row's tier: `FINE` if its word has several senses, `COARSE` if it has one."""
    inventory = table.inventory
    contested = np.array([len(inventory.candidates(lemma)) > 1 for lemma in inventory.lemmas])
    tier_of = np.full(len(table.rows), COARSE, np.uint8)
    tier_of[table.rows_of(np.flatnonzero(contested))] = FINE
    tier_of[table.rows.origins(table.rows.all) == Origin.NONE] = NO_TIER
    return tier_of


def _mixed_axes(table: SenseTable) -> Floats:
    """Return the principal axes, `[width, width]`, in an order that mixes major and minor ones.

    Each part of a packed vector then has a few major axes, on which its byte is mostly spent.
    """
    # Any run of multiples of the golden ratio has fractional parts that are evenly spread.
    ranks = (np.arange(table.space.width) * _GOLDEN_RATIO % 1).argsort().argsort()
    return principal_axes(table, table.space.width)[:, ranks]


def principal_axes(table: SenseTable, count: int) -> Floats:
    """Return the first singular axes of a table's unit vectors: `[width, count]`."""
    blocks = (torch.from_numpy(table.unit_vectors(rows)) for rows in in_blocks(table.rows.all))
    return singular_axes(blocks, count).numpy()


def _quantised(vectors: Floats, span: int) -> Tier:
    """Pack `[rows, width]`, by k-means within each part."""
    parts = [slice(start, start + span) for start in range(0, vectors.shape[1], span)]
    codes = np.zeros((len(vectors), len(parts)), np.uint8)
    codebook = np.zeros((ENTRIES, vectors.shape[1]), np.float16)
    if len(vectors) <= ENTRIES:
        codes[:], codebook[: len(vectors)] = np.arange(len(vectors))[:, None], vectors
        return Tier(codes, codebook, span)
    sample = np.random.default_rng(0).permutation(len(vectors))[:_SAMPLE_ROWS]
    for number, part in enumerate(parts):
        # Propagated senses share vectors, so there may be fewer distinct ones than entries.
        with warnings.catch_warnings(action="ignore", category=ConvergenceWarning):
            means = KMeans(ENTRIES, max_iter=25, random_state=0).fit(vectors[sample, part])
        codes[:, number] = means.predict(vectors[:, part])
        codebook[:, part] = means.cluster_centers_
    return Tier(codes, codebook, span)


def _turned(first: Affine, axes: Floats) -> Affine:
    """Return the affine map that applies `first`, and then rotates onto `axes`."""
    return Affine(first.matrix @ axes, first.bias @ axes)
