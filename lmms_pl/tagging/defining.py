"""Vectors for a user's terms, from their definitions and their parents."""

from collections.abc import Sequence
from dataclasses import replace

import torch
from torch import Tensor
from torch.nn.functional import normalize

from lmms_pl.corpora.glosses import shared_gloss_sentences
from lmms_pl.encoding.encoder import Encoder
from lmms_pl.inventory.inventory import Inventory
from lmms_pl.senses.definitions import QUICK_SAMPLE, fit_definitions, sample_of, vectors_of
from lmms_pl.senses.method import Glosses
from lmms_pl.senses.propagation import Origin
from lmms_pl.senses.scorer import USUAL_TEMPERATURE, Scorer
from lmms_pl.senses.table import Affine, SenseTable, as_table
from lmms_pl.senses.taught import Teaching

_GLOSSES_AT_ONCE = 512


def table_of_terms(
    inventory: Inventory,
    terms: range,
    base: Scorer,
    encoder: Encoder,
    teaching: Teaching = Teaching(),  # noqa: B008
) -> SenseTable:
    """A table of the senses `terms`, in the space of `base`, which has all the earlier senses."""
    table = as_table(base.covering([]))
    definitions = table.definitions or _fitted(base, encoder)
    own = vectors_of(_glosses(inventory, terms, table, encoder), definitions)
    vectors = own.clone()
    for row, sense in enumerate(terms):
        if parents := inventory.parents(int(inventory.synset_of[sense])):
            above = inventory.senses_in(parents)
            known = as_table(base.covering(old := [s for s in above if s not in terms]))
            new = [s - terms.start for s in above if s in terms]
            mean = torch.cat([known.unit_vectors(known.rows(old)), own[new]]).mean(dim=0)
            vectors[row].lerp_(normalize(mean, dim=0), teaching.parent_share)
    prior = teaching.term_prior * (table.temperature or USUAL_TEMPERATURE)
    return replace(
        table,
        inventory=inventory,
        ids=torch.tensor(terms),
        vectors=normalize(vectors),
        origins=torch.full([len(terms)], Origin.PREDICTED, dtype=torch.uint8),
        level="sensekey",
        prior=torch.full([len(terms)], prior),
        gains=None,
    )


def _fitted(base: Scorer, encoder: Encoder) -> Affine:
    """The map from definitions of a table that carries none."""
    inventory = as_table(base.covering([])).inventory
    senses = sample_of(inventory, QUICK_SAMPLE)
    table = as_table(base.covering(senses.tolist()))
    return fit_definitions(table, senses, _glosses(inventory, senses.tolist(), table, encoder))


def _glosses(
    inventory: Inventory, senses: Sequence[int], table: SenseTable, encoder: Encoder
) -> Glosses:
    pooled: list[Tensor] = []
    for start in range(0, max(1, len(senses)), _GLOSSES_AT_ONCE):
        part = senses[start : start + _GLOSSES_AT_ONCE]
        pooled.append(table.pool(encoder.encode([*shared_gloss_sentences(inventory, part)])))
    vectors = torch.cat(pooled)
    return Glosses(whole=vectors[0::2], head=vectors[1::2])
