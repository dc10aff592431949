"""The spaCy component."""

import json
import pickle
import shutil

import pytest
import spacy
import torch
from spacy.tokens import Doc, DocBin

from lmms_pl import SenseTagger
from lmms_pl.encoders.transformer import TransformerEncoder
from tests.conftest import FIXTURES
from tests.miniature.wordnet import key

pytestmark = pytest.mark.english

TEXT = "The mice ate hot dogs on the bank."
TWO = f"A hamster sleeps. {TEXT}"
CONFIG = {name: str(FIXTURES / "released" / name) for name in ("table", "model")}


def spans(words):
    return [(word.text, word.lemma) for word in words]


def placed(doc):
    """Each word, after checking that it is where it says."""
    assert all(doc.text[word.start : word.end] == word.text for word in doc._.senses)
    return [(word.text, word.key) for word in doc._.senses]


@pytest.fixture(scope="module")
def nlp():
    nlp = spacy.load("en_core_web_sm")
    nlp.add_pipe("lmms", config=CONFIG)
    return nlp


@pytest.mark.parametrize("load", [lambda: spacy.load("en_core_web_sm"), lambda: spacy.blank("en")])
def test_the_component_puts_senses_on_tokens_and_spans(load, tmp_path):
    nlp = load()
    nlp.add_pipe("lmms", config=CONFIG)
    doc, empty, other = nlp.pipe([TEXT, "", "A  hamster\tsleeps."])
    assert [w.key for w in doc._.senses] == [w.key for w in SenseTagger(**CONFIG).tag(TEXT)]
    lemmas = [token._.sense and token._.sense.lemma for token in doc]
    assert lemmas == [None, "mouse", None, "hot_dog", "hot_dog", None, None, "bank", None]
    assert [(s.text, s.label_) for s in doc.spans["senses"]][1] == ("hot dogs", key("hot dog"))
    assert doc[3:5]._.sense.key == key("hot dog")
    assert (empty._.senses, spans(other._.senses)) == ([], [("hamster", "hamster")])
    saved = DocBin(docs=[doc], store_user_data=True).to_bytes()
    assert next(DocBin().from_bytes(saved).get_docs(nlp.vocab))._.senses == doc._.senses
    nlp.to_disk(tmp_path / "pipeline")
    assert spans(spacy.load(tmp_path / "pipeline")(TEXT)._.senses) == spans(doc._.senses)


def test_the_component_encodes_a_batch_at_once(monkeypatch):
    calls, states = [], TransformerEncoder.encode
    monkeypatch.setattr(
        TransformerEncoder, "encode", lambda self, s: calls.append(len(s)) or states(self, s)
    )
    nlp = spacy.blank("en")
    nlp.add_pipe("lmms", config=CONFIG)
    assert len(list(nlp.pipe([TEXT] * 20, batch_size=10))) == 20
    assert calls == [10, 10]


def test_several_processes_give_the_senses_of_one(nlp):
    torch.set_num_threads(2)
    torch.ones(10**6).sum()  # after which a forked child's threads would hang
    texts = [TEXT, TWO, "", "A pet."]
    expected = [placed(nlp(text)) for text in texts]
    assert [placed(doc) for doc in nlp.pipe(texts, n_process=2, batch_size=1)] == expected


def test_a_used_pipeline_can_be_pickled():
    nlp = spacy.blank("en")
    nlp.add_pipe("lmms", config=CONFIG)
    expected = placed(nlp(TEXT))
    assert placed(pickle.loads(pickle.dumps(nlp))(TEXT)) == expected


def test_senses_move_with_their_tokens(nlp):
    doc = nlp(TWO)
    first, second = (sentence.as_doc(copy_user_data=True) for sentence in doc.sents)
    assert (placed(first), placed(second)) == (placed(doc)[:1], placed(doc)[1:])
    assert second[1]._.sense.lemma == "mouse"
    assert placed(doc[8:].as_doc(copy_user_data=True)) == placed(doc)[-1:]  # it cuts `hot dogs`
    assert placed(Doc.from_docs([nlp(TEXT), doc])) == placed(nlp(TEXT)) + placed(doc)


@pytest.mark.parametrize("attribute", ["sense", "senses"])
def test_senses_survive_json(nlp, attribute):
    for doc in (nlp(TEXT), nlp("Nothing.")):
        saved = json.loads(json.dumps(doc.to_json(underscore=[attribute])))
        assert Doc(nlp.vocab).from_json(saved)._.senses == doc._.senses
    assert doc._.senses == []


def test_tokens_may_be_merged_after_tagging(nlp):
    doc = nlp("The pet mouse ate hot dogs on the bank.")
    before = placed(doc)
    with doc.retokenize() as retokenizer:
        retokenizer.merge(doc[:3])
        retokenizer.merge(doc[4:6])
    assert placed(doc) == before
    assert [t._.sense.lemma for t in doc if t._.sense] == ["mouse", "hot_dog", "bank"]
    assert [span.text for span in doc.spans["senses"]][-2:] == ["hot dogs", "bank"]


def test_tokens_may_be_merged_before_tagging(nlp):
    nlp.add_pipe("merge_noun_chunks", before="lmms")
    try:
        doc = nlp(TEXT)
    finally:
        nlp.remove_pipe("merge_noun_chunks")
    assert placed(doc) == placed(nlp(TEXT))
    assert (doc[0].text, doc[0]._.sense.lemma) == ("The mice", "mouse")


def test_names_get_no_sense_in_a_pipeline_without_ner(nlp):
    with nlp.select_pipes(disable=["ner"]):
        assert [word.text for word in nlp("Sarah Stew saw a mouse.")._.senses] == ["mouse"]


def test_a_saved_pipeline_finds_a_relative_table_from_another_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(shutil.copytree(FIXTURES / "released", tmp_path / "here"))
    nlp = spacy.blank("en")
    nlp.add_pipe("lmms", config={"table": "../here/table", "model": "./model"})
    nlp.to_disk(tmp_path / "saved")
    monkeypatch.chdir(tmp_path / "saved")
    (tmp_path / "saved/deep").mkdir()
    monkeypatch.chdir("deep")
    assert placed(spacy.load(tmp_path / "saved")(TEXT)) == placed(nlp(TEXT))


def test_documents_that_the_first_release_saved_keep_their_senses(nlp):
    (doc,) = DocBin().from_disk(FIXTURES / "released/tagged.spacy").get_docs(nlp.vocab)
    assert doc[4]._.sense.key == key("hot dog")
    assert placed(doc) == [
        ("mice", key("mouse")),
        ("hot dogs", key("hot dog")),
        ("bank", key("lender")),
    ]
    assert len(doc[7]._.sense.others) == 3
