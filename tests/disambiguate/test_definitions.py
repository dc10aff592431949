"""The map from definitions, and the evidence that a sense fits."""

from dataclasses import replace

import numpy as np
import pytest
import torch

from lmms_pl.builder.calibration import fit_none_fits
from lmms_pl.builder.compaction import compacted
from lmms_pl.disambiguate.definitions import fit_definition_map
from lmms_pl.disambiguate.vector_cache import shared_gloss_sentences
from lmms_pl.tables.rows import normalised
from lmms_pl.tables.stored import open_table, save_table
from lmms_pl.tables.table import Calibration
from tests.conftest import table_with
from tests.miniature.wordnet import key


def random_glosses(count):
    return np.random.default_rng(0).standard_normal((2, count, 8), np.float32)


def cosines(definition_map, glosses, vectors):
    return np.vecdot(normalised(definition_map.apply(np.hstack(glosses))), vectors)


def test_the_map_learns_how_a_tables_vectors_follow_from_glosses(inventory):
    whole, head = glosses = random_glosses(2100)
    vectors = normalised(np.roll(whole, 1, axis=1) + 0.5 * head + 1)
    fitted = fit_definition_map(table_with(inventory, vectors), np.arange(2000), glosses[:, :2000])
    assert cosines(fitted, glosses[:, 2000:], vectors[2000:]).mean() > 0.99


def test_the_map_and_the_calibration_outlast_packing_and_storing(inventory, tmp_path):
    glosses = random_glosses(len(inventory.keys))
    table = table_with(inventory, glosses.sum(axis=0))
    space = replace(table.space, definition_map=fit_definition_map(table, table.rows.all, glosses))
    calibration = Calibration(0.5, [1.0, 2.0, 3.0, 4.0])
    save_table(compacted(replace(table, space=space, calibration=calibration)), tmp_path / "table")
    opened = open_table(tmp_path / "table")
    vectors = opened.unit_vectors(opened.rows.all)
    assert cosines(opened.space.definition_map, glosses, vectors).min() > 0.95
    assert opened.calibration == calibration


def test_the_evidence_of_fit_is_a_likelihood_ratio(inventory):
    torch.manual_seed(0)
    table, words = table_with(inventory, np.eye(2)), 20_000
    scores = 0.1 * torch.randn(words, 2) + torch.tensor([0.5, 0.2])
    senses, gold = torch.tensor([[0, 1]]).repeat(words, 1), torch.tensor([[True, False]] * words)
    features = table.none_fits_features(np.zeros(3, int), np.array([0.25, 0.35, 0.45]))
    evidence = features @ fit_none_fits(table, senses, scores, gold)
    assert evidence.tolist() == pytest.approx([-3, 0, 3], abs=0.4)
    assert fit_none_fits(table, senses[:9], scores[:9], gold[:9]) is None


def test_the_senses_of_a_synset_can_share_a_gloss(inventory, make_builder):
    senses = inventory.senses_in(
        [inventory.synset_of[inventory.ids[key("lender", "savings_bank")]]]
    )
    (gloss,) = shared_gloss_sentences(inventory, senses)
    heads = ["_".join(gloss.words[t.start : t.end]) for t in gloss.targets[1::2]]
    assert heads == [inventory.lemmas[sense] for sense in senses]
    assert len(heads) > 1

    builder = make_builder()
    store, weights = (
        replace(builder.passes.store.glosses, shared=True),
        torch.rand(builder.passes.encoder.model.layers),
    )
    store.get(inventory, torch.tensor(senses[:1]), weights)
    assert not len(store.missing(inventory, torch.tensor(senses)))
    every = torch.arange(len(inventory.keys))
    alone = [next(shared_gloss_sentences(inventory, [sense])) for sense in every.tolist()]
    expected = torch.tensordot(
        weights, torch.from_numpy(builder.passes.encoder.encode(alone)), dims=1
    )
    found = torch.stack(store.get(inventory, every, weights), dim=1).flatten(0, 1)
    assert torch.allclose(found, expected, atol=0.02)
    assert len(builder.passes.store.glosses.missing(inventory, every)) == len(every)
