import shutil
from dataclasses import replace

import pytest
import torch
from torch.nn.functional import normalize

from lmms_pl import DataError
from lmms_pl.building.glosses import GlossStore
from lmms_pl.building.validation import Validation
from lmms_pl.corpora.glosses import gloss_sentences
from lmms_pl.corpora.masc import Masc
from lmms_pl.corpora.raganato import Raganato
from lmms_pl.corpora.semcor import SemCor
from lmms_pl.encoding.hardware import Hardware
from lmms_pl.encoding.model import Model
from lmms_pl.senses.lmms import Lmms
from lmms_pl.senses.profiles import Profile
from lmms_pl.senses.propagation import Origin
from tests import reference
from tests.miniature.corpora import TRAINING, write_raganato
from tests.miniature.models import write_model
from tests.miniature.wordnet import key

HELD_OUT = ("br-a10", "br-a20")
PLAIN = {"profile": Profile("sum-last4"), "method": Lmms(glosses="none")}


@pytest.mark.parametrize("accelerator", ["cpu", pytest.param("cuda", marks=pytest.mark.cuda)])
@pytest.mark.parametrize("kind", ["wsd", "usm"])
def test_probes_equal_a_naive_nearest_neighbour(make_builder, tiny_bert, kind, accelerator):
    builder = make_builder(hardware=Hardware(accelerator, precision=32))
    centroids = reference.centroids(tiny_bert, (s for s in SemCor() if s.document not in HELD_OUT))
    held_out = reference.target_vectors(tiny_bert, (s for s in SemCor() if s.document in HELD_OUT))
    held_out = [(target, vector) for target, vector in held_out if target.keys[0] in centroids]

    def accuracy(weights):
        right = 0
        for target, vector in held_out:
            keys = [k for k in centroids if kind == "usm" or k.startswith(f"{target.lemma}%")]
            pooled = {k: weights @ centroids[k] for k in keys}
            right += reference.nearest(weights @ vector, pooled) in target.keys
        return right / len(held_out)

    curve, views = builder.prober.curve(kind), torch.tensor([[0.0, 1, 2, 3, 4], [5, 0, 0, 0, 1]])
    assert curve.targets == len(held_out)
    assert curve.scores == pytest.approx([*map(accuracy, torch.eye(5))])
    assert builder.prober.compare(kind, views) == pytest.approx([*map(accuracy, views)])
    torch.testing.assert_close(curve.profiles[0.1], (torch.tensor(curve.scores) / 0.1).softmax(0))


def test_the_final_table_has_the_held_out_documents_back(make_builder, tiny_bert, inventory):
    centroids = reference.centroids(tiny_bert, SemCor())
    table = make_builder(**PLAIN).table("wsd", [inventory.ids[name] for name in centroids])
    expected = [centroids[inventory.keys[sense]][1:].sum(0) for sense in table.ids]
    torch.testing.assert_close(
        table.vectors.float(), normalize(torch.stack(expected)), atol=3e-4, rtol=0
    )


@pytest.mark.parametrize(
    ("options", "origin"),
    [
        ({}, Origin.LEXNAME),
        ({"corpus": SemCor(lemmas=["stew", "hot dog"])}, Origin.LEXNAME),
        ({"validation": Validation(data=Masc())}, Origin.ANNOTATED),
    ],
)
def test_a_table_never_learns_from_what_it_is_scored_on(make_builder, inventory, options, origin):
    builder = make_builder(**PLAIN, **options)
    table = builder.table("wsd", [inventory.ids[key("stew")]], for_validation=True)
    assert table.origins.tolist() == [origin]


def test_masc_loses_the_sentences_that_have_an_unseen_sense(make_builder):
    test = make_builder(validation=Validation(data=Masc())).prober.test
    assert len(test.sentences(0)) == len(TRAINING)
    assert key("row") not in test.counts


@pytest.mark.parametrize("with_semcor", [False, True])
def test_an_own_corpus_alone_or_with_semcor(make_builder, inventory, tmp_path, with_semcor):
    path = write_raganato(tmp_path, "own", {"d": ["a bank/row/bank of dials"]})
    builder = make_builder(corpus=Raganato(path, with_semcor=with_semcor), **PLAIN)
    origins = builder.table("wsd", inventory.candidates("bank", "noun")).origins
    assert (origins == Origin.ANNOTATED).tolist() == [with_semcor, with_semcor, True]


def test_unknown_keys_are_dropped_unless_most_are(make_builder, tmp_path):
    corpus = Raganato(write_raganato(tmp_path, "own", {"d": TRAINING[:3]}))
    gold = corpus.gold_path.read_text()
    corpus.gold_path.write_text(gold.replace(key("lender"), "bank%1:99:00::"))
    assert make_builder(corpus=corpus).training().counts() == {key("shore"): 2}
    corpus.gold_path.write_text(gold.replace(key("shore"), "bank%1:99:00::"))
    with pytest.raises(DataError, match=r"2 of the 3 keys .* bank%1:99:00::.* another version"):
        make_builder(corpus=Raganato(corpus.path)).training()


def test_whatever_changes_the_vectors_misses_the_cache(make_builder, own_data, tiny_bert, tmp_path):
    folder = shutil.copytree(tiny_bert, tmp_path / tiny_bert.name)

    def encodes(**options):
        builder = make_builder(**{"model": Model(folder)} | PLAIN | options)
        builder.table("wsd", [0])
        return builder.passes.subwords > 0

    assert encodes()
    assert not encodes()
    assert not encodes(model=Model(tiny_bert))
    assert not encodes(hardware=Hardware("cpu", precision=32, batch_subwords=99))
    assert encodes(hardware=Hardware("cpu", precision="bf16"))
    assert encodes(model=Model(folder, max_length=16))
    assert encodes(corpus=SemCor(lemmas=["bank"]))
    write_model(folder, seed=1)
    assert encodes()
    document = own_data / "nltk_data/corpora/semcor/brown1/tagfiles/br-a01.xml"
    document.write_text(document.read_text().replace(">the<", ">a<"))
    assert encodes()


class TestGlosses:
    WEIGHTS = torch.tensor([0.0, 0.0, 1.0, 2.0, 0.5])
    OTHER = torch.tensor([1.0, 0.0, 0.0, 0.0, 3.0])

    @pytest.fixture
    def store(self, make_builder, inventory):
        return GlossStore(make_builder().passes, inventory, lambda: self.OTHER[None])

    def fetch(self, store, senses, weights):
        """Checks the vectors, and tells how many subwords they cost."""
        before, folder = store.passes.subwords, store.passes.model.name
        found = store.vectors(torch.tensor(senses), weights)
        expected = [
            weights @ reference.span_vector(folder, gloss.words, 0, len(gloss.words))
            for gloss in gloss_sentences(store.inventory, senses)
        ]
        torch.testing.assert_close(found, torch.stack(expected), atol=1e-4, rtol=1e-4)
        return store.passes.subwords - before

    def test_only_missing_glosses_are_encoded(self, store):
        first = self.fetch(store, [0, 2, 3, 5, 7], self.WEIGHTS)
        assert 0 < self.fetch(store, [0, 1, 2, 3, 5, 7], self.WEIGHTS) < first / 2
        assert self.fetch(store, [1, 2, 7], self.WEIGHTS) == 0

    def test_a_small_pass_serves_every_profile(self, store):
        self.fetch(store, [0, 2], self.WEIGHTS)
        assert self.fetch(store, [0, 2], torch.eye(5)[1]) == 0

    def test_a_large_pass_serves_its_own_profile_and_the_usual_ones(self, store):
        store = replace(store, per_layer_bytes=0)
        self.fetch(store, [0, 2], self.WEIGHTS)
        assert self.fetch(store, [0, 2], self.OTHER) == 0
        assert self.fetch(store, [0, 2], torch.eye(5)[1]) > 0

    def test_the_usual_profiles_are_the_papers(self, make_builder, monkeypatch):
        monkeypatch.setattr(
            "lmms_pl.building.evidence.GlossStore", lambda *parts: GlossStore(*parts, 0)
        )
        make_builder(profile=Profile("layer")).table("wsd", [0, 2])
        for name in ("sp-wsd", "sp-usm", "sum-last4"):
            builder = make_builder(profile=Profile(name))
            builder.table("wsd", [0, 2])
            assert builder.passes.subwords == 0
