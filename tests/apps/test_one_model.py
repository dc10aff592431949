"""Every door leads to the same model, and equal options to the same table."""

import json
import weakref

import pytest
import spacy

from lmms_pl import ConfigError, SenseTagger
from lmms_pl.evaluate.wsd import Wsd, all_test_sets
from lmms_pl.storage.cache import Cache
from lmms_pl.storage.gc_pause import collector_paused
from tests.apps.server.conftest import Server
from tests.conftest import FIXTURES
from tests.miniature.own import write

pytestmark = pytest.mark.english

MODEL, TABLE = FIXTURES / "released/model", FIXTURES / "released/table"
TEXT = "The mice ate hot dogs on the bank. A bright hamster ran quickly to the savings bank."
TERMS = "term,definition,examples\nmouse,a kind of cheese,They ate a mouse.\n"
CORRECTIONS = "text,target,sense\nIt is the bank.,bank,bank.n.03\n"


@pytest.fixture
def files(tmp_path):
    terms, corrections = write(tmp_path / "t.csv", TERMS), write(tmp_path / "c.csv", CORRECTIONS)
    return {"terms": str(terms), "corrections": str(corrections)}


def test_python_the_command_line_spacy_and_the_server_agree(lmms, tmp_path, files):
    def plain(words):
        return [(w["start"], w["end"], w["key"], round(w["confidence"], 4)) for w in words]

    expected = plain(map(vars, SenseTagger(MODEL, table=TABLE, **files).tag(TEXT)))
    assert len(expected) > 5
    assert any(confidence < 1 for *_, confidence in expected)

    options = [f"{name}={value}" for name, value in files.items()]
    options += [f"table={TABLE}", f"model.name={MODEL}", "trainer.precision=auto"]
    ran = lmms(
        "task=tag", *options, f"input={write(tmp_path / 'a.txt', TEXT)}", "task.format=jsonl"
    )
    assert plain(json.loads(ran.out)["words"]) == expected

    nlp = spacy.blank("en")
    nlp.add_pipe("lmms", config={"model": str(MODEL), "table": str(TABLE), **files})
    assert plain(nlp(TEXT)._.senses) == expected

    with Server(tmp_path / "lessons", **files) as server:
        assert plain(server.post("/tag", texts=[TEXT])["documents"][0]["words"]) == expected


def test_the_benchmark_chooses_as_disambiguate_does(lmms, tmp_path, monkeypatch):
    lmms("task=embed", f"output={tmp_path}/table")
    manifest = json.loads((file := tmp_path / "table/table.json").read_text())
    file.write_text(json.dumps(manifest | {"fitness": [5, -3, -1, 0.3]}))
    (tmp_path / "table/seal.json").unlink()
    trials, evaluate = [], Wsd.evaluate
    monkeypatch.setattr(Wsd, "evaluate", lambda task, x: trials.append(x) or evaluate(task, x))
    assert lmms(f"table={tmp_path}/table").status == 0

    tagger, words = SenseTagger(tmp_path / "table", precision=32), []
    for sentence in all_test_sets():
        for start, end, _, lemma, pos, _ in sentence.targets:
            before, word = (" ".join(sentence.words[a:b]) for a, b in ((0, start), (start, end)))
            span = (offset := len(before) + bool(before)), offset + len(word)
            words.append(tagger.disambiguate(" ".join(sentence.words), span, lemma, pos))
    (trial,) = trials
    assert [trial.inventory.keys[sense] for sense in trial.answers] == [word.key for word in words]
    assert trial.confidences == pytest.approx([word.confidence for word in words], abs=1e-3)
    assert min(word.none_fits for word in words) > 0


@pytest.mark.parametrize(
    ("typed", "table"),
    [
        ("", "bundled"),
        ("inventory=wordnet corpus=semcor profile=auto level=auto", "bundled"),
        ("method=smoothed method.prior=1 validation=semcor-heldout", "bundled"),
        ("model=bert-base-uncased table=null", "bundled"),
        ("language=es method=smoothed", "bundled-multilingual"),
        ("task=wsd language=es method.glosses=average", "bundled-multilingual"),
        ("model=xlm-roberta-base", "bundled-multilingual"),
        ("table=build", "build"),
        ("method.prior=0", "build"),
        ("corpus.lemmas=[bank]", "build"),
        ("model=roberta-base", "build"),
        ("task=wsd method=smoothed", "build"),
        ("task=wsd language=es method=lmms-sp", "build"),
    ],
)
def test_the_table_follows_from_the_values_and_not_from_what_was_typed(
    lmms, monkeypatch, typed, table
):
    def refuse(spec):
        raise ConfigError(f"It is {spec.members()[0].table}.")

    monkeypatch.setattr("lmms_pl.builder.models.build", refuse)
    task = [] if "task=" in typed else ["task=tag"]
    assert lmms(*task, *typed.split(), default_model=False).error == f"Error: It is {table}."


def test_a_stored_table_with_a_corpus_is_refused_at_every_door(lmms, files):
    options = "task=tag", f"table={TABLE}", "corpus=csv", f"corpus.path={files['corrections']}"
    assert "Leave out the corpus" in lmms(*options).error
    with pytest.raises(ConfigError, match="Leave out the corpus"):
        SenseTagger(table=TABLE, corpus=files["corrections"])


def test_a_second_start_parses_and_encodes_nothing_that_was_taught(files, monkeypatch):
    def started():
        tagger = SenseTagger(MODEL, table=TABLE, **files)
        tagger.model.prepare()
        return tagger

    first = started()
    with monkeypatch.context() as patch:
        patch.delattr("lmms_pl.text.languages.spacy_analysis.analyse")
        second = started()
    assert (first.model.encoder.subwords > 0, second.model.encoder.subwords) == (True, 0)
    assert second.tag(TEXT) == first.tag(TEXT)
    cached = b"".join(file.read_bytes() for file in Cache().root.rglob("*.sqlite"))
    assert b"cheese" not in cached
    assert b"the bank" not in cached


@pytest.mark.parametrize("fault", ["damaged", "unusable", "without vectors"])
def test_a_faulty_cache_changes_no_answer(files, monkeypatch, tmp_path, fault):
    expected = SenseTagger(MODEL, table=TABLE, **files).tag(TEXT)
    for file in Cache().root.rglob("*.sqlite"):
        if fault == "damaged":
            file.write_bytes(b"not a database" * 100)
        elif "tagged-uses" in file.parts:
            file.unlink()
    if fault == "unusable":
        monkeypatch.setenv("LMMS_CACHE", files["terms"])  # a file, in which no folder can be made
    assert SenseTagger(MODEL, table=TABLE, **files).tag(TEXT) == expected


def test_an_earlier_tagger_is_freed_as_soon_as_a_term_is_added(tmp_path):
    with Server(tmp_path / "lessons") as server:
        server.post("/terms", lemmas=["gizmo"], definition="a small tool")
        server.keys("A gizmo.")
        overlay = weakref.ref(server.service.tagger.model.inventory)
        with collector_paused():
            server.post("/terms", lemmas=["cog"], definition="a small wheel")
            server.keys("A cog.")
            assert overlay() is None
