"""The rows of a sense table: held in arrays, made on demand, or drawn from other tables."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from enum import IntEnum
from itertools import pairwise
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from lmms_pl.lexicon.inventory import Ids
from lmms_pl.storage.threads import cached_property
from lmms_pl.tables.packed import PackedVectors

Floats = NDArray[np.float32]
Origins = NDArray[np.uint8]

BLOCK_ROWS = 1024  # work on a whole table goes so many at a time, which fit a processor's cache


class Origin(IntEnum):
    """What a sense's vector rests on. Stored tables hold these values.

    Of those that one method gives, the lower is the better evidence.
    """

    ANNOTATED = 0
    SYNSET = 1
    HYPERNYM = 2
    LEXNAME = 3
    GLOSS = 4
    IMPORTED = 5
    NONE = 6
    EXAMPLE = 7
    PREDICTED = 8


class Rows(ABC):
    """Each row has a vector, a prior and an origin. The methods take an array of row numbers."""

    @abstractmethod
    def __len__(self) -> int: ...

    @abstractmethod
    def vectors(self, rows: Ids) -> Floats:
        """Return `[rows, width]`. A vector's product with one of unit length is their cosine.

        A packed vector is a little longer than 1 to that end, and a missing one is all zeros.
        """

    @abstractmethod
    def priors(self, rows: Ids) -> Floats:
        """Return what is added to each row's cosines, for the frequency of its sense."""

    @abstractmethod
    def origins(self, rows: Ids) -> Origins:
        """Return each row's `Origin`."""

    def prepare(self, rows: Ids) -> None:  # noqa: B027
        """Make those rows that are made on demand. All at once is faster than one by one."""

    def cosines(self, unit: Floats) -> Floats:
        """Return every row's cosine with a vector of unit length."""
        self.prepare(self.all)
        return np.concatenate([self.vectors(rows) @ unit for rows in in_blocks(self.all)])

    def as_arrays(self) -> "ArrayRows":
        """Return all the rows, in the form in which they are stored."""
        raise NotImplementedError(f"{type(self).__name__} cannot be stored.")

    @property
    def all(self) -> Ids:
        return np.arange(len(self))


@dataclass(frozen=True, eq=False)
class ArrayRows(Rows):
    """Rows in memory, or mapped from a file."""

    values: NDArray[np.float16] | PackedVectors  # of unit length, or zeros
    origin: Origins
    prior: Floats | None = None
    gain: Floats | None = None  # packing adds noise, which shrinks cosines; this restores them

    def __len__(self) -> int:
        return len(self.origin)

    def vectors(self, rows: Ids) -> Floats:
        values = self.values
        found = values.unpack(rows) if isinstance(values, PackedVectors) else _widened(values[rows])
        # Float16 leaves a length a little off 1, which could swap two senses.
        found *= ((1 if self.gain is None else self.gain[rows]) / _lengths(found))[:, None]
        return found

    def priors(self, rows: Ids) -> Floats:
        return np.zeros(len(rows), np.float32) if self.prior is None else self.prior[rows]

    def origins(self, rows: Ids) -> Origins:
        return self.origin[rows]

    def cosines(self, unit: Floats) -> Floats:
        if not isinstance(self.values, PackedVectors):
            return super().cosines(unit)
        cosines = self.values.cosines(unit)
        return cosines if self.gain is None else cosines * self.gain

    def as_arrays(self) -> "ArrayRows":
        return self

    def halves(self) -> NDArray[np.float16]:
        """Return all the vectors at unit length, in float16."""
        if not isinstance(self.values, PackedVectors):
            return self.values
        blocks = (normalised(self.vectors(rows)) for rows in in_blocks(self.all))
        return np.concatenate([block.astype(np.float16) for block in blocks])


class NewRows(NamedTuple):
    """Rows that have just been made."""

    numbers: Ids
    arrays: ArrayRows


class LazyRows(Rows):
    """Rows that are made when they are first read, so that a short text costs only its own senses.

    They are kept in float16, as they would be stored, so a stored table gives the same answers.

    Args:
        make: given row numbers in ascending order, it makes at least those rows.
    """

    def __init__(self, count: int, width: int, make: Callable[[Ids], NewRows]) -> None:
        self._make, self._is_made = make, np.zeros(count, bool)
        self._values = np.zeros((count, width), np.float16)  # which takes no memory until it is set
        self._origin = np.full(count, Origin.NONE, np.uint8)
        self._optional: dict[str, Floats] = {}

    def __len__(self) -> int:
        return len(self._is_made)

    def prepare(self, rows: Ids) -> None:
        if len(missing := rows[~self._is_made[rows]]):
            self.add(self._make(np.unique(missing)))

    def add(self, new: NewRows) -> None:
        numbers, arrays = new
        self._values[numbers], self._origin[numbers] = arrays.halves(), arrays.origin
        for name, values in (("prior", arrays.prior), ("gain", arrays.gain)):
            if values is not None:
                self._optional.setdefault(name, np.zeros(len(self), np.float32))[numbers] = values
        self._is_made[numbers] = True

    def vectors(self, rows: Ids) -> Floats:
        return self._with(rows).vectors(rows)

    def priors(self, rows: Ids) -> Floats:
        return self._with(rows).priors(rows)

    def origins(self, rows: Ids) -> Origins:
        return self._with(rows).origins(rows)

    def as_arrays(self) -> ArrayRows:
        return self._with(self.all)

    def _with(self, rows: Ids) -> ArrayRows:
        self.prepare(rows)
        return ArrayRows(self._values, self._origin, **self._optional)


@dataclass(frozen=True, eq=False)
class StackedRows(Rows):
    """The rows of one table, and after them some more, such as those of a user's terms."""

    first: Rows
    added: Rows

    def __len__(self) -> int:
        return len(self.first) + len(self.added)

    def prepare(self, rows: Ids) -> None:
        self.first.prepare(rows[rows < len(self.first)])
        self.added.prepare(rows[rows >= len(self.first)] - len(self.first))

    def vectors(self, rows: Ids) -> Floats:
        return self._merged(rows, self.first.vectors, self.added.vectors)

    def priors(self, rows: Ids) -> Floats:
        return self._merged(rows, self.first.priors, self.added.priors)

    def origins(self, rows: Ids) -> Origins:
        return self._merged(rows, self.first.origins, self.added.origins)

    def cosines(self, unit: Floats) -> Floats:
        return np.concatenate([self.first.cosines(unit), self.added.cosines(unit)])

    def _merged(self, rows: Ids, *read: Callable[[Ids], NDArray[Any]]) -> NDArray[Any]:
        is_added = rows >= len(self.first)
        first, added = read[0](rows[~is_added]), read[1](rows[is_added] - len(self.first))
        merged = np.empty((len(rows), *first.shape[1:]), first.dtype)
        merged[~is_added], merged[is_added] = first, added
        return merged


@dataclass(frozen=True, eq=False)
class JoinedRows(Rows):
    """The rows of several tables side by side, so that a cosine is a weighted mean of theirs."""

    members: Sequence[Rows]
    places: Sequence[Ids]  # for each member, where it has each row
    widths: Sequence[int]
    shares: Sequence[float]  # they add up to 1

    def __len__(self) -> int:
        return len(self.places[0])

    def prepare(self, rows: Ids) -> None:
        for member, places, _ in self._parts:
            member.prepare(places[rows])

    def vectors(self, rows: Ids) -> Floats:
        parts = (share**0.5 * member.vectors(places[rows]) for member, places, share in self._parts)
        return np.concatenate(list(parts), axis=1)

    def priors(self, rows: Ids) -> Floats:
        parts = [share * member.priors(places[rows]) for member, places, share in self._parts]
        return np.asarray(np.sum(parts, axis=0))

    def origins(self, rows: Ids) -> Origins:
        """A row has its best origin, and lacks a vector only if every member does."""
        origins = np.stack([member.origins(places[rows]) for member, places, _ in self._parts])
        lacking = origins == Origin.NONE
        best = np.where(lacking, max(Origin), origins).min(axis=0)
        return np.where(lacking.all(axis=0), Origin.NONE, best).astype(np.uint8)

    def cosines(self, unit: Floats) -> Floats:
        total = np.zeros(len(self), np.float32)
        bounds = pairwise(np.cumsum([0, *self.widths]))
        for (member, places, share), (start, end) in zip(self._parts, bounds, strict=True):
            length = float(np.linalg.norm(part := unit[start:end]))
            total += share**0.5 * length * member.cosines(normalised(part))[places]
        return total

    @cached_property
    def _parts(self) -> list[tuple[Rows, Ids, float]]:
        return list(zip(self.members, self.places, self.shares, strict=True))


def in_blocks(rows: Ids) -> list[Ids]:
    return np.split(rows, range(BLOCK_ROWS, len(rows), BLOCK_ROWS))


def normalised(vectors: Floats) -> Floats:
    """Scale the last axis to unit length. Zeros stay as they are.

    >>> normalised(np.array([[0, -4], [0, 0]], np.float32)).tolist()
    [[0.0, -1.0], [0.0, 0.0]]
    """
    return np.asarray(vectors / _lengths(vectors)[..., None])


def _lengths(vectors: Floats) -> Floats:
    return np.asarray(np.maximum(np.sqrt(np.vecdot(vectors, vectors)), 1e-12))


def _widened(halves: NDArray[np.float16]) -> Floats:
    """Convert finite float16 to float32 by moving its bits, four times as fast as NumPy does."""
    bits = halves.view(np.int16).astype(np.int32)
    bits <<= 13
    bits &= ~np.int32(0x70000000)  # the copies of the sign that have landed in the exponent
    floats = bits.view(np.float32)
    floats *= np.float32(2.0 ** (127 - 15))  # the difference of the two exponents' biases
    return floats
