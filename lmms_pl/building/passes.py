"""Passes of the model over chunked text: all the real cost there is, and each made only once."""

import logging
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property, partial
from pathlib import Path
from time import perf_counter

import torch
from safetensors.torch import load_file
from torch import Tensor

from lmms_pl.building.nodes import Team
from lmms_pl.building.orders import Order
from lmms_pl.corpora.chunks import Chunks
from lmms_pl.corpora.sentence import Sentence
from lmms_pl.encoding.hardware import Hardware
from lmms_pl.encoding.model import Model
from lmms_pl.encoding.parts import SUMS, Parts
from lmms_pl.encoding.resident import ResidentEncoder
from lmms_pl.encoding.vectors import TargetVectors
from lmms_pl.senses.profiles import express
from lmms_pl.storage.cache import Cache, digest
from lmms_pl.storage.files import read_json

log = logging.getLogger(__name__)


@dataclass
class Passes:
    model: Model
    hardware: Hardware
    cache: Cache

    # What this object has encoded, and in how long. The cache's answers add nothing.
    subwords: int = 0
    seconds: float = 0.0

    @property
    def recipe(self) -> dict[str, object]:
        """All that determines a word's vector. Devices and batching only change the rounding."""
        return {
            "model": self.model.short_name,
            "version": self.model.fingerprint,
            "max_length": self.model.max_length,
            "precision": str(self.hardware.dtype),
            **({"own_code": True} if self.model.trust_remote_code else {}),
        }

    def has(self, chunks: Chunks) -> bool:
        """Whether the cache has a pass of any kind over this text."""
        recipe = self._recipe_for(chunks)
        pooled = self.cache.entries(f"pooled-sums/{digest(recipe)}")
        return bool(pooled) or any(
            self.cache.path(kind, recipe).exists() for kind in ("sums", "vectors")
        )

    def sums(self, chunks: Chunks) -> Tensor:
        """`[layers, senses, dimension]`, with the senses in the order of `chunks.counts`."""
        build = partial(self._accumulate, chunks, torch.eye(self.model.layers))
        return _sums_in(
            self.cache.entry("sums", self._recipe_for(chunks), build, chunks.name, resumable=True)
        )

    def pooled_sums(
        self, chunks: Chunks, views: Tensor, usual_views: Callable[[], Tensor]
    ) -> tuple[Tensor, Tensor]:
        """Sums `[stored, senses, dimension]`, and the mix `[views, stored]` that gives `views`.

        For a corpus with too many senses to keep each layer. A pass keeps the usual views as well.
        """
        recipe = self._recipe_for(chunks)
        kind = f"pooled-sums/{digest(recipe)}"
        for entry in self.cache.entries(kind):
            stored = torch.tensor(read_json(entry / "recipe.json")["views"])
            if (mix := express(views, stored)) is not None:
                return _sums_in(entry), mix
        stored = torch.cat([usual_views(), views]).unique(dim=0)
        build = partial(self._accumulate, chunks, stored)
        entry = self.cache.entry(
            kind, recipe | {"views": stored.tolist()}, build, chunks.name, resumable=True
        )
        return _sums_in(entry), (views[:, None] == stored).all(dim=2).float()

    def vectors(self, chunks: Chunks) -> TargetVectors:
        """Each target's vector at each layer."""

        def build(folder: Path) -> None:
            self.embed(chunks, torch.eye(self.model.layers), folder)

        entry = self.cache.entry(
            "vectors", self._recipe_for(chunks), build, chunks.name, resumable=True
        )
        return TargetVectors(chunks, entry)

    def embed(self, chunks: Chunks, views: Tensor, folder: Path, alone: bool = False) -> None:
        """Write each target's vector under `[views, layers]` into a folder.

        Args:
            alone: on one device, which spares starting the others.
        """
        hardware = replace(self.hardware, devices=1, num_nodes=1) if alone else self.hardware
        order = Order(self.model, hardware, chunks, [*range(len(chunks))], views, False, folder)
        self._run(order, TargetVectors(chunks, folder).finished())

    def states(self, sentences: Sequence[Sentence]) -> Tensor:
        """`[layers, targets, dimension]`, at once. Nothing of this text goes into the cache."""
        encoder, start = self._resident, perf_counter()
        states, subwords = encoder.states(sentences)
        self.seconds += perf_counter() - start
        self.subwords += subwords
        return states

    @cached_property
    def _resident(self) -> ResidentEncoder:
        return ResidentEncoder(self.model, self.hardware)

    def _accumulate(self, chunks: Chunks, views: Tensor, folder: Path) -> None:
        order = Order(self.model, self.hardware, chunks, [*range(len(chunks))], views, True, folder)
        self._run(order, Parts(folder).finished())
        Parts(folder).join()

    def _recipe_for(self, chunks: Chunks) -> dict[str, object]:
        return self.recipe | {"corpus": chunks.name, "sentences": chunks.fingerprint}

    def _run(self, order: Order, finished: set[int]) -> None:
        text, start = order.text, perf_counter()
        if finished:
            log.info("Resuming %s: %s of %s chunks are done.", text.name, len(finished), len(text))
        order = replace(order, chunks=[chunk for chunk in order.chunks if chunk not in finished])
        label = f"Encoding {text.name}"
        shared = order.hardware.num_nodes > 1
        self.subwords += Team().share(order, label) if shared else order.carry_out(label)
        self.seconds += perf_counter() - start


def _sums_in(entry: Path) -> Tensor:
    return load_file(entry / SUMS)["sums"]
