"""Other programs' sense vectors, read one at a time and made into a table."""

import logging
import zipfile
import zlib
from collections.abc import Collection, Iterator
from itertools import chain
from pathlib import Path
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from lmms_pl.lexicon.inventory import Inventory
from lmms_pl.lexicon.keys import normal_key
from lmms_pl.storage.errors import DataError
from lmms_pl.storage.text import UTF8, Encoding, numbered_lines, parse_number
from lmms_pl.tables.rows import ArrayRows, Origin

log = logging.getLogger(__name__)

# A vector this near unit length is one that float16 has rounded, and is kept bit for bit.
_ROUNDING = 1e-3
_LONGEST_LABEL = 10_000


class LabelledVector(NamedTuple):
    place: str  # such as `line 7`
    label: str
    vector: NDArray[np.floating]


class Imported(NamedTuple):
    level: str
    vectors: NDArray[np.float16]  # [all senses or synsets, width]; zeros where the file has none

    def rows(self, annotated: Collection[int]) -> ArrayRows:
        origins = np.full(len(self.vectors), Origin.IMPORTED, np.uint8)
        origins[list(annotated)] = Origin.ANNOTATED
        origins[~self.vectors.any(axis=1)] = Origin.NONE
        return ArrayRows(self.vectors, origins)


def import_vectors(
    path: Path, inventory: Inventory, dimension: int, model: str, encoding: Encoding = UTF8
) -> Imported:
    """The first label that the inventory knows tells whether the file has senses or synsets."""
    found: Imported | None = None
    seen: set[int] = set()
    unknown: list[str] = []
    width = 0
    for place, label, vector in _entries(path, encoding):
        width = width or _checked_width(path, len(vector), dimension, model)
        if len(vector) != width:
            raise DataError(f"{path}, {place}: {len(vector)} numbers, where others have {width}.")
        level, row = "sensekey", inventory.ids.get(normal_key(label))
        if row is None:
            level, row = "synset", inventory.synset(label)
        if row is None:
            unknown.append(label)
            continue
        if found is None:
            rows = len(inventory.keys if level == "sensekey" else inventory.synset_names)
            found = Imported(level, np.zeros((rows, width), np.float16))
        if level != found.level:
            raise DataError(f"{path}, {place}: {label} mixes sense keys and synsets in one file.")
        if row in seen:
            raise DataError(f"{path}, {place}: {label} appears twice.")
        seen.add(row)
        found.vectors[row] = _unit(vector, f"{path}, {place}")

    if unknown:
        message = (
            f"{len(unknown):,} of the {len(unknown) + len(seen):,} labels in {path} are no sense "
            f"keys or synsets of {inventory.name}, such as {unknown[0][:40]}."
        )
        if len(unknown) > len(seen):
            raise DataError(message)
        log.info("%s They are left out.", message)
    if found is None:
        raise DataError(f"{path} has no vectors.")
    return found


def _checked_width(path: Path, width: int, dimension: int, model: str) -> int:
    if width not in (dimension, 2 * dimension):
        raise DataError(
            f"The vectors in {path} have {width} dimensions, but {model} needs {dimension}, or "
            f"{2 * dimension} if concatenated. Set the model that made them."
        )
    return width


def _unit(vector: NDArray[np.floating], place: str) -> NDArray[np.floating]:
    length = float(np.linalg.norm(vector.astype(np.float64)))
    if not np.isfinite(length):
        raise DataError(f"{place}: not every number is finite.")
    return vector / length if length and abs(length - 1) > _ROUNDING else vector


def _entries(path: Path, encoding: Encoding) -> Iterator[LabelledVector]:
    binary = {".npz": _npz, ".bin": _word2vec_binary}.get(path.suffix.lower())
    return binary(path) if binary else _text(path, encoding)


def _text(path: Path, encoding: Encoding) -> Iterator[LabelledVector]:
    """A label and its numbers on each line, with or without word2vec's header."""
    lines = numbered_lines(path, encoding)
    first = next(lines, None)
    if first is None:
        return
    header = _header(first[1])
    count = 0
    for number, line in lines if header else chain([first], lines):
        label, *fields = line.split()
        try:
            vector = np.array(fields, dtype=np.float64)
        except ValueError:
            vector = np.array([parse_number(field, path, number) for field in fields])
        count += 1
        yield LabelledVector(f"line {number}", label, vector)
    if header and count != header[0]:
        raise DataError(f"{path} has {count:,} vectors, but its first line says {header[0]:,}.")


def _word2vec_binary(path: Path) -> Iterator[LabelledVector]:
    with path.open("rb") as file:
        header = _header(file.readline(100).decode("ascii", errors="replace"))
        if not header:
            raise DataError(f"{path} lacks word2vec's first line: a count and a dimension.")
        count, width = header
        if 4 * width > path.stat().st_size:
            raise DataError(f"{path} is cut short, at vector 1 of {count:,}.")
        for number in range(1, count + 1):
            label = bytearray()
            while (byte := file.read(1)) not in (b" ", b""):
                label += byte
                if len(label) > _LONGEST_LABEL:
                    raise DataError(f"{path}, vector {number:,}: it does not start with a label.")
            if len(data := file.read(4 * width)) < 4 * width:
                raise DataError(f"{path} is cut short, at vector {number:,} of {count:,}.")
            text = label.decode(errors="replace").strip()
            yield LabelledVector(f"vector {number}", text, np.frombuffer(data, "<f4"))
        if file.read(100).strip():
            raise DataError(f"{path} has more than the {count:,} vectors that it announces.")


def _header(line: str) -> list[int]:
    fields = line.split()
    return [*map(int, fields)] if len(fields) == 2 and all(map(str.isdecimal, fields)) else []


def _npz(path: Path) -> Iterator[LabelledVector]:
    """The arrays `labels` and `vectors`. `np.load` would hold all of the second in memory."""
    npy = np.lib.format
    try:
        with zipfile.ZipFile(path) as archive:
            with archive.open("labels.npy") as file:
                labels = npy.read_array(file, allow_pickle=False).astype(str).tolist()
            with archive.open("vectors.npy") as file:
                npy.read_magic(file)
                shape, by_column, dtype = npy.read_array_header_1_0(file)
                if len(shape) != 2 or shape[0] != len(labels) or by_column or dtype.kind != "f":
                    raise ValueError("`vectors` needs a row of floats, in C order, for each label")
                for number, label in enumerate(labels, 1):
                    vector = np.frombuffer(file.read(shape[1] * dtype.itemsize), dtype)
                    yield LabelledVector(f"vector {number}", label, vector)
    except (zipfile.BadZipFile, zlib.error, EOFError, KeyError, ValueError) as error:
        raise DataError(f"Cannot read `labels` and `vectors` from {path}: {error}.") from error
