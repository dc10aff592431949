from dataclasses import replace

import pytest
import torch
from torch.nn.functional import normalize

from lmms_pl.senses.centroids import Centroids
from lmms_pl.senses.lmms import Lmms
from lmms_pl.senses.matching import Matcher
from lmms_pl.senses.method import Features, Glosses
from lmms_pl.senses.propagation import Origin, propagate
from lmms_pl.senses.table import Affine, SenseTable
from tests.miniature.wordnet import key

ANNOTATED = {
    key("lender", "bank"): [1.0, 0.0],
    key("lender", "savings_bank"): [3.0, 0.0],
    key("shore", "bank"): [0.0, 4.0],
    key("rodent"): [6.0, 0.0],
    key("pet"): [0.0, 6.0],
    key("mouse"): [0.0, 9.0],
}


@pytest.fixture
def centroids(inventory):
    known = dict(sorted((inventory.ids[name], vector) for name, vector in ANNOTATED.items()))
    return Centroids(
        torch.tensor(list(known)), torch.tensor(list(known.values())), torch.ones(len(known))
    )


@pytest.mark.parametrize(
    ("sense", "vector", "origin"),
    [
        (key("lender", "bank"), [1, 0], Origin.ANNOTATED),
        (key("shore", "riverside"), [0, 4], Origin.SYNSET),
        (key("hamster"), [3, 3], Origin.HYPERNYM),  # of two
        (key("mickey"), [0, 9], Origin.HYPERNYM),  # of an instance
        (key("dormouse"), [2, 5], Origin.LEXNAME),  # its hypernym's vector is itself inferred
        (key("stew"), [0, 0], Origin.NONE),
    ],
)
def test_propagation(inventory, centroids, sense, vector, origin):
    everything = torch.arange(len(inventory.keys)).flip(0)
    for wanted in (torch.tensor([inventory.ids[sense]]), everything):
        vectors, origins = propagate(inventory, centroids.senses, centroids.vectors, wanted)
        row = wanted.tolist().index(inventory.ids[sense])
        assert (vectors[row].tolist(), origins[row]) == (vector, origin)


@pytest.mark.parametrize(
    ("glosses", "shore", "stew", "origins"),
    [
        ("none", [0, 1], [0, 0], [Origin.ANNOTATED, Origin.NONE]),
        ("average", [0.6, 1.8], [3, 4], [Origin.ANNOTATED, Origin.GLOSS]),
        ("concat", [0, 1, 0.6, 0.8], [3, 4, 3, 4], [Origin.ANNOTATED, Origin.GLOSS]),
        ("only", [3, 4], [3, 4], [Origin.GLOSS, Origin.GLOSS]),
    ],
)
def test_merging_glosses(inventory, centroids, glosses, shore, stew, origins):
    method, vectors = Lmms(glosses=glosses), torch.tensor([[30.0, 40.0]] * 2)
    senses = torch.tensor([inventory.ids[key("shore")], inventory.ids[key("stew")]])
    needs = method.needs(inventory)
    assert (needs.centroids, needs.glosses) == (glosses != "only", glosses != "none")
    table = method.fit(
        Features(inventory, torch.ones(1), senses, centroids, Glosses(vectors, None))
    )
    torch.testing.assert_close(table.vectors, normalize(torch.tensor([shore, stew]).float()))
    assert table.origins.tolist() == origins


def table_of(vectors, origins, **options):
    senses = 10 + torch.arange(len(vectors))
    vectors, origins = normalize(torch.tensor(vectors)), torch.tensor(origins)
    return SenseTable(None, senses, vectors, origins, torch.ones(1), **options)


def test_ties_go_to_annotated_senses_and_then_by_order():
    table = table_of([[1.0, 2.0]] * 3, [Origin.LEXNAME, Origin.SYNSET, Origin.ANNOTATED])
    chosen = table.disambiguate(torch.ones(1, 3, 2), [[10, 11, 12], [10, 11], [11, 10]])
    assert chosen == [12, 10, 11]


def test_a_sense_with_no_vector_loses_even_to_an_opposite_one():
    table = table_of([[0.0, 0.0], [-1.0, -1.0], [0.0, 0.0]], [Origin.NONE, 1, Origin.NONE])
    assert table.disambiguate(torch.ones(1, 3, 2), [[10, 11], [10, 12], []]) == [11, 10, None]


@pytest.mark.parametrize("absent", [9, 12])
def test_a_sense_that_a_table_lacks_never_gets_another_row(absent):
    table = table_of([[1.0, 0.0], [0.0, 1.0]], [0, 0])
    with pytest.raises(KeyError, match=str(absent)):
        table.disambiguate(torch.ones(1, 1, 2), [[10, absent]])


def test_scores_of_many_words_are_their_cosines():
    vectors, states = torch.randn(40, 8), torch.randn(1, 100, 8)
    candidates = [(10 + torch.randperm(40)[: word % 12]).tolist() for word in range(100)]
    scores = table_of(vectors.tolist(), [0] * 40).scores(states, candidates)
    cosines = normalize(states[0]) @ normalize(vectors).T
    for own, every, senses in zip(scores, cosines, candidates, strict=True):
        expected = [every[sense - 10] for sense in senses] + [-torch.inf] * (11 - len(senses))
        torch.testing.assert_close(own, torch.tensor(expected))


def test_a_concatenated_table_meets_the_query_in_both_halves():
    table = table_of([[1.0, 0.0, -1.0, 0.0], [0.0, 1.0, 1.0, 0.0]], [0, 0])
    assert table.disambiguate(torch.tensor([[[1.0, 0.0]]]), [[10, 11]]) == [11]


def test_the_map_and_the_prior_of_a_table_count_in_both_ways_of_choosing():
    def chosen(table):
        states = torch.tensor([[[1.0, 0.5]]])
        return table.disambiguate(states, [[10, 11]])[0] - 10, Matcher(table).nearest(states)[0]

    table = table_of([[1.0, 0.0], [0.0, 1.0]], [0, 0])
    assert chosen(table) == (0, 0)
    assert chosen(replace(table, prior=torch.tensor([0.0, 0.44]))) == (0, 0)
    assert chosen(replace(table, prior=torch.tensor([0.0, 0.45]))) == (1, 1)
    assert chosen(replace(table, query_map=Affine(torch.eye(2), torch.tensor([0.0, 1])))) == (1, 1)


@pytest.mark.parametrize("most_scores", [1, 70_000, 2**26])
def test_matching_in_blocks_equals_one_stable_sort(most_scores):
    torch.manual_seed(0)
    distinct, states = normalize(torch.randn(30, 8)), torch.randn(1, 7, 8)
    kinds, origins = torch.randint(30, (20_000,)), torch.randint(Origin.NONE + 1, (20_000,))
    vectors = distinct[kinds] * (origins != Origin.NONE)[:, None]
    gold = torch.randint(20_000, (7, 2)).tolist()
    matches = Matcher(table_of(vectors.tolist(), origins.tolist()), most_scores).match(states, gold)
    for match, query, right in zip(matches, states[0], gold, strict=True):
        scores = (distinct @ query)[kinds].where(origins != Origin.NONE, -torch.inf)
        order = sorted(zip((-scores).tolist(), (origins > 0).tolist(), range(20_000), strict=True))
        ranked = [row for *_, row in order]
        assert match == (ranked[0], 1 + min(map(ranked.index, right)))
