"""The vectors of glosses, encoded as tasks and texts come to need them."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from pathlib import Path

import torch
from safetensors.torch import load_file
from torch import Tensor

from lmms_pl.builder.lightning.runner import Runner
from lmms_pl.builder.methods.method import Glosses
from lmms_pl.builder.profiles import express
from lmms_pl.builder.vectors import TargetVectors, write_tensors
from lmms_pl.corpora.chunks import Chunks, write_chunks
from lmms_pl.disambiguate.vector_cache import GlossCache, gloss_sentences, shared_gloss_sentences
from lmms_pl.encoders.transformer import TransformerEncoder
from lmms_pl.lexicon.inventory import Inventory
from lmms_pl.storage.cache import Cache, digest
from lmms_pl.storage.files import read_json, write_json
from lmms_pl.tables.table import Space
from lmms_pl.text.sentences import Sentence

# Holds the candidates of the standard test sets, with any model of up to 1,024 dimensions.
PER_LAYER_BYTES = 3 * 2**30
# For tagging: more glosses than this are worth a pass, which shows its progress and can resume.
FEW_GLOSSES = 2_000

_PARTS = len(Glosses._fields)  # the targets of each gloss
_SENSES, _WEIGHTS = "senses.safetensors", "weights.json"


def stored_weights(entry: Path) -> Tensor:
    """The layer weights `[rows, layers]` under which a cache entry has its vectors."""
    return torch.tensor(read_json(entry / _WEIGHTS))


def kept_weights(draft: Path, weights: Tensor) -> Tensor:
    """Save a new entry's layer weights and return them. A resumed entry keeps its first ones."""
    if not (draft / _WEIGHTS).exists():
        write_json(draft / _WEIGHTS, weights.tolist())
    return stored_weights(draft)


@dataclass(frozen=True, eq=False)
class GlossStore:
    """A cache of gloss vectors. Each pass adds an entry with the senses that were missing.

    A small pass keeps every layer, and so serves any profile. A large one keeps the layer weights
    that were asked for, and `usual_weights`.

    Args:
        shared: the senses of a synset share one gloss.
        for_text: keep only the layer weights that were asked for, and encode a few glosses without
            a pass, since a tagger meets new words all the time.
    """

    encoder: TransformerEncoder
    runner: Runner
    cache: Cache
    usual_weights: Tensor
    shared: bool = False
    for_text: bool = False

    def get(self, inventory: Inventory, senses: Tensor, weights: Tensor) -> Glosses:
        """The glosses of inventory ids in ascending order, under layer weights `[layers]`."""
        vectors = torch.zeros(_PARTS, len(senses), self.encoder.model.dimension)
        missing = torch.ones(len(senses), dtype=torch.bool)
        for entry in self.cache.entries(self._kind(inventory)):
            missing &= ~_read(entry, senses, missing, weights, vectors)
        if self.for_text and 0 < missing.sum() <= FEW_GLOSSES:
            dimension = self.encoder.model.dimension
            few = GlossCache(self.encoder, Space(weights.numpy(), dimension, dimension))
            found = few.get(inventory, senses[missing].tolist(), self.shared)
            vectors[:, missing] = torch.from_numpy(found)
        elif missing.any():
            self._encode(inventory, senses, missing, weights, vectors)
        return Glosses(*vectors)

    def missing(self, inventory: Inventory, senses: Tensor) -> Tensor:
        """The senses, among these, whose glosses no pass has encoded."""
        for entry in self.cache.entries(self._kind(inventory)):
            senses = senses[~torch.isin(senses, load_file(entry / _SENSES)["senses"])]
        return senses

    def _served_with(self, inventory: Inventory, senses: Tensor) -> Tensor:
        """Return the senses to encode: these, and with shared glosses all of their synsets'."""
        if not self.shared:
            return senses
        synsets = torch.from_numpy(inventory.synset_of)
        served = torch.nonzero(torch.isin(synsets, synsets[senses])).flatten()
        return served[synsets[served].argsort(stable=True)]

    def sentences(self, inventory: Inventory, senses: Iterable[int]) -> Iterator[Sentence]:
        return (shared_gloss_sentences if self.shared else gloss_sentences)(inventory, senses)

    def _encode(
        self, inventory: Inventory, senses: Tensor, missing: Tensor, weights: Tensor, out: Tensor
    ) -> None:
        wanted = self._served_with(inventory, senses[missing])
        name = f"{len(wanted):,} glosses"

        def build(folder: Path) -> None:
            text = write_chunks(self.sentences(inventory, wanted.tolist()), folder / "text", name)
            kept = kept_weights(folder, self._to_keep(len(wanted), weights))
            self.runner.write_vectors(self.encoder, TargetVectors(text, folder), kept)
            write_tensors(folder / _SENSES, {"senses": wanted})

        key = self._key(inventory, weights) | {"senses": digest(wanted.tolist())}
        entry = self.cache.entry(
            self._kind(inventory), key, build, f"{name} of {inventory.name}", True
        )
        _read(entry, senses, missing, weights, out)

    def _to_keep(self, glosses: int, weights: Tensor) -> Tensor:
        if self.for_text:
            return weights[None]
        size = glosses * _PARTS * len(weights) * self.encoder.model.dimension * weights.itemsize
        if size <= PER_LAYER_BYTES:
            return torch.eye(len(weights))
        kept: Tensor = torch.cat([self.usual_weights, weights[None]]).unique(dim=0)
        return kept

    def _key(self, inventory: Inventory, weights: Tensor) -> dict[str, object]:
        gloss_key = {
            "inventory": inventory.fingerprint,
            "shared": self.shared,
            "weights": weights.tolist(),
        }
        return self.encoder.cache_key | gloss_key

    def _kind(self, inventory: Inventory) -> str:
        return f"glosses/{digest([self.encoder.fingerprint, inventory.fingerprint, self.shared])}"


def _read(entry: Path, senses: Tensor, missing: Tensor, weights: Tensor, out: Tensor) -> Tensor:
    """Copy an entry's vectors of the missing senses into `out`. Return a mask of those copied."""
    held = load_file(entry / _SENSES)["senses"]
    found = missing & torch.isin(senses, held)
    if not found.any() or (factors := express(weights, stored_weights(entry))) is None:
        return torch.zeros_like(missing)
    stored = TargetVectors(Chunks.open(entry / "text"), entry)
    sizes = [targets // _PARTS for targets in stored.text.targets]
    wanted = torch.isin(held, senses[found]).split(sizes)
    for chunk, (ids, useful) in enumerate(zip(held.split(sizes), wanted, strict=True)):
        if useful.any():
            vectors = stored.read(chunk).unflatten(1, (-1, _PARTS))[:, useful]
            rows = torch.searchsorted(senses, ids[useful])
            out[:, rows] = torch.tensordot(factors, vectors, dims=1).transpose(0, 1)
    return found
