"""A sense table as a folder that stands alone. `docs/table-format.md` states the format.

Every later release must open what this one writes: change the format only with a migration.
"""

import json
import shutil
from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray
from safetensors import SafetensorError

from lmms_pl.lexicon.inventory import FILES as INVENTORY_FILES
from lmms_pl.lexicon.inventory import Inventory
from lmms_pl.lexicon.language_codes import ENGLISH
from lmms_pl.storage.arrays import map_arrays, write_arrays
from lmms_pl.storage.cache import digest
from lmms_pl.storage.checksums import CHECKSUMS, damage, write_checksums
from lmms_pl.storage.errors import ConfigError, DataError
from lmms_pl.storage.files import read_json, read_xz, staged, write_json, write_text, write_xz
from lmms_pl.storage.folders import BUNDLED_FOLDER, MULTILINGUAL_FOLDER
from lmms_pl.storage.gc_pause import collector_paused
from lmms_pl.tables.card import card, notice
from lmms_pl.tables.packed import ENTRIES, PackedVectors, Tier
from lmms_pl.tables.rows import ArrayRows
from lmms_pl.tables.table import (
    LEVELS,
    Affine,
    Calibration,
    ModelReference,
    Provenance,
    SenseTable,
    Space,
)

FULL, COMPACT = 1, 2  # the formats

MANIFEST, EXAMPLES = "table.json", "inventory/examples.json.xz"
CARD, NOTICE = "README.md", "NOTICE.txt"

# The files that a table of each format must have.
FILES = {
    FULL: (MANIFEST, "table.safetensors", *(f"inventory/{name}" for name in INVENTORY_FILES)),
    COMPACT: (MANIFEST, "table.safetensors", *(f"inventory/{name}.xz" for name in INVENTORY_FILES)),
}
# All that a table's folder may hold.
CONTENTS = (
    *dict.fromkeys(FILES[FULL] + FILES[COMPACT]),
    "inventory",
    EXAMPLES,
    CHECKSUMS,
    CARD,
    NOTICE,
)
# What `SenseTagger.save` puts beside those. They are there to be edited, and so have no checksums.
TERMS, CORRECTIONS = LESSONS = "terms.jsonl", "corrections.jsonl"

_TIERS = ("fine", "coarse")
_DAMAGE = (OSError, ValueError, KeyError, TypeError, IndexError, SafetensorError)


_Arrays = dict[str, NDArray[Any]]


class TableSummary(NamedTuple):
    """What `table.json` says, which is read without the rest."""

    model: ModelReference
    level: str


def save_table(table: SenseTable, folder: Path, private: bool = False) -> None:
    """Write every row, in the format that the vectors call for.

    Args:
        private: make a new folder readable by its owner alone.
    """
    assert table.model, "a stored table names its model"
    rows, inventory = table.rows.as_arrays(), table.inventory
    packed = isinstance(rows.values, PackedVectors)
    manifest: dict[str, Any] = {
        "format": COMPACT if packed else FULL,
        "level": table.level,
        "model": table.model._asdict(),
        "layer_weights": table.space.layer_weights.tolist(),
        "temperature": table.calibration.temperature,
        "fitness": table.calibration.none_fits_weights,
        "inventory": {"name": inventory.name, "fingerprint": inventory.fingerprint},
        "made_with": dict(table.provenance.options),
    }
    if inventory.language != ENGLISH:
        manifest["language"] = inventory.language
    if isinstance(rows.values, PackedVectors):
        manifest["spans"] = dict(zip(_TIERS, (t.span for t in rows.values.tiers), strict=True))
    readme = card(manifest, len(rows), inventory.language)
    licences = notice(manifest, inventory.credits)
    with staged(folder, private) as draft:
        (draft / "inventory").mkdir(parents=True)
        inventory.save(draft / "inventory", compressed=packed)
        if any(examples := list(inventory.examples)):
            write_xz(draft / EXAMPLES, json.dumps(examples, separators=(",", ":")).encode())
        write_arrays(draft / "table.safetensors", _arrays(rows, table.space))
        write_json(
            draft / MANIFEST, manifest | {"card": digest(readme), "notice": digest(licences)}
        )
        write_checksums(draft)
        write_text(draft / CARD, readme)  # after the checksums, since these may be edited
        write_text(draft / NOTICE, licences)


def open_table(folder: Path) -> SenseTable:
    """Open a stored table. Its vectors are mapped into memory, and read only as they are used."""
    manifest = _manifest(folder)
    if (folder / CHECKSUMS).exists() and (found := damage(folder)):
        raise _damaged(folder, ValueError(found))
    try:
        holder = BUNDLED_FOLDER if folder == MULTILINGUAL_FOLDER else folder
        inventory = Inventory.load(holder / "inventory", manifest["format"] == COMPACT)
        examples = partial(_examples, folder, inventory.fingerprint, len(inventory.synset_names))
        return _table(folder, manifest, replace(inventory, read_examples=examples))
    except _DAMAGE as error:
        raise _damaged(folder, error) from error


def copy_table(source: Path, folder: Path, credits: Sequence[str]) -> None:
    """Copy a stored table's files. One that has no notice gets one, with these credits."""
    for name in CONTENTS:
        if (source / name).is_file():
            (folder / name).parent.mkdir(parents=True, exist_ok=True)
            shutil.copyfile(source / name, folder / name)
    if not (folder / NOTICE).exists():
        write_text(folder / NOTICE, notice(_manifest(source), credits))


def summary_of(folder: Path) -> TableSummary:
    manifest = _manifest(folder)
    try:
        return TableSummary(ModelReference(**manifest["model"]), manifest["level"])
    except _DAMAGE as error:
        raise _damaged(folder, error) from error


@collector_paused()
def _examples(table_folder: Path, fingerprint: str, synsets: int) -> list[list[str]]:
    """Read each synset's examples: the table's own, or else the bundled table's if those fit."""
    for folder in (table_folder, BUNDLED_FOLDER):
        try:
            has_them = (folder / EXAMPLES).is_file()
            if has_them and _manifest(folder)["inventory"]["fingerprint"] == fingerprint:
                examples: list[list[str]] = json.loads(read_xz(folder / EXAMPLES))
                if len(examples) != synsets:
                    raise ValueError("its files do not belong together")
                return examples
        except _DAMAGE as error:
            raise _damaged(folder, error) from error
    return []


def lessons_in(folder: Path) -> dict[str, bytes]:
    """The contents of those of `LESSONS` that a folder has."""
    return {name: (folder / name).read_bytes() for name in LESSONS if (folder / name).is_file()}


def files_of(folder: Path) -> tuple[str, ...]:
    """The files that a table must have, by the format that its `table.json` states."""
    return FILES[_manifest(folder)["format"]]


def check_card_unedited(folder: Path) -> None:
    """Refuse to replace a table whose README or notice holds somebody's own words."""
    for name, field in ((CARD, "card"), (NOTICE, "notice")):
        if (folder / name).exists():
            text = (folder / name).read_text(encoding="utf-8", errors="replace")
            if digest(text) != _manifest(folder).get(field):
                raise ConfigError(
                    f"output={folder} has a {name} that you have edited. Move it, or name a new "
                    "folder."
                )


def _manifest(folder: Path) -> Any:
    if not (folder / MANIFEST).is_file():
        raise DataError(
            f"table={folder} is not a sense table: a folder with table.json, "
            "which task=embed and task=import write."
        )
    try:
        manifest = read_json(folder / MANIFEST)
        known = (found := manifest["format"]) in FILES
    except _DAMAGE as error:
        raise _damaged(folder, error) from error
    if not known:
        raise DataError(f"The table {folder} is in format {found}. Upgrade lmms_pl to open it.")
    return manifest


def _arrays(rows: ArrayRows, space: Space) -> _Arrays:
    floats = {"prior": rows.prior, "gains": rows.gain}
    for name, affine in (("query", space.query_map), ("definition", space.definition_map)):
        if affine is not None:
            floats |= {f"{name}_matrix": affine.matrix, f"{name}_bias": affine.bias}
    kind = np.float16 if isinstance(rows.values, PackedVectors) else np.float32
    arrays: _Arrays = {name: x.astype(kind) for name, x in floats.items() if x is not None}
    if not isinstance(rows.values, PackedVectors):
        return arrays | {"origins": rows.origin, "vectors": rows.values}
    for name, tier in zip(_TIERS, rows.values.tiers, strict=True):
        arrays |= {f"{name}_codes": tier.codes, f"{name}_codebook": tier.codebook}
    return arrays | {"origins": rows.origin, "tiers": rows.values.tier_of}


def _table(folder: Path, manifest: Any, inventory: Inventory) -> SenseTable:
    level, model = manifest["level"], ModelReference(**manifest["model"])
    arrays, packed = map_arrays(folder / "table.safetensors"), manifest["format"] == COMPACT
    vectors = _packed_vectors(arrays, manifest["spans"]) if packed else arrays["vectors"]
    count = len(inventory.keys if level == "sensekey" else inventory.synset_names)
    prior, gain = (
        arrays[x].astype(np.float32) if x in arrays else None for x in ("prior", "gains")
    )
    maps = _affine(arrays, "query"), _affine(arrays, "definition")
    weights = np.array(manifest["layer_weights"], np.float32)
    space = Space(weights, model.dimension, vectors.shape[1], *maps)
    by_row = vectors, arrays["origins"], prior, gain
    if (
        level not in LEVELS
        or inventory.fingerprint != manifest["inventory"]["fingerprint"]
        or any(values is not None and values.shape[0] != count for values in by_row)
        or (space.query_map is None and space.width % model.dimension)
        or not (packed or arrays["vectors"].dtype == np.float16)
    ):
        raise ValueError("its files do not belong together")
    calibration = Calibration(manifest["temperature"], manifest.get("fitness"))
    provenance = Provenance(manifest["made_with"])
    return SenseTable(inventory, level, ArrayRows(*by_row), space, calibration, provenance, model)


def _affine(arrays: _Arrays, name: str) -> Affine | None:
    if f"{name}_matrix" not in arrays:
        return None
    return Affine(*(arrays[f"{name}_{part}"].astype(np.float32) for part in Affine._fields))


def _packed_vectors(arrays: _Arrays, spans: dict[str, int]) -> PackedVectors:
    tier_of, width = arrays["tiers"], len(arrays["query_bias"])
    tiers = [Tier(arrays[f"{n}_codes"], arrays[f"{n}_codebook"], spans[n]) for n in _TIERS]
    for number, tier in enumerate(tiers):
        shape = int((tier_of == number).sum()), len(range(0, width, tier.span))
        if (tier.codes.shape, tier.codebook.shape) != (shape, (ENTRIES, width)):
            raise ValueError("its files do not belong together")
    return PackedVectors(tier_of, tuple(tiers))


def _damaged(folder: Path, error: Exception) -> DataError:
    cause = f"it lacks {error}" if isinstance(error, KeyError) else error
    return DataError(f"The table {folder} is damaged: {cause}.")
