"""From a definition to a sense's vector, by a map that is fitted to a table's own vectors."""

import numpy as np
import torch
from torch import Tensor
from torch.nn.functional import normalize

from lmms_pl.inventory.inventory import Inventory
from lmms_pl.senses.method import Glosses
from lmms_pl.senses.prediction import Clues, Predictor
from lmms_pl.senses.propagation import Origin
from lmms_pl.senses.table import Affine, SenseTable

# How many senses a map is fitted on: where their glosses are encoded already, for any other table
# that is to be stored, and for a table that lacks a map.
LARGE_SAMPLE, USUAL_SAMPLE, QUICK_SAMPLE = 50_000, 5_000, 300

_FEWEST = 30  # with fewer senses than this, nothing is fitted
_PENALTY = 1.0  # of the ridge regression, on parts whose mean squared length is 1


def sample_of(inventory: Inventory, size: int) -> Tensor:
    """Senses with definitions, in ascending order. Those of ambiguous words are taken first."""
    shuffled = np.random.default_rng(0).permutation(np.flatnonzero(inventory.defined))
    ranked = shuffled[np.argsort(~inventory.ambiguous[shuffled], kind="stable")]
    return torch.from_numpy(np.sort(ranked[:size]))


def fit_definitions(
    table: SenseTable, senses: Tensor, glosses: Glosses, penalty: float = _PENALTY
) -> Affine:
    """The map from a gloss's two vectors, side by side, to its sense's vector in the table."""
    rows = torch.tensor(table.rows(senses.tolist()), dtype=torch.long)
    weights = (table.origins[rows] != Origin.NONE).float()
    # The map is affine, so its values at zero and at each unit vector say all about it.
    dimension = glosses.whole.shape[1]
    basis = torch.cat([torch.zeros(1, 2 * dimension), torch.eye(2 * dimension)])
    at_basis = _parts(table, Glosses(*basis.chunk(2, dim=1)))
    if weights.sum() < _FEWEST:
        values = at_basis.mean(dim=1)
    else:
        parts = _parts(table, glosses)
        spread = parts.var(dim=0).sum(dim=1, keepdim=True).sqrt()
        clues = Clues(parts.div_(spread), torch.zeros(len(parts), 0))
        predictor = Predictor.fit([clues], table.unit_vectors(rows), weights, penalty)
        unseen = Clues(at_basis / spread, torch.zeros(len(basis), 0))
        nothing = torch.zeros(len(basis), len(predictor.mean))
        values = predictor.predict(unseen, nothing, torch.zeros(len(basis)))
    return Affine(values[1:] - values[0], values[0])


def vectors_of(glosses: Glosses, definitions: Affine) -> Tensor:
    """`[senses, width]`, of unit length."""
    return normalize(definitions.apply(torch.cat(glosses, dim=1)))


def _parts(table: SenseTable, glosses: Glosses) -> Tensor:
    """The glosses in the table's space: `[senses, 2, width]`."""
    return torch.stack([table.in_space(vectors) for vectors in glosses], dim=1)
