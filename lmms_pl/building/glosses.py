"""The vectors of glosses, encoded as tasks come to need them."""

from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

import torch
from safetensors.torch import load_file
from torch import Tensor

from lmms_pl.building.passes import Passes
from lmms_pl.corpora.chunks import Chunks, write_chunks
from lmms_pl.corpora.glosses import gloss_sentences
from lmms_pl.encoding.vectors import TargetVectors
from lmms_pl.inventory.inventory import Inventory
from lmms_pl.senses.profiles import express
from lmms_pl.storage.cache import digest
from lmms_pl.storage.tensors import write_tensors

# Holds the candidates of the standard test sets, with any model of up to 1,024 dimensions.
PER_LAYER_BYTES = 3 * 2**30

_PARTS = ("whole", "head")  # the targets of each gloss


@dataclass(frozen=True)
class GlossStore:
    """Each pass adds a cache entry with the senses that were missing.

    A small pass keeps every layer, and so serves any profile. A large one keeps the profile that
    was asked for, and the usual ones.

    Args:
        usual_views: gives those profiles as `[views, layers]`; it may have to run the probes.
            With None, a pass of any size keeps only the profile that was asked for.
    """

    passes: Passes
    inventory: Inventory
    usual_views: Callable[[], Tensor] | None
    per_layer_bytes: int = PER_LAYER_BYTES

    def vectors(self, senses: Tensor, weights: Tensor, part: str = "whole") -> Tensor:
        """`[senses, dimension]`, for inventory ids in ascending order."""
        vectors = torch.zeros(len(senses), self.passes.model.dimension)
        missing = torch.ones(len(senses), dtype=torch.bool)

        def take_from(entry: Path) -> None:
            index = load_file(entry / "index.safetensors")
            mix = express(weights, index["views"])
            if mix is None or not torch.isin(index["senses"], senses[missing]).any():
                return
            stored = TargetVectors(Chunks.open(entry / "text"), entry)
            sizes = [targets // len(_PARTS) for targets in stored.chunks.targets]
            for chunk, ids in enumerate(index["senses"].split(sizes)):
                if (useful := torch.isin(ids, senses[missing])).any():
                    rows = torch.searchsorted(senses, ids[useful])
                    parts = stored.read(chunk)[:, _PARTS.index(part) :: len(_PARTS)]
                    vectors[rows] = torch.tensordot(mix, parts[:, useful], dims=1)
                    missing[rows] = False

        for entry in self.passes.cache.entries(self._kind):
            take_from(entry)
        if missing.any():
            take_from(self._encode(senses[missing], weights))
        return vectors

    def missing(self, senses: list[int]) -> list[int]:
        """Those that no pass has encoded."""
        entries = self.passes.cache.entries(self._kind)
        found = {s for e in entries for s in load_file(e / "index.safetensors")["senses"].tolist()}
        return [sense for sense in senses if sense not in found]

    @property
    def _recipe(self) -> dict[str, object]:
        return self.passes.recipe | {"inventory": self.inventory.fingerprint}

    @property
    def _kind(self) -> str:
        return f"glosses/{digest(self._recipe)}"

    def _encode(self, senses: Tensor, weights: Tensor) -> Path:
        model = self.passes.model
        views = torch.eye(model.layers)
        size = len(senses) * len(_PARTS) * model.layers * model.dimension * views.itemsize
        if self.usual_views is None:
            views = weights[None]
        elif size > self.per_layer_bytes:
            views = torch.cat([self.usual_views(), weights[None]]).unique(dim=0)

        def build(folder: Path) -> None:
            sentences = gloss_sentences(self.inventory, senses.tolist())
            chunks = write_chunks(sentences, folder / "text", f"{len(senses):,} glosses")
            self.passes.embed(chunks, views, folder, alone=len(chunks) == 1)
            write_tensors(folder / "index.safetensors", {"senses": senses, "views": views})

        recipe = self._recipe | {"senses": digest(senses.tolist()), "views": views.tolist()}
        return self.passes.cache.entry(self._kind, recipe, build, "glosses", resumable=True)
