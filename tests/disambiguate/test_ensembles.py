"""Several tables that score together."""

import json
import pickle

import pytest
import spacy
import torch

from lmms_pl import ConfigError, SenseTagger, TableSpec, build, load
from lmms_pl.builder.compaction import compacted
from lmms_pl.builder.methods.smoothed import Smoothed
from lmms_pl.disambiguate.ensembles import ensemble
from lmms_pl.tables.stored import open_table, save_table
from lmms_pl.text.sentences import Sentence, Target
from tests.conftest import stored
from tests.miniature.models import write_model

TEXT = "The mice run to the bank of the river."


@pytest.fixture(scope="module")
def other_model(tmp_path_factory):
    """It has other subwords and fewer layers than `tiny_bert`."""
    return write_model(tmp_path_factory.mktemp("other") / "distil", "distilbert")


@pytest.fixture
def tables(make_builder, other_model, tmp_path):
    """A compact table of senses, and a full one under another model."""
    full = open_table(stored(make_builder(method=Smoothed()), tmp_path / "full"))
    save_table(compacted(full), tmp_path / "a")
    stored(make_builder(method=Smoothed(), model=other_model), tmp_path / "b")
    return [tmp_path / "a", tmp_path / "b"]


def logits(model, senses):
    states = model.encoder.encode([Sentence("", 0, TEXT.split(), [Target(5, 6)])])
    return model.scores(states, [senses]) / model.table.temperature


@pytest.mark.parametrize("level", ["sensekey", "synset"])
def test_a_logit_is_the_mean_of_the_members(other_model, tables, level):
    built = build(TableSpec(model=other_model, level=level))
    members = [load(tables[0]), built]
    senses = built.inventory.candidates("bank")
    expected = sum(logits(member, senses) for member in members) / 2
    torch.testing.assert_close(logits(ensemble(members), senses), expected, atol=1e-3, rtol=1e-3)


def test_a_table_with_itself_answers_as_it_does_alone(tables, tmp_path):
    (terms := tmp_path / "terms.csv").write_text("term,definition\nriver,a run of a mouse\n")
    one, two = (SenseTagger(table=own, terms=terms) for own in (tables[0], [tables[0]] * 2))
    for ask, figure in (
        (lambda tagger: tagger.tag(TEXT), "confidence"),
        (lambda tagger: tagger.match(TEXT, "bank"), "similarity"),
        (lambda tagger: tagger.neighbours("bank.n.02"), "similarity"),
    ):
        alone, together = ({w.key: getattr(w, figure) for w in ask(t)} for t in (one, two))
        assert together == pytest.approx(alone, abs=1e-3)


def test_a_model_in_the_list_is_built_as_words_need_it(tables, other_model, monkeypatch):
    monkeypatch.setattr("lmms_pl.encoders.devices._has_bf16", lambda device: False)
    stored, built = (SenseTagger(table=[tables[0], own]) for own in (tables[1], other_model))
    for text in ("A bank.", TEXT):
        expected = {word.key: word.confidence for word in stored.tag(text)}
        assert {w.key: w.confidence for w in built.tag(text)} == pytest.approx(expected, abs=1e-3)


def test_lessons_are_saved_as_their_two_files(tables, tmp_path):
    tagger = SenseTagger(table=tables)
    other = tagger.disambiguate(TEXT, "bank").others[0]
    tagger.learn(TEXT, "bank", other)
    tagger.save(tmp_path / "saved")
    files = {name: tmp_path / f"saved/{name}.jsonl" for name in ("terms", "corrections")}
    for again in (SenseTagger(table=tables, **files), pickle.loads(pickle.dumps(tagger))):
        assert again.disambiguate(TEXT, "bank").key == other.key


def test_a_saved_pipeline_finds_its_tables_from_another_folder(tables, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    nlp = spacy.blank("en")
    nlp.add_pipe("lmms", config={"table": ["a", "b"]})
    nlp.to_disk(tmp_path / "nlp")
    monkeypatch.chdir(tmp_path / "nlp")
    assert spacy.load(".")(TEXT)._.senses == SenseTagger(table=tables).tag(TEXT)


@pytest.mark.parametrize("task", ["wsd", "usm", "wic", "gwcs", "scws", "sid"])
def test_a_task_scores_a_table_with_itself_as_alone(lmms, tables, task):
    one, two = (
        lmms(f"task={task}", f"table={own}", default_model=False)
        for own in (tables[1], f"[{tables[1]},{tables[1]}]")
    )
    assert two.status == 0, two.err
    scores = [{k: v for k, v in run.metrics.items() if k.startswith(task)} for run in (one, two)]
    assert scores[1] == pytest.approx(scores[0], abs=0.1, nan_ok=True)


def test_the_command_tags_as_python_does(lmms, tables, other_model, tmp_path):
    (text := tmp_path / "text.txt").write_text(TEXT)
    options = f"table=[{tables[0]},{other_model}]", f"input={text}", "task.format=jsonl"
    words = json.loads(lmms("task=tag", *options, default_model=False).out)["words"]
    assert [word["key"] for word in words] == [w.key for w in SenseTagger(table=tables).tag(TEXT)]


@pytest.mark.parametrize(
    ("options", "message"),
    [
        (["task=knn", "table=[bundled,bundled]"], "takes one table"),
        (["task=export", "table=[bundled,bundled]", "output=x.txt"], "takes one table"),
        (["task=wic", "table=[bundled,bundled]", "task.data=x.data"], "takes no list"),
        (["table=[]"], "a name for each"),
        (["table=[bundled,bundled]", "model=gpt2"], "leave out the model"),
        (["table=[bundled,gpt2]"], "Add method=smoothed"),
    ],
)
def test_the_command_refuses(lmms, options, message):
    assert message in lmms(*options, default_model=False).err


def test_a_password_in_a_list_reaches_no_message(lmms):
    run = lmms("task=knn", "table=['https://me:secret@example.org/a.zip',b]", default_model=False)
    assert run.status == 1
    assert "secret" not in run.err


def test_tables_of_other_inventories_or_with_lessons_are_refused(tables, tmp_path):
    with pytest.raises(ConfigError, match="need one inventory"):
        SenseTagger(table=[tables[0], "bundled"])
    SenseTagger(tables[0]).save(tmp_path / "taught")
    with pytest.raises(ConfigError, match="has terms and corrections"):
        SenseTagger(table=[tables[0], tmp_path / "taught"])
