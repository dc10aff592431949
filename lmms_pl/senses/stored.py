"""A sense table as a folder that stands alone. `docs/tables.md` states the format.

Every later release must open what this one writes: change the format only with a migration.
"""

import json
import shutil
from collections.abc import Sequence
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any, Self

import torch
from safetensors import SafetensorError
from safetensors.torch import load_file
from torch import Tensor

from lmms_pl.errors import ConfigError, DataError
from lmms_pl.garbage import collector_paused
from lmms_pl.inventory.inventory import FILES as INVENTORY_FILES
from lmms_pl.inventory.inventory import Inventory
from lmms_pl.inventory.language_codes import ENGLISH
from lmms_pl.senses.card import card, notice
from lmms_pl.senses.packed import ENTRIES, PackedVectors, Tier
from lmms_pl.senses.table import LEVELS, Affine, SenseTable
from lmms_pl.storage.cache import digest
from lmms_pl.storage.checksums import CHECKSUMS, damage, write_checksums
from lmms_pl.storage.files import read_json, read_xz, staged, write_json, write_text, write_xz
from lmms_pl.storage.tensors import write_tensors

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


@dataclass(frozen=True)
class ModelReference:
    """The model in whose space a table's vectors lie."""

    name: str
    version: str
    signature: str
    max_length: int | None
    dimension: int


@dataclass(frozen=True)
class StoredTable:
    """A table with a row for every sense or synset of its inventory.

    Args:
        made_with: the options that gave it, for people to read.
    """

    table: SenseTable
    model: ModelReference
    made_with: dict[str, str]

    def save(
        self, folder: Path, private: bool = False, examples: Sequence[Sequence[str]] = ()
    ) -> None:
        """Write it in the format that its vectors call for.

        Args:
            private: make a new folder readable by its owner alone.
            examples: each synset's example sentences, if the inventory has any.
        """
        table, packed = self.table, isinstance(self.table.vectors, PackedVectors)
        manifest: dict[str, Any] = {
            "format": COMPACT if packed else FULL,
            "level": table.level,
            "model": asdict(self.model),
            "layer_weights": table.weights.tolist(),
            "temperature": table.temperature,
            "fitness": table.fitness,
            "inventory": {"name": table.inventory.name, "fingerprint": table.inventory.fingerprint},
            "made_with": self.made_with,
        }
        if table.inventory.language != ENGLISH:
            manifest["language"] = table.inventory.language
        if isinstance(table.vectors, PackedVectors):
            manifest["spans"] = dict(
                zip(_TIERS, (t.span for t in table.vectors.tiers), strict=True)
            )
        readme = card(manifest, len(table.ids), table.inventory.language)
        licences = notice(manifest, table.inventory.credits)
        with staged(folder, private) as draft:
            (draft / "inventory").mkdir(parents=True)
            table.inventory.save(draft / "inventory", compressed=packed)
            if examples:
                write_xz(draft / EXAMPLES, json.dumps(examples, separators=(",", ":")).encode())
            write_tensors(draft / "table.safetensors", _tensors(table))
            write_json(
                draft / MANIFEST, manifest | {"card": digest(readme), "notice": digest(licences)}
            )
            write_checksums(draft)
            write_text(draft / CARD, readme)  # after the checksums, since these may be edited
            write_text(draft / NOTICE, licences)

    @classmethod
    def open(cls, folder: Path, inventory_from: Path | None = None) -> Self:
        """The vectors are mapped into memory, and read only as they are used.

        Args:
            inventory_from: another table's folder, whose inventory this one shares.
        """
        manifest = _manifest(folder)
        if (folder / CHECKSUMS).exists() and (found := damage(folder)):
            raise _damaged(folder, ValueError(found))
        try:
            model = ModelReference(**manifest["model"])
            packed = manifest["format"] == COMPACT
            inventory = Inventory.load((inventory_from or folder) / "inventory", packed)
            return cls(_table(folder, manifest, model, inventory), model, manifest["made_with"])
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


def describe(folder: Path) -> tuple[ModelReference, str]:
    """A stored table's model and the name of its inventory, without opening the rest."""
    manifest = _manifest(folder)
    try:
        return ModelReference(**manifest["model"]), manifest["inventory"]["name"]
    except _DAMAGE as error:
        raise _damaged(folder, error) from error


def language_of_table(folder: Path) -> str:
    """The code of a stored table's language, without opening the rest."""
    return str(_manifest(folder).get("language", ENGLISH))


@collector_paused()
def stored_examples(folder: Path, inventory: Inventory) -> list[list[str]]:
    """Each synset's example sentences, if the folder's table has them and is for this inventory."""
    if not (folder / EXAMPLES).is_file():
        return []
    try:
        if _manifest(folder)["inventory"]["fingerprint"] != inventory.fingerprint:
            return []
        examples: list[list[str]] = json.loads(read_xz(folder / EXAMPLES))
        if len(examples) != len(inventory.synset_names):
            raise ValueError("its files do not belong together")
    except _DAMAGE as error:
        raise _damaged(folder, error) from error
    return examples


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


def _tensors(table: SenseTable) -> dict[str, Tensor]:
    tensors = {"origins": table.origins.byte()}
    floats = {"prior": table.prior, "gains": table.gains}
    for name, affine in (("query", table.query_map), ("definition", table.definitions)):
        if affine is not None:
            floats |= {f"{name}_matrix": affine.matrix, f"{name}_bias": affine.bias}
    tensors |= {name: tensor for name, tensor in floats.items() if tensor is not None}
    if not isinstance(table.vectors, PackedVectors):
        return tensors | {"vectors": table.halves()}
    for name, tier in zip(_TIERS, table.vectors.tiers, strict=True):
        tensors |= {f"{name}_codes": tier.codes, f"{name}_codebook": tier.codebook}
    halves = {name: x.half() for name, x in tensors.items() if x.is_floating_point()}
    return tensors | halves | {"tiers": table.vectors.tier_of}


def _table(folder: Path, manifest: Any, model: ModelReference, inventory: Inventory) -> SenseTable:
    level, packed = manifest["level"], manifest["format"] == COMPACT
    tensors = load_file(folder / "table.safetensors")
    vectors = _packed_vectors(tensors, manifest["spans"]) if packed else tensors["vectors"]
    rows = len(inventory.keys if level == "sensekey" else inventory.synset_names)
    prior, gains = (tensors[x].float() if x in tensors else None for x in ("prior", "gains"))
    query_map, fitness = _affine(tensors, "query"), manifest.get("fitness")
    by_row = vectors, tensors["origins"], prior, gains
    if (
        level not in LEVELS
        or inventory.fingerprint != manifest["inventory"]["fingerprint"]
        or any(values is not None and values.shape[0] != rows for values in by_row)
        or (query_map is None and vectors.shape[1] % model.dimension)
    ):
        raise ValueError("its files do not belong together")
    return SenseTable(
        inventory,
        torch.arange(rows),
        vectors,
        tensors["origins"],
        torch.tensor(manifest["layer_weights"], dtype=torch.float32),
        level,
        query_map,
        prior,
        manifest["temperature"],
        gains,
        fitness and tuple(fitness),
        _affine(tensors, "definition"),
    )


def _affine(tensors: dict[str, Tensor], name: str) -> Affine | None:
    if f"{name}_matrix" not in tensors:
        return None
    return Affine(tensors[f"{name}_matrix"].float(), tensors[f"{name}_bias"].float())


def _packed_vectors(tensors: dict[str, Tensor], spans: dict[str, int]) -> PackedVectors:
    tier_of, width = tensors["tiers"], len(tensors["query_bias"])
    tiers = [Tier(tensors[f"{n}_codes"], tensors[f"{n}_codebook"], spans[n]) for n in _TIERS]
    for number, tier in enumerate(tiers):
        shape = int((tier_of == number).sum()), len(range(0, width, tier.span))
        if (tier.codes.shape, tier.codebook.shape) != (shape, (ENTRIES, width)):
            raise ValueError("its files do not belong together")
    return PackedVectors(tier_of, tuple(tiers))


def _damaged(folder: Path, error: Exception) -> DataError:
    cause = f"it lacks {error}" if isinstance(error, KeyError) else error
    return DataError(f"The table {folder} is damaged: {cause}.")
