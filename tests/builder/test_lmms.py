import pytest
import torch
from torch.nn.functional import normalize

from lmms_pl.builder.methods.lmms import Lmms, propagate
from lmms_pl.builder.methods.method import Features, Glosses
from lmms_pl.builder.sums import Centroids
from lmms_pl.tables.rows import Origin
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
