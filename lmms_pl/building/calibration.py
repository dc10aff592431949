"""The temperature of a method's tables, fitted on the validation set."""

from pathlib import Path

import torch
from torch import Tensor
from torch.nn.functional import pad

from lmms_pl.building.evidence import CachedEvidence
from lmms_pl.corpora.chunks import Chunks
from lmms_pl.senses.calibration import fit_temperature
from lmms_pl.senses.method import Method
from lmms_pl.storage.files import read_json, write_json


def temperature(method: Method, weights: Tensor, evidence: CachedEvidence, test: Chunks) -> float:
    """That of a table which has learned from `evidence`, and so nothing from `test`."""

    def build(folder: Path) -> None:
        write_json(folder / "temperature.json", _fit(method, weights, evidence, test))

    recipe = evidence.recipe | {
        "method": repr(method),
        "weights": weights.tolist(),
        "level": evidence.level,
        "test": test.fingerprint,
    }
    entry = evidence.passes.cache.entry("temperatures", recipe, build, f"for {method.name}")
    return float(read_json(entry / "temperature.json"))


def _fit(method: Method, weights: Tensor, evidence: CachedEvidence, test: Chunks) -> float:
    inventory = evidence.scanner.inventory
    words = {(target.lemma, target.pos) for target in test.all_targets()}
    senses_of = {word: inventory.candidates(*word) for word in words}
    # A word of one sense has a probability of 1 at any temperature.
    senses_of = {word: senses * (len(senses) > 1) for word, senses in senses_of.items()}
    wanted = sorted({sense for senses in senses_of.values() for sense in senses})
    table = evidence.maker(method, weights)(wanted)

    width = max(1, *map(len, senses_of.values()))
    scores, gold = [], []
    for targets, states, _ in evidence.passes.vectors(test):
        candidates = [senses_of[target.lemma, target.pos] for target in targets]
        found = table.scores(states, candidates)
        scores.append(pad(found, (0, width - found.shape[1]), value=-torch.inf))
        for target, senses in zip(targets, candidates, strict=True):
            right = [inventory.keys[sense] in target.keys for sense in senses]
            gold.append(right + [False] * (width - len(right)))
    return fit_temperature(torch.cat(scores), torch.tensor(gold))
