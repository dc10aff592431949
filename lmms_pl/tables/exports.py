"""A table's vectors in the formats that other programs read."""

from collections.abc import Iterator
from pathlib import Path

import numpy as np

from lmms_pl.tables.rows import Origin
from lmms_pl.tables.table import SenseTable

PROJECTOR_FILES = ("projector_config.pbtxt", "vectors.tsv", "metadata.tsv")

_PROJECTOR_CONFIG = """\
embeddings {
  tensor_name: "senses"
  tensor_path: "vectors.tsv"
  metadata_path: "metadata.tsv"
}
"""


def exported_rows(table: SenseTable) -> list[int]:
    """The rows that have a vector. Annotated ones are first, for programs that read only some."""
    origins = table.rows.origins(table.rows.all)
    order = np.argsort(origins != Origin.ANNOTATED, kind="stable")
    return list(map(int, order[origins[order] != Origin.NONE]))


def write_word2vec_text(table: SenseTable, path: Path) -> None:
    labels, rows = table.labels, exported_rows(table)
    with path.open("w", encoding="utf-8", newline="\n") as file:
        file.write(f"{len(rows)} {table.space.width}\n")
        for row, numbers in zip(rows, _spelled(table, rows), strict=True):
            file.write(f"{labels[row]} {' '.join(numbers)}\n")


def write_word2vec_binary(table: SenseTable, path: Path) -> None:
    labels, rows, vectors = table.labels, exported_rows(table), table.rows.as_arrays().halves()
    with path.open("wb") as file:
        file.write(f"{len(rows)} {vectors.shape[1]}\n".encode())
        for row in rows:
            file.write(f"{labels[row]} ".encode() + vectors[row].astype("<f4").tobytes() + b"\n")


def write_projector(table: SenseTable, folder: Path) -> None:
    """Write a folder that `tensorboard --logdir` shows in its projector."""
    folder.mkdir()
    config, vectors, metadata = (folder / name for name in PROJECTOR_FILES)
    rows = exported_rows(table)
    with vectors.open("w", encoding="utf-8", newline="\n") as file:
        file.writelines("\t".join(numbers) + "\n" for numbers in _spelled(table, rows))
    with metadata.open("w", encoding="utf-8", newline="\n") as file:
        file.writelines("\t".join(cells) + "\n" for cells in _metadata(table, rows))
    config.write_text(_PROJECTOR_CONFIG, encoding="utf-8")


def _metadata(table: SenseTable, rows: list[int]) -> Iterator[list[str]]:
    inventory, labels = table.inventory, table.labels
    origins = table.rows.origins(table.rows.all).tolist()
    synsets = inventory.synset_of if table.level == "sensekey" else table.rows.all
    yield ["label", "synset", "part of speech", "origin", "gloss"]
    for row in rows:
        synset = synsets[row]
        yield [
            labels[row],
            " ".join(inventory.synset_names[synset].split()),
            inventory.pos(synset) or "any",
            Origin(origins[row]).name.lower(),
            " ".join(inventory.gloss(synset).split()),
        ]


def _spelled(table: SenseTable, rows: list[int]) -> Iterator[list[str]]:
    """There are only 65,536 float16 values, so each is spelled once. Five digits give it back."""
    every_value = np.arange(2**16, dtype=np.uint16).view(np.float16)
    spellings = np.array([f"{value:.5g}" for value in every_value.tolist()], dtype=object)
    bits = table.rows.as_arrays().halves().view(np.uint16)
    for row in rows:
        yield spellings[bits[row]].tolist()
