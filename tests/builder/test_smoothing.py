"""The steps of method=smoothed, each against a library or a worked example."""

import numpy as np
import pytest
import torch
from sklearn.covariance import shrunk_covariance
from sklearn.linear_model import LinearRegression
from sklearn.linear_model import Ridge as ScikitRidge

from lmms_pl.builder.calibration import fit_temperature
from lmms_pl.builder.methods.regression import Clues, Predictor, Ridge, mixing_weights
from lmms_pl.builder.methods.smoothing_maps import deviations, relatives, whitening
from lmms_pl.builder.sums import Centroids
from lmms_pl.corpora.scanner import example_sentences
from lmms_pl.lexicon.wordnet import WordNet
from lmms_pl.storage.cache import Cache
from tests.miniature.wordnet import key


@pytest.fixture(autouse=True)
def seeded():
    torch.manual_seed(0)


@pytest.fixture
def relations():
    return WordNet().relations(Cache())


def test_ridge_leaves_each_fitted_row_out():
    x, y, weights = torch.randn(12, 5), torch.randn(12, 3), torch.rand(12)
    weights[-2:] = 0
    found = Ridge.fit(x[:10], y[:10], weights[:10], 0.7).predict(x, y, weights)
    for row in range(12):
        others = weights * (torch.arange(12) != row)
        model = ScikitRidge(0.7, fit_intercept=False).fit(x.numpy(), y.numpy(), others.numpy())
        np.testing.assert_allclose(found[row], model.predict(x.numpy())[row], atol=1e-4)


def test_mixing_is_least_squares_over_all_dimensions():
    parts, targets, weights = torch.randn(9, 3, 4), torch.randn(9, 4), torch.rand(9)
    arrays = parts.mT.flatten(0, 1), targets.flatten(), weights.repeat_interleave(4)
    model = LinearRegression(fit_intercept=False).fit(*(array.numpy() for array in arrays))
    np.testing.assert_allclose(mixing_weights(parts, targets, weights), model.coef_, atol=1e-4)


def test_the_ridge_finds_what_a_sum_of_the_parts_cannot():
    parts, turn = torch.randn(300, 2, 4), torch.randn(4, 4)
    classes = torch.eye(2)[torch.arange(300) % 2]
    centroids = 5 + parts[:, 0] @ turn + 0.5 * parts[:, 1] + classes[:, :1]
    weights = (torch.arange(300) < 200).float()

    def error(penalty):
        known = [Clues(parts[:200], classes[:200])], centroids[:200], weights[:200]
        predictor = Predictor.from_tensors(Predictor.fit(*known, penalty).tensors())
        predicted = predictor.predict(Clues(parts, classes), centroids, weights)
        return float((predicted - centroids)[150:].abs().mean())

    assert error(0.01) < 0.01 < 1 < error(None)
    assert error(1e9) == pytest.approx(error(None), rel=1e-3)


@pytest.mark.parametrize("shrinkage", [0, 0.3, 1])
def test_whitening_undoes_the_shrunk_covariance(shrinkage):
    scatter, centre = torch.randn(50, 4) @ torch.randn(4, 4), torch.randn(4)
    space = whitening(centre, scatter, shrinkage)
    covariance = shrunk_covariance((scatter.T @ scatter / 50).numpy(), shrinkage)
    matrix = space.matrix.numpy()
    np.testing.assert_allclose(matrix.T @ covariance @ matrix, np.eye(4), atol=1e-3)
    np.testing.assert_allclose(space.apply(centre), 0, atol=1e-5)


def test_deviations_give_the_unbiased_variance():
    vectors = torch.randn(5, 3)
    scatter = deviations(vectors, vectors.mean(dim=0), torch.full((5,), 5))
    torch.testing.assert_close(scatter.square().mean(dim=0), vectors.var(dim=0))


def test_senses_seen_once_leave_the_space_only_centred():
    vectors = torch.randn(3, 2)
    space = whitening(torch.ones(2), deviations(vectors, vectors, torch.ones(3)), 0.5)
    torch.testing.assert_close(space.apply(vectors), vectors - 1)


def test_joined_centroids_weigh_their_annotations():
    ours = Centroids(torch.tensor([2, 5]), torch.tensor([[1.0], [4.0]]), torch.tensor([1.0, 2]))
    other = Centroids(torch.tensor([5, 7]), torch.tensor([[9.0], [3.0]]), torch.ones(2))
    vectors, counts = ours.joined(other, 3).of(torch.tensor([0, 2, 5, 7, 8]))
    assert (vectors[:, 0].tolist(), counts.tolist()) == ([0, 1, 7, 3, 0], [0, 1, 5, 3, 0])


@pytest.mark.parametrize(
    ("sense", "expected"),
    [
        (key("shore", "bank"), [3, 1, 0, 0]),  # not its own synonym
        (key("lender", "bank"), [0, 0, 0, 0]),
        (key("hamster"), [0, 10, 0, 0]),  # two hypernyms
        (key("clever", "bright"), [0, 0, 15, 0]),
        (key("tilt"), [0, 0, 0, 1]),
    ],
)
def test_relatives_are_summed_over_their_number_plus_one(inventory, relations, sense, expected):
    values = {key("shore", "bank"): 4, key("shore", "riverside"): 6, key("slope"): 2}
    values |= {key("rodent"): 10, key("pet"): 20, key("shiny"): 30}
    senses, values = torch.tensor(sorted((inventory.ids[k], v) for k, v in values.items())).T
    centroids = Centroids(senses.contiguous(), values[:, None].float(), torch.ones(6) * 7)
    found = relatives(torch.tensor([inventory.ids[sense]]), centroids, inventory, relations)
    assert [float(kind) for kind in found] == expected


def test_a_derivation_links_both_ways(inventory, relations):
    links = {tuple(inventory.synset_names[s] for s in link) for link in relations.derived.T}
    assert links == {("bank.v.01", "slope.n.01"), ("slope.n.01", "bank.v.01")}


@pytest.mark.parametrize(
    ("name", "example", "words", "lemma"),
    [
        ("mouse", "Mice ran off.", ["Mice"], "mouse"),
        ("sprint", "she ran home", ["ran"], "run"),
        ("shiny", 'the "brightest" lamp', ["brightest"], "bright"),
        ("hot dog", "two hot dogs, please", ["hot", "dogs"], "hot_dog"),
        ("lender", "the savings banks shut", ["savings", "banks"], "savings_bank"),
        ("lender", "ask one", None, None),
    ],
)
def test_an_example_annotates_the_lemma_that_it_has(inventory, name, example, words, lemma):
    examples = [[] for _ in inventory.synset_names]
    examples[inventory.synset_of[inventory.ids[key(name)]]] = [example]
    sentences = list(example_sentences(inventory, examples))
    found = [(s.words[t.start : t.end], t.keys) for s in sentences for t in s.targets]
    assert found == [(words, (key(name, lemma),))] * bool(words)
    assert all("".join(s.words) == example.replace(" ", "") for s in sentences)


def test_senses_are_numbered_within_their_word(inventory):
    senses = [*inventory.candidates("bank"), *inventory.candidates("pet")]
    assert inventory.sense_numbers[senses].tolist() == [1, 2, 3, 1, 1]
    assert inventory.ambiguous[senses].tolist() == [True, True, True, False, False]
    assert set(inventory.by_synset().sense_numbers) == {1}


def test_the_temperature_that_drew_the_answers_is_found():
    scores = torch.rand(5000, 4) / 4
    scores[::2, 3] = -torch.inf
    gold = torch.eye(4, dtype=torch.bool)[torch.multinomial((scores / 0.04).softmax(1), 1)[:, 0]]
    gold[:100] = False
    assert fit_temperature(scores, gold) == pytest.approx(0.04, rel=0.06)
