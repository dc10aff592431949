"""The layer probes' scores, from cached sums and vectors."""

from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

import torch
from torch import Tensor

from lmms_pl.builder.features import FeatureStore
from lmms_pl.builder.lightning.probe import LayerProbe
from lmms_pl.builder.profiles import TEMPERATURES, last_four, softmax_profile
from lmms_pl.builder.validation import TrainingSet
from lmms_pl.corpora.chunks import Chunks
from lmms_pl.encoders.transformer import TransformerEncoder
from lmms_pl.lexicon.inventory import Inventory
from lmms_pl.storage.cache import KEY_FILE, Cache
from lmms_pl.storage.files import read_json, write_json
from lmms_pl.storage.progress import ProgressMeter
from lmms_pl.storage.source_code import code_digest

_SCORES = "scores.json"


class ProbeScores(NamedTuple):
    scores: list[float]  # each an F1, as a fraction
    targets: int


@dataclass(frozen=True)
class Prober:
    """Runs cached probes that learn from `training` and score on `test`. `label` names the pair."""

    store: FeatureStore
    inventory: Inventory
    training: TrainingSet
    test: Chunks
    label: str

    def run(self, kind: str, weights: Tensor | None = None) -> ProbeScores:
        """The `wsd` or `usm` score of each layer alone, or of each row of `[rows, layers]`."""
        store, what = self.store, "layers" if weights is None else "profiles"

        def build(folder: Path) -> None:
            vectors = store.vectors(self.test)  # first, so that its pass has the memory to itself
            rows = torch.eye(store.encoder.model.layers) if weights is None else weights
            probe = LayerProbe(store.sums(self.training, rows), kind, self.inventory)
            probe.to(store.encoder.device)
            meter = ProgressMeter(f"Probing {what} for {kind.upper()}", sum(self.test.targets))
            for targets, states in vectors:
                probe.update(targets, torch.tensordot(rows, states, dims=1))
                meter.advance(len(targets))
            meter.finish()
            write_json(folder / _SCORES, [probe.scores, probe.targets])

        key = store.encoder.cache_key | {
            "probe": kind,
            "code": code_digest(Prober),
            "weights": None if weights is None else weights.tolist(),
            "validation": self.label,
            "inventory": self.inventory.fingerprint,
            "texts": [text.fingerprint for text in (*self.training.texts, self.test)],
        }
        about = f"{kind.upper()} scores of {what}, on {self.test.name}"
        return ProbeScores(*read_json(store.cache.entry("probes", key, build, about) / _SCORES))


def known_weights(encoder: TransformerEncoder, cache: Cache, label: str) -> Tensor:
    """The usual layer weights `[rows, layers]` that are known without running a probe.

    They are `sum-last4`, and `sp-wsd` and `sp-usm` if the cache has their probes.
    """
    layers = encoder.model.layers
    known = {"sum-last4": last_four("sum-last4", layers)} if layers >= 4 else {}
    wanted = encoder.cache_key | {"validation": label, "weights": None}
    for entry in cache.entries("probes"):
        if wanted.items() <= (key := read_json(entry / KEY_FILE)).items():
            scores, _ = read_json(entry / _SCORES)
            known[key["probe"]] = softmax_profile(scores, TEMPERATURES[key["probe"]])
    return torch.stack(list(known.values())) if known else torch.empty(0, layers)
