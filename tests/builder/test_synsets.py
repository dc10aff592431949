import pytest
import torch
from torch.nn.functional import normalize

from lmms_pl.builder.methods.lmms import Lmms
from lmms_pl.builder.profiles import Profile
from lmms_pl.corpora.all_words import Raganato
from lmms_pl.tables.rows import Origin
from tests import reference
from tests.conftest import rows_of
from tests.miniature.corpora import TRAINING, write_raganato
from tests.miniature.wordnet import key, offset

WEIGHTS = torch.tensor([0.0, 1, 1, 1, 1])


@pytest.fixture
def corpus(tmp_path):
    """The synset `shore` has two annotations as `bank`, and one as `riverside`."""
    sentences = [*TRAINING[:2], "a walk by the riverside/shore/riverside", TRAINING[11]]
    return Raganato(write_raganato(tmp_path, "own", {"d": sentences}))


@pytest.fixture
def row_of(make_builder, corpus, inventory):
    def row(sense, level, glosses):
        options = {"profile": Profile("sum-last4"), "method": Lmms(glosses=glosses)}
        senses = [inventory.ids[sense]]
        table = rows_of(make_builder(corpus=corpus, level=level, **options), senses)
        assert len(table.ids) == 1
        return table.vectors[0], table.origins[0]

    return row


def assert_along(vector, expected):
    torch.testing.assert_close(vector, normalize(expected, dim=0), atol=1e-3, rtol=0)


def test_direct_weighs_annotations_and_indirect_weighs_senses(row_of, corpus, tiny_bert):
    centroids = reference.centroids(tiny_bert, corpus)
    bank, riverside = (WEIGHTS @ centroids[key("shore", w)] for w in ("bank", "riverside"))
    assert_along(row_of(key("shore"), "synset", "none")[0], 2 * bank + riverside)
    indirect = bank / bank.norm() + riverside / riverside.norm()
    assert_along(row_of(key("shore"), "synset-indirect", "none")[0], indirect)


def test_a_synset_without_annotations_takes_its_hypernyms(row_of, corpus, tiny_bert):
    centroids = reference.centroids(tiny_bert, corpus)
    vector, origin = row_of(key("hamster"), "synset", "none")
    assert_along(vector, WEIGHTS @ (centroids[key("rodent")] + centroids[key("pet")]))
    assert origin == Origin.HYPERNYM


def test_the_gloss_of_a_synset_has_no_first_lemma(row_of, tiny_bert):
    for level, lemma in (("sensekey", "savings_bank"), ("synset", None)):
        vector, _ = row_of(key("lender", "savings_bank"), level, "only")
        assert_along(vector, WEIGHTS @ reference.gloss_vector(tiny_bert, "lender", lemma))


def test_a_synset_is_found_by_name_or_offset(inventory):
    def synset(name):
        return inventory.synset_of[inventory.ids[key(name)]]

    assert inventory.synset("bank.n.02") == synset("lender")
    assert inventory.synset(f"{offset('lender')}-n") == synset("lender")
    assert inventory.synset(f"wn:{offset('clever')}s") == synset("clever")
    assert inventory.synset("bank.n.09") is None


@pytest.mark.parametrize("level", ["synset", "synset-indirect"])
def test_wsd_answers_with_sense_keys_at_any_level(lmms, level):
    # Each synset is annotated under one lemma, so without glosses the levels agree.
    outcome, plain = (lmms(f"level={x}", "method.glosses=none") for x in (level, "sensekey"))
    assert outcome.predictions("ALL.key.txt") == plain.predictions("ALL.key.txt")
    assert f"level {level}" in outcome.out
