import re
import shutil
from dataclasses import replace

import pytest
import torch
from torch.nn.functional import normalize

from lmms_pl import DataError
from lmms_pl.builder.lightning.progress import Forecast, duration
from lmms_pl.builder.methods.lmms import Lmms
from lmms_pl.builder.profiles import Profile
from lmms_pl.builder.validation import Validation
from lmms_pl.corpora.all_words import Masc, Raganato, SemCor
from lmms_pl.corpora.scanner import Scanner
from lmms_pl.disambiguate.vector_cache import gloss_sentences
from lmms_pl.encoders.names import Hardware, ModelChoice
from lmms_pl.storage.cache import KEY_FILE, Cache, entries_of
from lmms_pl.storage.files import read_json
from lmms_pl.tables.rows import Origin
from tests import reference
from tests.conftest import rows_of, store_of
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

    found, rows = (
        builder.passes.prober.run(kind),
        torch.tensor([[0.0, 1, 2, 3, 4], [5, 0, 0, 0, 1]]),
    )
    assert found.targets == len(held_out)
    assert found.scores == pytest.approx([*map(accuracy, torch.eye(5))])
    assert builder.passes.prober.run(kind, rows).scores == pytest.approx([*map(accuracy, rows)])


def test_the_final_table_has_the_held_out_documents_back(make_builder, tiny_bert, inventory):
    centroids = reference.centroids(tiny_bert, SemCor())
    table = rows_of(make_builder(**PLAIN), [inventory.ids[name] for name in centroids])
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
    builder = make_builder(**PLAIN, **options, for_validation=True)
    table = rows_of(builder, [inventory.ids[key("stew")]])
    assert table.origins.tolist() == [origin]


def test_masc_loses_the_sentences_that_have_an_unseen_sense(make_builder):
    test = make_builder(validation=Validation(data=Masc())).passes.prober.test
    assert len(test.sentences(0)) == len(TRAINING)
    assert key("row") not in test.counts


@pytest.mark.parametrize("with_semcor", [False, True])
def test_an_own_corpus_alone_or_with_semcor(make_builder, inventory, tmp_path, with_semcor):
    path = write_raganato(tmp_path, "own", {"d": ["a bank/row/bank of dials"]})
    builder = make_builder(corpus=Raganato(path, with_semcor=with_semcor), **PLAIN)
    origins = rows_of(builder, inventory.candidates("bank", "noun")).origins
    assert (origins == Origin.ANNOTATED).tolist() == [with_semcor, with_semcor, True]


def test_unknown_keys_are_dropped_unless_most_are(inventory, tmp_path):
    corpus = Raganato(write_raganato(tmp_path, "own", {"d": TRAINING[:3]}))
    gold = corpus.gold_path.read_text()
    corpus.gold_path.write_text(gold.replace(key("lender"), "bank%1:99:00::"))
    assert Scanner(inventory, Cache()).training(corpus).main.counts == {key("shore"): 2}
    corpus.gold_path.write_text(gold.replace(key("shore"), "bank%1:99:00::"))
    with pytest.raises(DataError, match=r"2 of the 3 keys .* bank%1:99:00::.* another version"):
        Scanner(inventory, Cache()).training(Raganato(corpus.path))


def test_whatever_changes_the_vectors_misses_the_cache(make_builder, own_data, tiny_bert, tmp_path):
    folder = shutil.copytree(tiny_bert, tmp_path / tiny_bert.name)

    def encodes(**options):
        builder = make_builder(**{"model": folder} | PLAIN | options)
        rows_of(builder, [0])
        return builder.passes.encoder.subwords > 0

    assert encodes()
    assert not encodes()
    assert not encodes(model=tiny_bert)
    assert not encodes(hardware=Hardware("cpu", precision=32, batch_subwords=99))
    assert encodes(hardware=Hardware("cpu", precision="bf16"))
    assert encodes(model=ModelChoice(str(folder), max_length=16))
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
    def store(self, tiny_bert, inventory):
        self.inventory = inventory
        return replace(store_of(tiny_bert), usual_weights=self.OTHER[None]).glosses

    def fetch(self, store, senses, weights):
        """Checks the vectors, and tells how many subwords they cost."""
        before, folder = store.encoder.subwords, store.encoder.model.name
        found = store.get(self.inventory, torch.tensor(senses), weights).whole
        expected = [
            weights @ reference.span_vector(folder, gloss.words, 0, len(gloss.words))
            for gloss in gloss_sentences(self.inventory, senses)
        ]
        torch.testing.assert_close(found, torch.stack(expected), atol=1e-4, rtol=1e-4)
        return store.encoder.subwords - before

    def test_only_missing_glosses_are_encoded(self, store):
        first = self.fetch(store, [0, 2, 3, 5, 7], self.WEIGHTS)
        assert 0 < self.fetch(store, [0, 1, 2, 3, 5, 7], self.WEIGHTS) < first / 2
        assert self.fetch(store, [1, 2, 7], self.WEIGHTS) == 0

    def test_a_small_pass_serves_every_profile(self, store):
        self.fetch(store, [0, 2], self.WEIGHTS)
        assert self.fetch(store, [0, 2], torch.eye(5)[1]) == 0

    def test_a_large_pass_serves_its_own_profile_and_the_usual_ones(self, store, monkeypatch):
        monkeypatch.setattr("lmms_pl.builder.glosses.PER_LAYER_BYTES", 0)
        self.fetch(store, [0, 2], self.WEIGHTS)
        assert self.fetch(store, [0, 2], self.OTHER) == 0
        assert self.fetch(store, [0, 2], torch.eye(5)[1]) > 0

    def test_the_usual_profiles_are_the_papers_that_have_been_probed(self, lmms, monkeypatch):
        monkeypatch.setattr("lmms_pl.builder.glosses.PER_LAYER_BYTES", 0)
        lmms("task=probe")
        lmms("profile=layer")
        for name in ("sp-wsd", "sp-usm", "sum-last4"):
            assert lmms(f"profile={name}").metrics["encode/tokens"] == 0

    def test_tagging_keeps_a_new_words_glosses_for_the_next_process(self, store, monkeypatch):
        tagging = replace(store, for_text=True)
        assert self.fetch(tagging, [0, 2], self.WEIGHTS) > 0
        assert self.fetch(tagging, [0, 2], self.WEIGHTS) == 0
        monkeypatch.setattr("lmms_pl.builder.glosses.FEW_GLOSSES", 2)
        assert self.fetch(tagging, [0, 1, 2, 3, 4], self.WEIGHTS) > 0
        assert self.fetch(tagging, [0, 1, 2, 3, 4], self.WEIGHTS) == 0
        (entry,) = Cache().folder.glob("glosses/*/*/about.txt")
        assert entry.read_text().startswith("5 glosses")


@pytest.mark.parametrize(
    ("options", "probes"),
    [("task=usm", ["usm"]), ("task=wsd", ["wsd"]), ("task=usm profile=layer", [])],
)
def test_a_task_runs_only_the_probe_that_it_needs(lmms, monkeypatch, options, probes):
    monkeypatch.setattr("lmms_pl.builder.glosses.PER_LAYER_BYTES", 0)
    assert lmms(*options.split()).status == 0
    assert [read_json(entry / KEY_FILE)["probe"] for entry in Cache().entries("probes")] == probes


def test_the_forecast_is_the_measured_rate_over_all_that_is_missing(lmms, monkeypatch):
    """The clock makes each word take a second."""
    clock, advance = [0.0], Forecast.advance

    def timed(forecast, trainer, batch):
        clock[0] = batch.progress * sum(trainer.datamodule.text.words)
        advance(forecast, trainer, batch)

    monkeypatch.setattr(Forecast, "advance", timed)
    monkeypatch.setattr("lmms_pl.builder.lightning.progress.monotonic", lambda: clock[0])
    options = "task=usm", "trainer.batch_subwords=100"
    messages = lmms(*options).err
    words = re.search(r"It encodes ([\d,]+) words \(SemCor, held-out SemCor, \d+ glosses", messages)
    expected = f"At this rate it will take {duration(int(words[1].replace(',', '')))}."
    assert messages.count(expected) == messages.count("At this rate") == 1
    assert "It encodes" not in lmms(*options).err


def test_the_cache_says_what_every_entry_is(lmms):
    lmms("method=smoothed")
    entries = list(entries_of(Cache()))
    assert len(entries) == len(list(Cache().root.rglob("seal.json")))
    assert len({(entry.kind, entry.about) for entry in entries if entry.about}) == len(entries)
    assert ("sums", "tiny-bert", "SemCor, by sense and layer") in [entry[1:4] for entry in entries]
