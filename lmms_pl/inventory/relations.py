"""What a wordnet knows beyond its inventory: example sentences, and links of other kinds."""

from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path
from typing import Self

import numpy as np
from safetensors.numpy import load_file, save

from lmms_pl.inventory.inventory import Ids
from lmms_pl.storage.files import read_json, write_json


@dataclass(frozen=True, eq=False, repr=False)
class Relations:
    """A wordnet's examples and links, by synset id. A table is built from them, but lacks them."""

    fingerprint: str
    examples: list[list[str]]  # [synsets]
    related: Ids  # [2, links]: synsets, and those linked to them other than as hypernyms
    derived: Ids  # [2, links]: synsets, and those of their lemmas' derivations and antonyms

    def save(self, folder: Path) -> None:
        links = {"related": self.related, "derived": self.derived}
        (folder / "links.safetensors").write_bytes(save(links))
        write_json(folder / "text.json", [self.fingerprint, self.examples])

    @classmethod
    def load(cls, folder: Path) -> Self:
        fingerprint, examples = read_json(folder / "text.json")
        return cls(fingerprint, examples, **load_file(folder / "links.safetensors"))


def as_links(pairs: Iterable[tuple[int, int]]) -> Ids:
    """Pairs of ids as a sorted array, `[2, links]`."""
    return np.array(sorted(pairs), dtype=np.int64).reshape(-1, 2).T.copy()
