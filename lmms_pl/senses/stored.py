"""A sense table as a folder that stands alone. `docs/tables.md` states the format.

Every later release must open what this one writes: change the format only with a migration.
"""

from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any, Self

import torch
from safetensors import SafetensorError
from safetensors.torch import load_file

from lmms_pl.errors import DataError
from lmms_pl.inventory.inventory import Inventory
from lmms_pl.senses.table import LEVELS, Affine, SenseTable
from lmms_pl.storage.checksums import CHECKSUMS, damage, write_checksums
from lmms_pl.storage.files import read_json, staged, write_json
from lmms_pl.storage.tensors import write_tensors

FORMAT = 1

CONTENTS = (
    "table.json",
    "table.safetensors",
    "inventory",
    "inventory/text.json",
    "inventory/arrays.safetensors",
    CHECKSUMS,
)

_DAMAGE = (OSError, ValueError, KeyError, TypeError, SafetensorError)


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

    def save(self, folder: Path, private: bool = False) -> None:
        """If `private`, a new folder is readable by its owner alone."""
        table = self.table
        tensors = {"vectors": table.vectors.half(), "origins": table.origins.byte()}
        if table.query_map is not None:
            tensors |= {"query_matrix": table.query_map.matrix, "query_bias": table.query_map.bias}
        if table.prior is not None:
            tensors["prior"] = table.prior
        manifest = {
            "format": FORMAT,
            "level": table.level,
            "model": asdict(self.model),
            "layer_weights": table.weights.tolist(),
            "temperature": table.temperature,
            "inventory": {"name": table.inventory.name, "fingerprint": table.inventory.fingerprint},
            "made_with": self.made_with,
        }
        with staged(folder, private) as draft:
            (draft / "inventory").mkdir(parents=True)
            table.inventory.save(draft / "inventory")
            write_tensors(draft / "table.safetensors", tensors)
            write_json(draft / "table.json", manifest)
            write_checksums(draft)

    @classmethod
    def open(cls, folder: Path) -> Self:
        """The vectors are mapped into memory, and read only as they are used."""
        manifest = _manifest(folder)
        if (folder / CHECKSUMS).exists() and (found := damage(folder)):
            raise _damaged(folder, ValueError(found))
        try:
            model = ModelReference(**manifest["model"])
            return cls(_table(folder, manifest, model), model, manifest["made_with"])
        except _DAMAGE as error:
            raise _damaged(folder, error) from error


def describe(folder: Path) -> tuple[ModelReference, str]:
    """A stored table's model and the name of its inventory, without opening the rest."""
    manifest = _manifest(folder)
    try:
        return ModelReference(**manifest["model"]), manifest["inventory"]["name"]
    except _DAMAGE as error:
        raise _damaged(folder, error) from error


def _manifest(folder: Path) -> Any:
    if not (folder / "table.json").is_file():
        raise DataError(
            f"table={folder} is not a sense table: a folder with table.json, "
            "which task=embed and task=import write."
        )
    try:
        manifest = read_json(folder / "table.json")
        found = manifest["format"]
    except _DAMAGE as error:
        raise _damaged(folder, error) from error
    if found != FORMAT:
        raise DataError(f"The table {folder} is in format {found}. Upgrade lmms_pl to open it.")
    return manifest


def _table(folder: Path, manifest: Any, model: ModelReference) -> SenseTable:
    inventory = Inventory.load(folder / "inventory")
    tensors = load_file(folder / "table.safetensors")
    level, vectors = manifest["level"], tensors["vectors"]
    rows = len(inventory.keys if level == "sensekey" else inventory.synset_names)
    query_map = None
    if "query_matrix" in tensors:
        query_map = Affine(tensors["query_matrix"], tensors["query_bias"])
    if (
        level not in LEVELS
        or inventory.fingerprint != manifest["inventory"]["fingerprint"]
        or not rows == len(vectors) == len(tensors["origins"])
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
        tensors.get("prior"),
        manifest["temperature"],
    )


def _damaged(folder: Path, error: Exception) -> DataError:
    cause = f"it lacks {error}" if isinstance(error, KeyError) else error
    return DataError(f"The table {folder} is damaged: {cause}.")
