"""Ranking and matching, on vectors that are made up; and stages and encoders from outside."""

import subprocess
import sys
from dataclasses import dataclass, replace

import numpy as np
import pytest

from lmms_pl import ConfigError, Encoder, SenseTagger, Stage, load
from lmms_pl.disambiguate.stages import Cognates
from lmms_pl.lexicon.inventory import Entry
from lmms_pl.tables.matching import Matcher
from lmms_pl.tables.rows import ArrayRows, Origin, normalised
from lmms_pl.tables.stored import open_table
from lmms_pl.tables.table import Affine
from lmms_pl.text.languages.language import Token
from lmms_pl.text.mentions import Mention
from tests.conftest import FIXTURES, best_senses, model_of, table_with

MODEL, TABLE = FIXTURES / "released/model", FIXTURES / "released/table"


@pytest.fixture
def table(inventory):
    return lambda *arguments, **options: table_with(inventory, *arguments, **options)


def random(*shape):
    return np.random.default_rng(sum(shape)).standard_normal(shape, np.float32)


def test_a_tie_goes_to_an_annotated_sense_and_then_to_the_earlier(table):
    model = model_of(table([[1, 2]] * 3, [Origin.LEXNAME, Origin.SYNSET, Origin.ANNOTATED]))
    assert best_senses(model, np.ones((1, 3, 2)), [[0, 1, 2], [0, 1], [1, 0]]) == [2, 0, 1]


def test_a_sense_without_a_vector_ranks_last(table):
    model = model_of(table([[0, 0], [-1, -1], [0, 0]], [Origin.NONE, 1, Origin.NONE]))
    assert best_senses(model, np.ones((1, 3, 2)), [[0, 1], [0, 2], []]) == [1, 0, None]


def test_scores_of_many_words_are_their_cosines(table):
    vectors, states, draw = random(40, 8), random(1, 100, 8), np.random.default_rng(0)
    candidates = [draw.permutation(40)[: word % 12].tolist() for word in range(100)]
    scores = model_of(table(vectors)).scores(states, candidates)
    cosines = normalised(states[0]) @ normalised(vectors).T
    for found, every, senses in zip(scores, cosines, candidates, strict=True):
        expected = [*every[senses], *[-np.inf] * (11 - len(senses))]
        np.testing.assert_allclose(found, expected, atol=1e-3)


def test_every_float16_is_widened_exactly():
    halves = np.arange(2**16, dtype=np.uint16).view(np.float16)
    halves = halves[np.isfinite(halves)].reshape(-1, 4)
    rows = ArrayRows(halves, np.zeros(len(halves), np.uint8))
    np.testing.assert_allclose(rows.vectors(rows.all), normalised(halves.astype("f4")), rtol=1e-6)


def test_a_concatenated_table_meets_the_query_in_both_halves(table):
    model = model_of(table([[1, 0, -1, 0], [0, 1, 1, 0]]))
    assert best_senses(model, [[[1, 0]]], [[0, 1]]) == [1]


def test_the_map_and_the_prior_of_a_table_count_in_both_ways_of_choosing(table):
    def chosen(prior=0.0, query_map=None):
        states = np.array([[[1, 0.5]]], np.float32)
        plain = table(np.eye(2), prior=np.array([0, prior], np.float32))
        mapped = replace(plain, space=replace(plain.space, query_map=query_map))
        return *best_senses(model_of(mapped), states, [[0, 1]]), *Matcher(mapped).nearest(states)

    assert chosen() == chosen(0.44) == (0, 0)
    assert (
        chosen(0.45) == chosen(0, Affine(np.eye(2, dtype="f4"), np.array([0, 1], "f4"))) == (1, 1)
    )


def test_the_cognates_of_a_word_lose_what_its_other_senses_gain(table):
    plain = model_of(table([[1, 0], [1, 0], [0, 1]]))
    scores = (m.scores(random(1, 1, 2), [[0, 1, 2]]) for m in (plain.with_stage(Cognates()), plain))
    np.testing.assert_allclose(np.subtract(*scores), [[-0.0298, -0.0298, 0.0596]], atol=1e-4)


@pytest.mark.parametrize("most_scores", [1, 70_000, 2**26])
def test_matching_in_blocks_equals_one_stable_sort(table, most_scores):
    draw, states = np.random.default_rng(0), random(1, 7, 8)
    kinds, origins = draw.integers(30, size=20_000), draw.integers(Origin.NONE + 1, size=20_000)
    distinct, gold = (
        table(random(30, 8)).unit_vectors(range(30)),
        draw.integers(20_000, size=(7, 2)),
    )
    many = table(random(30, 8)[kinds] * (origins != Origin.NONE)[:, None], origins)
    matches = Matcher(many, most_scores).match(states, gold.tolist())
    for match, query, right in zip(matches, states[0], gold, strict=True):
        scores = np.where(origins != Origin.NONE, (distinct @ query)[kinds], -np.inf)
        ranked = [row for *_, row in sorted(zip(-scores, origins > 0, range(20_000), strict=True))]
        assert match == (ranked[0], 1 + min(map(ranked.index, right)))


def test_an_overlay_keeps_every_id_and_shares_its_base(inventory):
    first = inventory.extended([Entry("store", ["bank", "memory_bank"], "a unit", ["bank.n.01"])])
    second = first.extended([Entry("cache", ["bank"], "a small one", ["store"], "noun")], [["Hi."]])
    senses = inventory.candidates("bank")
    assert second.candidates("bank") == [*senses, len(inventory.keys), len(inventory.keys) + 2]
    assert list(second.keys)[: len(inventory.keys)] == inventory.keys
    assert [second.ids[key] for key in second.keys] == list(range(len(second.keys)))
    assert second.senses_in(second.parents(second.synset("cache"))) == list(first.top_senses)
    assert (second.examples[-1], second.root, second.name) == (["Hi."], inventory, inventory.name)
    assert len(second._senses_of_lemma) == 1


@pytest.mark.english
def test_a_stage_from_outside_is_one_class():
    class ThirdBank(Stage):
        def adjust(self, candidates, logits):
            inventory = candidates.table.inventory
            return logits + 100 * (candidates.senses == inventory.candidates("bank")[2])

    model = load(TABLE, model=MODEL)
    word = SenseTagger(model.with_stage(ThirdBank())).disambiguate("The bank shut.", "bank")
    assert word.key == SenseTagger(model).senses("bank")[2].key
    assert word.others[0].confidence < 1e-6


@pytest.mark.english
def test_an_encoder_from_outside_is_one_class(tmp_path):
    usual = load(TABLE, model=MODEL)

    @dataclass(frozen=True)
    class Pooling(Encoder):
        space: str = usual.table.model.name

        def encode(self, sentences):
            return usual.table.space.pool(usual.encoder.encode(sentences))[None]

    (terms := tmp_path / "terms.csv").write_text("term,definition\nbank,a unit of storage\n")
    ours, theirs = (SenseTagger(m, terms=terms) for m in (load(TABLE, encoder=Pooling()), usual))
    assert ours.tag("The mice ran to the bank.") == theirs.tag("The mice ran to the bank.")
    with pytest.raises(ConfigError, match="was made with the model"):
        SenseTagger(load(TABLE, encoder=Pooling("another"))).tag("The bank shut.")


@pytest.mark.parametrize(
    ("vectors", "message"),
    [
        (np.ones((1, 16), "f4"), r"shape \(5, 1, 16\), or \(1, 1, 16\).* ndarray\(1, 16\)"),
        (np.ones((4, 1, 16), "f4"), "Faulty.encode must return"),
        ([[[1.0] * 16]], "It returned list"),
        (np.full((1, 1, 16), np.nan, "f4"), "not finite"),
    ],
)
def test_an_encoders_mistake_is_named(vectors, message):
    class Faulty(Encoder):
        space = open_table(TABLE).model.name

        def encode(self, sentences):
            return vectors

    with pytest.raises(ConfigError, match=message):
        load(TABLE, encoder=Faulty()).rank([Mention(Token.bare(["bank"]), 0, 1, {0: 0.0})])


@pytest.mark.parametrize("returned", [None, np.zeros(1), np.full((1, 1), np.nan)])
def test_a_stages_mistake_is_named(returned):
    class Faulty(Stage):
        def adjust(self, candidates, logits):
            return returned

    model = load(TABLE, model=MODEL).with_stage(Faulty())
    with pytest.raises(ConfigError, match=r"Faulty\.adjust must return"):
        model.rank([Mention(Token.bare(["bank"]), 0, 1, {0: 0.0})])


def test_ranking_imports_no_torch():
    code = f"""
import sys, numpy, lmms_pl
from lmms_pl import Encoder, Sentence, load
from lmms_pl.text.languages.language import Token
from lmms_pl.text.mentions import Mention

class Ones(Encoder):
    space = {open_table(TABLE).model.name!r}
    def encode(self, sentences):
        return numpy.ones((1, 1, 16), "f4")

model = load({str(TABLE)!r}, encoder=Ones())
senses = dict.fromkeys(model.inventory.candidates("bank"), 0.0)
(ranking,) = model.rank([Mention(Token.bare(["bank"]), 0, 1, senses)])
assert sorted(ranking.senses) == sorted(senses)
assert not {{"torch", "transformers", "spacy"}} & set(sys.modules)
"""
    subprocess.run([sys.executable, "-c", code], check=True)
