"""Wrapping a method's output as a `SenseTable` whose rows are fitted on demand."""

from collections.abc import Callable

import numpy as np
import torch

from lmms_pl.builder.methods.method import Scorer, SenseVectors
from lmms_pl.lexicon.inventory import Ids, Inventory
from lmms_pl.storage.errors import ConfigError
from lmms_pl.tables.rows import ArrayRows, Floats, LazyRows, NewRows, Origin, Origins, Rows
from lmms_pl.tables.table import Affine, Calibration, SenseTable, Space

Fit = Callable[[Ids], SenseVectors | Scorer]


def fitted_table(
    fit: Fit, inventory: Inventory, level: str, weights: Floats, dimension: int, senses: Ids
) -> SenseTable:
    """Return a table that has some senses now, and fits the others when they are asked for.

    Args:
        fit: given ascending ids of senses, or of synsets at `level=synset`, it fits at least those.
    """
    ids = np.unique(senses if level == "sensekey" else inventory.synset_of[senses])
    if level == "synset-indirect":
        ids = np.array(inventory.senses_in(ids), np.int64)
    count = len(inventory.synset_names if level == "synset" else inventory.keys)
    if not isinstance(first := fit(ids), SenseVectors):
        scorer = _ScorerRows(fit, count, ids, first)
        if level != "sensekey":
            raise scorer.lack_of_vectors()
        space, calibration = Space(weights, dimension, dimension), Calibration(first.temperature)
        return SenseTable(inventory, level, scorer, space, calibration, scorer=scorer.scores)
    query_map = first.query_map and Affine(*(part.numpy() for part in first.query_map))
    space = Space(weights, dimension, first.vectors.shape[1], query_map)
    rows = LazyRows(count, space.width, lambda wanted: _new_rows(fit(wanted)))
    rows.add(_new_rows(first))
    fitted_level = "synset" if level == "synset" else "sensekey"
    return SenseTable(inventory, fitted_level, rows, space).at_level(level)


def _new_rows(fitted: SenseVectors | Scorer) -> NewRows:
    assert isinstance(fitted, SenseVectors), "a method gives vectors for all senses, or for none"
    prior = None if fitted.prior is None else fitted.prior.numpy()
    arrays = ArrayRows(fitted.vectors.half().numpy(), fitted.origins.numpy(), prior)
    return NewRows(fitted.senses.numpy(), arrays)


class _ScorerRows(Rows):
    """Stands in for the rows where a method gives a `Scorer`, which is refitted for new senses."""

    def __init__(self, fit: Fit, count: int, senses: Ids, scorer: Scorer) -> None:
        self._fit, self._count, self._senses, self._scorer = fit, count, senses, scorer

    def __len__(self) -> int:
        return self._count

    def prepare(self, rows: Ids) -> None:
        if not np.isin(rows, self._senses).all():
            scorer = self._fit(senses := np.union1d(self._senses, rows))
            assert not isinstance(scorer, SenseVectors)
            self._senses, self._scorer = senses, scorer

    def scores(self, states: Floats, senses: Ids) -> Floats:
        candidates = [word[word >= 0].tolist() for word in senses]
        scores = self._scorer.scores(torch.tensor(states), candidates)
        return scores.detach().float().numpy()[:, : senses.shape[1]]

    def lack_of_vectors(self) -> ConfigError:
        name = type(self._scorer).__name__
        return ConfigError(f"This needs sense vectors, but the method gives a {name}, not a table.")

    def vectors(self, rows: Ids) -> Floats:
        raise self.lack_of_vectors()

    def as_arrays(self) -> ArrayRows:
        raise self.lack_of_vectors()

    def priors(self, rows: Ids) -> Floats:
        return np.zeros(len(rows), np.float32)

    def origins(self, rows: Ids) -> Origins:
        return np.full(len(rows), Origin.PREDICTED, np.uint8)
