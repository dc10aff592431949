"""From a definition to a sense's vector, for the senses that a table was not built with."""

from collections.abc import Sequence
from dataclasses import replace
from functools import partial

import numpy as np

from lmms_pl.disambiguate.vector_cache import GlossCache
from lmms_pl.encoders.encoder import Encoder
from lmms_pl.lexicon.inventory import Ids, Inventory
from lmms_pl.storage.threads import cached_property
from lmms_pl.tables.rows import (
    ArrayRows,
    Floats,
    LazyRows,
    NewRows,
    Origin,
    StackedRows,
    normalised,
)
from lmms_pl.tables.table import Affine, SenseTable, Space

# How many senses a map is fitted on: where their glosses are encoded already, for any other table
# that is to be stored, and for a table that lacks a map.
LARGE_SAMPLE, USUAL_SAMPLE, QUICK_SAMPLE = 50_000, 5_000, 300

_FEWEST_SENSES = 30  # with fewer, nothing is fitted
_RIDGE_PENALTY = 1.0  # on parts whose mean squared length is 1


class DefinitionEmbedder:
    """Brings definitions into a table's space, by a map that is fitted to the table's own rows."""

    # Chosen on the development data of `benchmarks.terms`.
    term_prior = 2.1  # in logits: it makes up for a vector that is only a guess
    parent_share = 0.2  # of a term's vector

    def __init__(self, table: SenseTable, encoder: Encoder) -> None:
        self.table, self.glosses = table, GlossCache(encoder, table.space)

    @cached_property
    def map(self) -> Affine:
        """The table's own map, or one that is fitted now if it carries none."""
        table = self.table
        if table.space.definition_map is not None:
            return table.space.definition_map
        senses = sample_of(table.inventory, QUICK_SAMPLE)
        glosses = self.glosses.get(table.inventory, senses.tolist())
        return fit_definition_map(table, table.rows_of(senses), glosses)

    def embed(self, glosses: Floats) -> Floats:
        """Map what `glosses.get` gives to unit vectors, `[senses, width]`."""
        return normalised(self.map.apply(np.concatenate(list(glosses), axis=1)))

    def extended_table(self, inventory: Inventory) -> SenseTable:
        """Return the table for its inventory with an overlay, whose rows are made at need."""
        table = self.table
        count = len(inventory.keys if table.level == "sensekey" else inventory.synset_names)
        make = partial(self._added_rows, inventory)
        added = LazyRows(count - len(table.rows), table.space.width, make)
        return replace(table, inventory=inventory, rows=StackedRows(table.rows, added))

    def _added_rows(self, inventory: Inventory, rows: Ids) -> NewRows:
        """An added sense's vector is its definition's, drawn a little toward its parents'."""
        table, first_added = self.table, inventory.top_senses.start
        senses = list(map(replace(table, inventory=inventory).sense_of, rows + len(table.rows)))
        parents = [inventory.senses_in(inventory.parents(inventory.synset_of[s])) for s in senses]
        needed = sorted({*senses, *(parent for some in parents for parent in some)})
        old = [sense for sense in needed if sense < first_added]
        defined = self.embed(self.glosses.get(inventory, needed[len(old) :]))
        known = np.concatenate([table.unit_vectors(table.rows_of(old)), defined])

        def vectors_of(some: Sequence[int]) -> Floats:
            return known[np.searchsorted(needed_ids, some)]

        needed_ids = np.array(needed)
        vectors = vectors_of(senses)
        for vector, above in zip(vectors, parents, strict=True):
            if above:
                vector += self.parent_share * (normalised(vectors_of(above).mean(axis=0)) - vector)
        prior = np.full(len(rows), self.term_prior * table.temperature, np.float32)
        return predicted_rows(rows, vectors, prior)


def predicted_rows(rows: Ids, vectors: Floats, prior: Floats) -> NewRows:
    origins = np.full(len(rows), Origin.PREDICTED, np.uint8)
    return NewRows(rows, ArrayRows(normalised(vectors).astype(np.float16), origins, prior))


def sample_of(inventory: Inventory, size: int) -> Ids:
    """Return senses with definitions, in ascending order. Those of ambiguous words go first."""
    shuffled = np.random.default_rng(0).permutation(np.flatnonzero(inventory.defined))
    ranked = shuffled[np.argsort(~inventory.ambiguous[shuffled], kind="stable")]
    return np.sort(ranked[:size])


def fit_definition_map(
    table: SenseTable, rows: Ids, glosses: Floats, penalty: float = _RIDGE_PENALTY
) -> Affine:
    """Fit the map from a gloss's two vectors, side by side, to its row of the table.

    It is a weighted sum of the two, which a few senses can fit, corrected by ridge regression.

    Args:
        glosses: `[2, rows, dimension]`.
    """
    # The map is affine, so its values at zero and at each unit vector say all about it.
    width = 2 * glosses.shape[2]
    basis = _parts(table.space, np.split(np.eye(1 + width, width, -1, np.float32), 2, axis=1))
    has_vector = table.rows.origins(rows) != Origin.NONE
    if has_vector.sum() < _FEWEST_SENSES:
        values = basis.mean(axis=1)
    else:
        parts, targets = (
            _parts(table.space, glosses[:, has_vector]),
            table.unit_vectors(rows[has_vector]),
        )
        centre, mean = parts.mean(axis=0), targets.mean(axis=0)
        spread = np.sqrt(parts.var(axis=0, ddof=1).sum(axis=1, keepdims=True))
        parts, basis, targets = (parts - centre) / spread, (basis - centre) / spread, targets - mean
        moments = np.vecdot(parts, targets[:, None]).sum(axis=0)
        mix = np.linalg.pinv((parts @ parts.mT).sum(axis=0), hermitian=True) @ moments
        flat = parts.reshape(len(parts), -1)
        gram = flat.T @ flat + penalty * np.eye(flat.shape[1])
        correction = np.linalg.solve(gram, flat.T @ (targets - mix @ parts)).astype(np.float32)
        values = mean + mix @ basis + basis.reshape(len(basis), -1) @ correction
    return Affine(values[1:] - values[0], values[0])


def _parts(space: Space, glosses: Floats | Sequence[Floats]) -> Floats:
    """Return the glosses in the table's space: `[senses, 2, width]`."""
    return np.stack([space.project(vectors) for vectors in glosses], axis=1)
