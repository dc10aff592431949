"""Sense vectors, with what is needed to compare words against them."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import partial
from typing import Any, NamedTuple, Self, TypeVar

import numpy as np
from numpy.typing import ArrayLike

from lmms_pl.lexicon.inventory import Ids, Inventory
from lmms_pl.storage.errors import ConfigError
from lmms_pl.tables.rows import (
    ArrayRows,
    Floats,
    JoinedRows,
    LazyRows,
    NewRows,
    Origin,
    Rows,
    in_blocks,
    normalised,
)

LEVELS = ("sensekey", "synset", "synset-indirect")

# For a table that was not calibrated. It weighs spaCy's tags against cosines, too. With BERT-base,
# held-out SemCor fits 0.033 for `lmms-sp` and 0.038 for `smoothed`.
USUAL_TEMPERATURE = 0.035

NO_VECTOR = -100.0  # stands for the cosine of a sense that has no vector, far below any other

_PAIRS_AT_ONCE = 128  # of a word and a sense; their vectors stay in a processor's cache

_Vectors = TypeVar("_Vectors")


class Affine(NamedTuple):
    """A linear map and a shift, in arrays or in tensors."""

    matrix: Any  # [inputs, width]
    bias: Any  # [width]

    def apply(self, vectors: _Vectors) -> _Vectors:
        mapped: _Vectors = vectors @ self.matrix + self.bias
        return mapped


class ModelReference(NamedTuple):
    """The Transformer whose vectors a table was made from."""

    name: str
    version: str
    signature: str
    max_length: int | None
    dimension: int


@dataclass(frozen=True, eq=False)
class Space:
    """How the vectors of words and of definitions are brought to where a table's vectors lie."""

    layer_weights: Floats  # [layers]
    dimension: int  # of the encoder's vectors
    width: int
    query_map: Affine | None = None  # from a word's pooled vector
    definition_map: Affine | None = None  # from the two pooled vectors of a gloss
    parts: Sequence[tuple[int, float]] = ()  # of joined tables: each one's width, and its length

    def pool(self, states: Floats) -> Floats:
        """Add up the layers of `[layers, words, dimension]`. A single layer is pooled already."""
        if len(states) == 1:
            return np.asarray(states[0])
        return np.asarray(self.layer_weights @ states.swapaxes(0, 1))  # `tensordot` would copy them

    def project(self, pooled: Floats) -> Floats:
        """Map pooled vectors `[words, dimension]` to `[words, width]`."""
        if self.query_map is not None:
            return self.query_map.apply(pooled)
        # A table of concatenated vectors meets the word once in each of its halves.
        return np.tile(pooled, self.width // pooled.shape[1])

    def queries(self, states: Floats) -> Floats:
        """Return the unit vectors `[words, width]` of words' `[layers, words, dimension]`."""
        projected = self.project(self.pool(states))
        if not self.parts:
            return normalised(projected)
        widths, lengths = zip(*self.parts, strict=True)
        parts = zip(lengths, np.split(projected, np.cumsum(widths)[:-1], axis=1), strict=True)
        return np.concatenate([length * normalised(part) for length, part in parts], axis=1)

    def explicit_query_map(self) -> Affine:
        """Return what `project` does, even if that is only to repeat."""
        if self.query_map is not None:
            return self.query_map
        matrix = self.project(np.eye(self.dimension, dtype=np.float32))
        return Affine(matrix, np.zeros(self.width, np.float32))


class Calibration(NamedTuple):
    """What turns scores into probabilities. A score is a cosine plus a prior."""

    temperature: float | None = None  # dividing a word's scores by it gives logits
    none_fits_weights: Sequence[float] | None = None  # of `none_fits_features`


class Provenance(NamedTuple):
    """What a table was made from, for results and reports."""

    options: Mapping[str, str] = {}  # those that bear on its scores
    curves: Mapping[str, list[float]] = {}  # by layer: the scores of the probe behind its weights
    annotated: Sequence[int] | None = None  # the corpus's senses, if its origins may not tell
    lacking_keys: Mapping[str, Mapping[str, int]] = {}  # by corpus, those that the inventory lacks


@dataclass(frozen=True, eq=False)
class SenseTable:
    """A row for each sense of an inventory, or for each synset.

    Args:
        scorer: a user's own way to score, in place of cosines. It takes and gives what
            `similarities` does, and the table then has no vectors.
    """

    inventory: Inventory
    level: str
    rows: Rows
    space: Space
    calibration: Calibration = field(default_factory=Calibration)
    provenance: Provenance = field(default_factory=Provenance)
    model: ModelReference | None = None  # known once it is stored, or is about to be
    scorer: Callable[[Floats, Ids], Floats] | None = None

    @property
    def temperature(self) -> float:
        return self.calibration.temperature or USUAL_TEMPERATURE

    @property
    def labels(self) -> list[str]:
        """Each row's sense key, or its synset's name with underscores for any spaces."""
        inventory = self.inventory
        names = inventory.keys if self.level == "sensekey" else inventory.synset_names
        return ["_".join(name.split()) for name in names]

    def rows_of(self, senses: ArrayLike) -> Ids:
        """Return the row of each sense. In a table of synsets, it is that of its synset."""
        ids = np.asarray(senses, np.int64)
        return ids if self.level == "sensekey" else self.inventory.synset_of[ids]

    def sense_of(self, row: int) -> int:
        """Return a row's sense, or the first sense of its synset."""
        return row if self.level == "sensekey" else self.inventory.senses_in([row])[0]

    def unit_vectors(self, rows: ArrayLike) -> Floats:
        return normalised(self.rows.vectors(np.asarray(rows, np.int64)))

    def annotated_senses(self) -> Sequence[int]:
        """Return the senses that the table's corpus annotates."""
        if self.provenance.annotated is not None:
            return self.provenance.annotated
        rows = np.flatnonzero(self.rows.origins(self.rows.all) == Origin.ANNOTATED)
        return rows.tolist() if self.level == "sensekey" else self.inventory.senses_in(rows)

    def similarities(self, states: Floats, senses: Ids) -> Floats:
        """Return each word's cosine with each of its senses.

        Args:
            states: `[layers, words, dimension]`.
            senses: `[words, candidates]`, padded with -1. The result is padded with minus infinity.
        """
        if self.scorer:
            return self.scorer(states, senses)
        words, places = np.nonzero(senses >= 0)
        rows, row_of_pair = np.unique(self.rows_of(senses[words, places]), return_inverse=True)
        vectors, queries = self.rows.vectors(rows), self.space.queries(states)
        cosines = np.full(senses.shape, -np.inf, np.float32)
        for start in range(0, len(words), _PAIRS_AT_ONCE):
            part = slice(start, start + _PAIRS_AT_ONCE)
            products = np.vecdot(vectors[row_of_pair[part]], queries[words[part]])
            cosines[words[part], places[part]] = products
        is_absent = (self.rows.origins(rows) == Origin.NONE)[row_of_pair]
        cosines[words[is_absent], places[is_absent]] = NO_VECTOR
        return cosines

    def none_fits_features(self, senses: Ids, scores: Floats) -> Floats:
        """Return `[words, 4]`, from each word's best sense and its score.

        They are the score and 1, and then both again if the corpus annotates that sense.
        """
        line = np.stack([scores, np.ones_like(scores)], axis=1)
        is_annotated = self.rows.origins(self.rows_of(senses)) == Origin.ANNOTATED
        return np.concatenate([line, line * is_annotated[:, None]], axis=1)

    def at_level(self, level: str) -> Self:
        """Return this table at one of `LEVELS` or at `auto`, if it can serve that."""
        if level in (self.level, "auto"):
            return self
        if (self.level, level) != ("sensekey", "synset-indirect"):
            other = " or level=synset-indirect" if self.level == "sensekey" else ""
            raise ConfigError(f"level={level}, but the table serves level={self.level}{other}.")
        count = len(self.inventory.synset_names)
        rows = LazyRows(count, self.space.width, partial(_synset_means, self))
        annotated = self.annotated_senses()  # or finding them would make every row
        provenance = self.provenance._replace(annotated=annotated)
        return replace(self, level=level, rows=rows, provenance=provenance)


def _synset_means(table: SenseTable, synsets: Ids) -> NewRows:
    """Make indirect synset vectors: each is the mean of the vectors of its senses."""
    senses = np.array(table.inventory.senses_in(synsets))
    senses = senses[np.argsort(table.inventory.synset_of[senses], kind="stable")]
    starts = np.searchsorted(table.inventory.synset_of[senses], synsets)
    counts = np.diff(starts, append=len(senses))
    table.rows.prepare(senses)
    vectors = np.empty((len(synsets), table.space.width), np.float16)
    for block in in_blocks(np.arange(len(synsets))):
        members = senses[starts[block[0]] : starts[block[-1]] + counts[block[-1]]]
        sums = np.add.reduceat(table.rows.vectors(members), starts[block] - starts[block[0]])
        vectors[block] = normalised(sums)

    def mean(values: Floats) -> Floats:
        return np.asarray(np.add.reduceat(values, starts) / counts, np.float32)

    gain = table.rows.gain if isinstance(table.rows, ArrayRows) else None
    origins = np.minimum.reduceat(table.rows.origins(senses), starts)
    prior = mean(priors) if (priors := table.rows.priors(senses)).any() else None
    gains = None if gain is None else mean(gain[senses])
    return NewRows(synsets, ArrayRows(vectors, origins, prior, gains))


def joined(tables: Sequence[SenseTable]) -> SenseTable:
    """Join tables into one, in which a sense's logit is the mean of its logits in them.

    A word's states are then one layer: its pooled vectors under each table's model, side by side.
    """
    first = tables[0]
    if any(table.level == "sensekey" for table in tables):
        level, senses = "sensekey", np.arange(len(first.inventory.keys))
        places = [table.rows_of(senses) for table in tables]
    else:
        level, places = first.level, [first.rows.all] * len(tables)
    sharpness = np.array([1 / table.temperature for table in tables])
    shares: list[float] = (sharpness / sharpness.sum()).tolist()
    spaces, lengths = [table.space for table in tables], [share**0.5 for share in shares]
    widths = [space.width for space in spaces]
    space = Space(
        layer_weights=np.ones(1, np.float32),
        dimension=sum(space.dimension for space in spaces),
        width=sum(widths),
        query_map=_side_by_side([space.explicit_query_map() for space in spaces]),
        definition_map=_joined_definition_map(spaces, lengths),
        parts=list(zip(widths, lengths, strict=True)),
    )
    temperatures, weights = zip(*(table.calibration for table in tables), strict=True)
    calibration = Calibration(
        float(1 / sharpness.mean()) if all(temperatures) else None,
        np.mean(weights, axis=0).tolist() if all(weights) else None,
    )
    rows = JoinedRows([table.rows for table in tables], places, widths, shares)
    return SenseTable(first.inventory, level, rows, space, calibration, _joined_provenance(tables))


def _joined_provenance(tables: Sequence[SenseTable]) -> Provenance:
    """An option on which the tables differ has the value of each."""
    values: dict[str, dict[str, None]] = {}
    for name, value in (option for table in tables for option in table.provenance.options.items()):
        values.setdefault(name, {})[value] = None
    options = {name: " + ".join(distinct) for name, distinct in values.items()}
    annotated = sorted({sense for table in tables for sense in table.annotated_senses()})
    lacking = {k: v for table in tables for k, v in table.provenance.lacking_keys.items()}
    return Provenance(options, {}, annotated, lacking)


def _side_by_side(maps: Sequence[Affine]) -> Affine:
    from scipy.linalg import block_diag  # slow to import

    matrices, biases = zip(*maps, strict=True)
    return Affine(block_diag(*matrices), np.concatenate(biases))


def _joined_definition_map(spaces: Sequence[Space], lengths: Sequence[float]) -> Affine | None:
    """Return the map from a gloss's two joined vectors, if every table has its own map."""
    wholes, heads = list[Affine](), list[Affine]()
    for space, length in zip(spaces, lengths, strict=True):
        if space.definition_map is None:
            return None
        matrix, bias = (length * array for array in space.definition_map)
        for maps, half in zip((wholes, heads), np.split(matrix, 2), strict=True):
            maps.append(Affine(half, bias))
    whole, head = _side_by_side(wholes), _side_by_side(heads)
    return Affine(np.concatenate([whole.matrix, head.matrix]), whole.bias)
