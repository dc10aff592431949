"""The Python API and the spaCy component, with a tiny model and the miniature WordNet."""

import itertools
import logging
import multiprocessing
import pickle
import random
import shutil
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from dataclasses import asdict, replace

import numpy as np
import pytest
import spacy
import torch

from lmms_pl import ConfigError, DownloadError, SenseTagger
from lmms_pl.encoders.pretrained import Model
from lmms_pl.encoders.transformer import TransformerEncoder
from lmms_pl.storage.cache import Cache, entries_of
from lmms_pl.text.languages import spacy_analysis
from tests.conftest import FIXTURES
from tests.miniature.own import CORPUS, GLOSSARY, write
from tests.miniature.wordnet import key, offset

pytestmark = pytest.mark.english

TEXT = "The mice ate hot dogs on the bank."


@pytest.fixture
def tagger(tiny_bert):
    return SenseTagger(tiny_bert, device="cpu")


@pytest.fixture
def table(lmms, tmp_path):
    assert lmms("task=embed", f"output={tmp_path}/table", "trainer.precision=auto").status == 0
    return tmp_path / "table"


def spans(words):
    return [(word.text, word.lemma) for word in words]


def test_a_word_has_its_sense_and_the_others(tagger):
    mice, hot_dogs, bank = tagger.tag(TEXT)
    assert spans([mice, bank]) == [("mice", "mouse"), ("bank", "bank")]
    assert (hot_dogs.start, hot_dogs.end, hot_dogs.key) == (13, 21, key("hot dog"))
    assert (hot_dogs.synset, hot_dogs.pos) == ("hot_dog.n.01", "noun")
    assert (hot_dogs.gloss, hot_dogs.confidence) == ("a sausage in a roll", 1)
    ranked = [bank, *bank.others]
    assert {c.key for c in ranked} == {key(name) for name in ("shore", "lender", "row", "tilt")}
    confidences = [candidate.confidence for candidate in ranked]
    assert confidences == sorted(confidences, reverse=True)
    assert sum(confidences) == pytest.approx(1)


@pytest.mark.parametrize(
    ("text", "found"),
    [
        ("🙂👨‍👩‍👧 A mouse🐭️and a bank🫨", ["mouse", "bank"]),
        ("Cafe\u0301s serve ste\u0301w and\thot \t dogs", ["ste\u0301w", "hot \t dogs"]),
        ("THE MICE ATE HOT DOGS İN A BANK", ["MICE", "HOT DOGS", "BANK"]),
        ("\ufeff  A ham\u00adster\r\n\r\nA\u00a0hot-dog\x00\ud83d", ["ham\u00adster", "hot-dog"]),
        ("A <b>mouse</b> and a ｂａｎｋ", ["mouse", "ｂａｎｋ"]),  # noqa: RUF001
        ("It was hot\n\ndogs came", []),
        ("a" + "." * 50_000 + " mouse", ["mouse"]),
        ("", []),
        (" \n\u200b", []),
    ],
    ids=range(9),
)
def test_offsets_index_the_text_as_given(tagger, text, found):
    words = tagger.tag(text)
    assert [text[word.start : word.end] for word in words] == [w.text for w in words] == found


def test_a_line_of_ten_thousand_words_with_no_stop(tagger):
    text = "the mouse sat on the bank and ate the stew " * 1000
    words = tagger.tag(text)
    assert [text[word.start : word.end] for word in words] == ["mouse", "bank", "stew"] * 1000
    assert all(one.end < other.start for one, other in itertools.pairwise(words))


def test_no_text_raises(tagger):
    draw = random.Random(0)
    parts = [
        "bank",
        "hot",
        "dogs",
        "-",
        "'",
        " ",
        " ",
        "\n",
        "_",
        ".",
        "%",
        "\u0301",
        "İ",
        "\ufb01",
    ]
    parts += [chr(draw.randrange(limit)) for limit in [0x100, 0x3000, 0x10000, 0x110000] * 8]
    texts = ["".join(draw.choices(parts, k=draw.randrange(30))) for _ in range(300)]
    found = [(t, w) for t, words in zip(texts, tagger.tag_many(texts), strict=True) for w in words]
    assert found
    assert all(text[word.start : word.end] == word.text for text, word in found)


def test_a_stream_is_read_a_batch_at_a_time(tagger):
    texts = (f"{TEXT} {'and so on ' * 100}" for _ in range(1000))
    assert spans(next(tagger.tag_many(texts))) == spans(tagger.tag(TEXT))
    assert len(list(texts)) > 900


def test_the_first_use_says_how_long_and_writes_no_run_folder(
    tiny_bert, tmp_path, monkeypatch, caplog
):
    monkeypatch.setattr(logging.getLogger("lmms_pl"), "propagate", True)
    monkeypatch.chdir(write(tmp_path / "here/text.txt", TEXT).parent)
    with caplog.at_level(logging.WARNING, "lmms_pl"):
        SenseTagger(tiny_bert).tag(TEXT)
        first = caplog.text
        caplog.clear()
        SenseTagger(tiny_bert).tag(TEXT)
    assert "Building the sense vectors of tiny-bert" in first
    assert "Building" not in caplog.text
    assert [path.name for path in tmp_path.glob("here/*")] == ["text.txt"]


def test_a_new_word_costs_its_own_glosses_and_no_load_or_cache_entry(
    tiny_bert, tmp_path, monkeypatch
):
    model, loads, load = shutil.copytree(tiny_bert, tmp_path / "model"), [], Model.load_weights
    monkeypatch.setattr(Model, "load_weights", lambda *given: loads.append(1) or load(*given))
    tagger = SenseTagger(model)
    tagger.tag("A mouse.")
    entries, encoded, encode = set(entries_of(Cache())), [], TransformerEncoder.encode
    monkeypatch.setattr(
        TransformerEncoder, "encode", lambda e, s: encoded.append(len(s)) or encode(e, s)
    )
    for own in (tagger, tagger, SenseTagger(model)):
        assert len(own.tag("The dormouse saw a mouse.")) == 2
    assert encoded == [1, 1, 1, 1]  # the dormouse's gloss, and then the sentence three times
    assert {entry.path for entry in entries_of(Cache())} == {entry.path for entry in entries}
    assert loads == [1]


def test_a_stored_table_gives_the_same_words(tagger, table):
    for stored in (SenseTagger(table), SenseTagger(table=str(table))):
        for ours, theirs in zip(tagger.tag(TEXT), stored.tag(TEXT), strict=True):
            assert ours.key == theirs.key
            assert ours.confidence == pytest.approx(theirs.confidence, abs=0.02)


def test_a_table_gives_vectors_and_neighbours_without_its_model(table, inventory):
    tagger = SenseTagger("nobody/nothing", table=table)
    vectors = {sense: tagger.vector(sense) for sense in inventory.keys}
    own = vectors.pop(key("mouse"))
    expected = sorted(vectors, key=lambda sense: -vectors[sense] @ own)[:4]
    found = tagger.neighbours(key("mouse").upper(), k=4)
    assert [neighbour.key for neighbour in found] == expected
    assert found[0].similarity == pytest.approx(vectors[expected[0]] @ own, abs=1e-5)
    both = vectors[key("shore")] + vectors[key("shore", "riverside")]
    np.testing.assert_allclose(tagger.vector("bank.n.01"), both / np.linalg.norm(both), atol=1e-6)
    with pytest.raises(DownloadError, match="nobody/nothing"):
        tagger.tag(TEXT)


def test_one_span(tagger):
    bank = tagger.tag(TEXT)[-1]
    assert (
        tagger.disambiguate(TEXT, "bank").key == tagger.disambiguate(TEXT, (29, 33)).key == bank.key
    )
    assert tagger.disambiguate(TEXT, "bank", pos="verb").key == key("tilt")
    assert tagger.disambiguate(TEXT, "Hot dogs").key == key("hot dog")
    assert tagger.disambiguate(TEXT, "ate", lemma="stew").key == key("stew")
    assert tagger.disambiguate("A riverbank", (7, 11)).lemma == "bank"
    assert tagger.disambiguate(TEXT, "ate") is None


def test_a_words_senses_link_to_others(tagger):
    shore, lender, _ = tagger.senses("Banks", "noun")
    assert (shore.key, shore.offset) == (key("shore"), f"{offset('shore')}-n")
    assert (shore.synonyms, shore.hypernyms) == (("riverside",), ("slope.n.01",))
    assert lender.examples == ("ask one",)
    assert [sense.key for sense in tagger.senses("mice")] == [key("mouse"), key("pointer")]
    assert tagger.senses("frobnicator") == tagger.senses("") == []


def test_a_stored_table_has_the_same_links(tagger, table):
    assert SenseTagger(table).senses("bank") == tagger.senses("bank")


def test_a_supersenses_confidence_is_the_sum_over_its_senses(tagger):
    bank = tagger.tag(TEXT)[-1]
    same, *rest = bank.others
    bank = replace(bank, others=(replace(same, supersense=bank.supersense), *rest))
    assert bank.supersense_confidence == pytest.approx(bank.confidence + same.confidence)


def test_a_spans_vector_meets_the_senses_vectors(tagger):
    vector, (nearest,) = tagger.embed(TEXT, "bank"), tagger.match(TEXT, "bank", k=1)
    assert np.linalg.norm(vector) == pytest.approx(1)
    assert vector @ tagger.vector(nearest.key) == pytest.approx(nearest.similarity, abs=1e-5)


def test_a_least_confidence(tagger, tiny_bert):
    words = tagger.tag(text := "The mice run to bank a bright stew.")
    sure = SenseTagger(tiny_bert, device="cpu", min_confidence=1).tag(text)
    assert [] != sure == [word for word in words if word.confidence == 1] != words


def test_a_span_matches_any_sense(tagger, inventory):
    found = tagger.match("We fished from the frobnicator.", "frobnicator", k=1000)
    assert sorted(neighbour.key for neighbour in found) == sorted(inventory.keys)
    assert all(one.similarity >= other.similarity for one, other in itertools.pairwise(found))


@pytest.mark.parametrize(
    ("call", "error", "message"),
    [
        (lambda t: t.tag(None), TypeError, "must be a str"),
        (lambda t: t.tag_many("text"), TypeError, "use tag"),
        (lambda t: t.disambiguate(TEXT, (30, 99)), ConfigError, "not a span"),
        (lambda t: t.disambiguate(TEXT, (3, 4)), ConfigError, "has no word"),
        (lambda t: t.disambiguate(TEXT, "ban"), ConfigError, "not a word of the text"),
        (lambda t: t.disambiguate(TEXT, "bank", pos="n"), ConfigError, "not one of noun"),
        (lambda t: t.match(TEXT, "bank", k=0), ConfigError, "above zero"),
        (lambda t: t.vector("mouse"), ConfigError, f"senses are:\n  {key('mouse')}"),
        (lambda t: SenseTagger(device="gpu0"), ConfigError, "not one of auto"),
        (lambda t: SenseTagger(table="t", corpus=__file__), ConfigError, "Leave out the corpus"),
    ],
)
def test_a_mistake_is_named_before_any_encoding(tagger, call, error, message):
    with pytest.raises(error, match=message):
        call(tagger)
    assert Cache().entries("sums") == []


def test_a_missing_pipeline_names_its_command(tagger, monkeypatch):
    spacy_analysis.load.__wrapped__.cache_clear()
    monkeypatch.setattr(spacy.util, "is_package", lambda name: False)
    with pytest.raises(DownloadError, match=" -m spacy download en_core_web_sm"):
        tagger.tag(TEXT)


def test_your_own_senses(tiny_bert, tmp_path):
    corpus, terms = write(tmp_path / "own.csv", CORPUS), write(tmp_path / "terms.csv", GLOSSARY)
    tagger = SenseTagger(tiny_bert, inventory=terms)
    words = tagger.tag("Send it to IT, as two pull requests or one PR.")
    assert [(w.text, w.key, w.pos) for w in words] == [
        ("IT", "it", None),
        ("pull requests", "pr", None),
        ("PR", "pr", None),
    ]
    assert len({n.key for n in tagger.neighbours("river side")}) == 6
    (word,) = SenseTagger(tiny_bert, corpus=corpus).tag("Click the left button of the mouse.")
    assert (word.key, [other.key for other in word.others]) == ("NA", ["007"])


def test_importing_loads_no_model_code_and_using_a_table_nothing_that_builds_one():
    table, model = (str(FIXTURES / "released" / name) for name in ("table", "model"))
    code = (
        "import sys, lmms_pl; assert not {'torch', 'numpy', 'spacy'} & set(sys.modules);"
        "import spacy; assert spacy.blank('en').has_factory('lmms');"
        "assert not {'transformers', 'pytorch_lightning'} & set(sys.modules);"
        f"assert lmms_pl.SenseTagger({model!r}, table={table!r}).tag('A mouse.');"
        "heavy = {'pytorch_lightning', 'hydra', 'omegaconf', 'wandb', 'matplotlib', 'sklearn'};"
        "assert not heavy & set(sys.modules), heavy & set(sys.modules)"
    )
    subprocess.run([sys.executable, "-c", code], check=True)


def test_threads_share_a_tagger_and_get_the_answers_of_one(tiny_bert, monkeypatch):
    monkeypatch.setattr(torch.cpu, "get_capabilities", lambda: {"avx512_bf16": True})
    words = ["bank", "mouse", "hamster", "dormouse", "stew", "slope", "rodent", "clicker"]
    texts = [
        f"Zork{n} saw the {word} run by {n} bright blorps{n}." for n, word in enumerate(words * 5)
    ]
    shared = SenseTagger(tiny_bert)
    taggers = [shared, shared, shared, SenseTagger(tiny_bert)] * 10
    with ThreadPoolExecutor(8) as pool:
        found = list(pool.map(SenseTagger.tag, taggers, texts))
    assert all(found)
    assert [[w.key for w in own] for own in found] == [
        [w.key for w in shared.tag(t)] for t in texts
    ]
    assert torch.get_default_dtype() == torch.float32


def test_loads_in_several_threads_leave_the_default_dtype(tiny_bert):
    with ThreadPoolExecutor(8) as pool:
        list(pool.map(lambda _: Model(tiny_bert).load_weights(torch.bfloat16), range(16)))
    assert torch.get_default_dtype() == torch.float32


def test_a_used_tagger_is_pickled_small_and_works_in_a_forked_pool(table, monkeypatch):
    monkeypatch.chdir(table.parent)
    tagger = SenseTagger("table")
    torch.set_num_threads(2)
    torch.ones(10**6).sum()  # after which a forked child's threads would hang
    expected = [word.key for word in tagger.tag(TEXT)]
    monkeypatch.chdir(table)
    assert len(pickle.dumps(tagger)) < 1000
    with multiprocessing.get_context("fork").Pool(1) as pool:
        assert [word.key for word in pool.apply_async(tagger.tag, [TEXT]).get(120)] == expected


def threads_after_tagging(tagger):
    tagger.tag(TEXT)
    torch.ones(10**6).sum()  # which hangs if the child still waits for its parent's threads
    return torch.get_num_threads()


def test_a_forked_child_gets_its_own_threads_back(table):
    tagger = SenseTagger(table)
    torch.set_num_threads(2)
    torch.ones(10**6).sum()
    with multiprocessing.get_context("fork").Pool(1) as pool:
        assert pool.apply_async(threads_after_tagging, [tagger]).get(120) == 2


@pytest.mark.parametrize("setting", ["float64", "float16", "meta", "autocast"])
def test_the_host_programs_torch_settings_change_nothing(table, setting, request):
    def answers():
        tagger = SenseTagger(table, precision=32)
        tagger.learn("A bank shut.", "bank", "bank.n.02")
        found = tagger.tag(TEXT), *tagger.tag_many([TEXT]), tagger.match(TEXT, "bank")
        return found, tagger.neighbours("bank.n.01"), tagger.disambiguate(TEXT, "bank")

    expected = answers()
    request.addfinalizer(lambda: torch.set_default_dtype(torch.float32))
    request.addfinalizer(lambda: torch.set_default_device(None))
    torch.set_default_dtype(dtype := getattr(torch, setting if "float" in setting else "float32"))
    torch.set_default_device("meta" if setting == "meta" else None)
    with torch.autocast("cpu", enabled=setting == "autocast"):
        assert answers() == expected
    assert (torch.ones(1).dtype, torch.ones(1).is_meta) == (dtype, setting == "meta")


def test_a_word_as_a_dictionary_has_every_documented_field(table):
    (word,) = SenseTagger(table).tag("It is a bank.")
    fields = asdict(word)
    assert fields["supersense_confidence"] == word.supersense_confidence >= word.confidence
    confidences = [sense.confidence for sense in (word, *word.others)]
    assert fields["none_fits"] == pytest.approx(1 - sum(confidences), abs=1e-6)


def test_a_word_is_looked_up_with_the_accents_that_it_is_tagged_with(table):
    tagger = SenseTagger(table)
    (word,) = tagger.tag("It is a stéw.")
    assert [sense.key for sense in tagger.senses("stéws")] == [word.key]
    assert tagger.disambiguate("It is a thing.", "thing", lemma="stéw").key == word.key
