"""The map from definitions, and the evidence that a sense fits."""

from dataclasses import replace

import pytest
import torch
from torch.nn.functional import normalize

from lmms_pl.corpora.glosses import shared_gloss_sentences
from lmms_pl.senses.calibration import fit_fitness
from lmms_pl.senses.compacting import compacted
from lmms_pl.senses.definitions import fit_definitions, vectors_of
from lmms_pl.senses.method import Glosses
from lmms_pl.senses.propagation import Origin
from lmms_pl.senses.stored import ModelReference, StoredTable
from lmms_pl.senses.table import SenseTable
from tests.miniature.wordnet import key


def table_of(inventory, vectors):
    origins = torch.full([len(vectors)], Origin.PREDICTED, dtype=torch.uint8)
    return SenseTable(inventory, torch.arange(len(vectors)), vectors, origins, torch.ones(1))


def test_the_map_learns_how_a_tables_vectors_follow_from_glosses(inventory):
    torch.manual_seed(0)
    whole, head = torch.randn(2, 2100, 8)
    vectors = normalize(whole.roll(1, dims=1) + 0.5 * head + 1)
    seen, unseen = Glosses(whole[:2000], head[:2000]), Glosses(whole[2000:], head[2000:])
    fitted = fit_definitions(table_of(inventory, vectors[:2000]), torch.arange(2000), seen)
    assert (vectors_of(unseen, fitted) * vectors[2000:]).sum(dim=1).mean() > 0.99


def test_the_map_and_the_fitness_outlast_packing_and_storing(inventory, tmp_path):
    torch.manual_seed(0)
    glosses = Glosses(*torch.randn(2, len(inventory.keys), 8))
    table = table_of(inventory, normalize(glosses.whole + glosses.head))
    table = replace(table, definitions=fit_definitions(table, table.ids, glosses))
    packed = compacted(replace(table, fitness=(1.0, 2.0, 3.0, 4.0)), 8)
    StoredTable(packed, ModelReference("m", "v", "s", None, 8), {}).save(tmp_path / "table")
    opened = StoredTable.open(tmp_path / "table").table
    cosines = (vectors_of(glosses, opened.definitions) * opened.unit_vectors(opened.ids)).sum(dim=1)
    assert cosines.min() > 0.95
    assert opened.evidence_of_fit([0], torch.tensor([0.5])).tolist() == [2.5]


def test_the_evidence_of_fit_is_a_likelihood_ratio(inventory):
    torch.manual_seed(0)
    table, words = table_of(inventory, torch.eye(2)), 20_000
    scores = 0.1 * torch.randn(words, 2) + torch.tensor([0.5, 0.2])
    senses, gold = torch.tensor([[0, 1]]).repeat(words, 1), torch.tensor([[True, False]] * words)
    table = replace(table, fitness=fit_fitness(table, senses, scores, gold))
    evidence = table.evidence_of_fit([0] * 3, torch.tensor([0.25, 0.35, 0.45]))
    assert evidence.tolist() == pytest.approx([-3, 0, 3], abs=0.4)
    assert fit_fitness(table, senses[:9], scores[:9], gold[:9]) is None


def test_the_senses_of_a_synset_can_share_a_gloss(inventory, make_pipeline):
    senses = inventory.senses_in(
        [inventory.synset_of[inventory.ids[key("lender", "savings_bank")]]]
    )
    (gloss,) = shared_gloss_sentences(inventory, senses)
    heads = ["_".join(gloss.words[t.start : t.end]) for t in gloss.targets[1::2]]
    assert heads == [inventory.lemmas[sense] for sense in senses]
    assert len(heads) > 1

    pipeline = make_pipeline()
    store, weights = replace(pipeline.store.glosses, shared=True), torch.rand(pipeline.model.layers)
    store.get(inventory, torch.tensor(senses[:1]), weights)
    assert not len(store.missing(inventory, torch.tensor(senses)))
    every = torch.arange(len(inventory.keys))
    alone = [next(shared_gloss_sentences(inventory, [sense])) for sense in every.tolist()]
    expected = torch.tensordot(weights, pipeline.encoder.encode(alone), dims=1)
    found = torch.stack(store.get(inventory, every, weights), dim=1).flatten(0, 1)
    assert torch.allclose(found, expected, atol=0.02)
    assert len(pipeline.store.glosses.missing(inventory, every)) == len(every)
