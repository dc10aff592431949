"""What the tasks that read text write: rows that join, CoNLL-U, vocabulary lists and searches."""

import csv
import json

import conllu
import pytest

from tests.conftest import FIXTURES
from tests.miniature.own import write
from tests.miniature.wordnet import key
from tests.text.test_formats import CONLLU, SRT

pytestmark = pytest.mark.english

STORY = "The hamster ate a stew. It was late.\nA dormouse ate a stew by the slope. A stew!\n"


@pytest.fixture
def run(lmms, tmp_path):
    def run(task, name, text, output, *options):
        table = f"table={FIXTURES}/released/table", f"model.name={FIXTURES}/released/model"
        files = f"input={write(tmp_path / 'in' / name, text)}", f"output={tmp_path / output}"
        run.outcome = lmms(f"task={task}", *table, *files, *options)
        if run.outcome.status:
            return run.outcome.err
        text = (tmp_path / output).read_text(encoding="utf-8-sig")
        if output.endswith(".csv"):
            return list(csv.DictReader(text.splitlines()))
        return [*map(json.loads, text.splitlines())] if output.endswith(".jsonl") else text

    return run


def test_every_row_can_be_joined_to_its_result(run):
    rows = 'id,key,Body\n=1,-5,"A stew.\nA slope."\nb,,\nc,x,Nothing\n'
    documents = run("tag", "a.csv", rows, "out.jsonl", "task.column=body")
    assert [(d["row"], d["line"], d["fields"], len(d["words"])) for d in documents] == [
        (1, 2, {"id": "=1", "key": "-5"}, 2),
        (2, 4, {"id": "b", "key": ""}, 0),
        (3, 5, {"id": "c", "key": "x"}, 0),
    ]
    words = run("tag", "a.csv", rows, "out.csv", "task.column=body")
    assert [(w["row"], w["id"], w["input_key"], w["key"]) for w in words] == [
        ("1", "'=1", "-5", key("stew")),
        ("1", "'=1", "-5", key("slope")),
        ("2", "b", "", ""),
        ("3", "c", "x", ""),
    ]
    kept = run("tag", "a.csv", rows, "out.jsonl", "task.column=body", "task.keep=[ID]")
    assert kept[1]["fields"] == {"id": "b"}


def test_a_word_has_its_place_and_code_has_no_sense(run):
    (bank, _) = run("tag", "a.srt", SRT, "out.csv")
    assert (bank["text"], bank["cue_start"], bank["cue_end"]) == (
        "bank",
        "00:00:02,100",
        "00:00:03,000",
    )
    _, paragraph = run("tag", "a.md", "# One\n\nA `mouse` ate the stew.", "out.jsonl")
    assert [(word["text"], word["chapter"]) for word in paragraph["words"]] == [("stew", "One")]


def test_conllu_keeps_its_lines_and_gains_the_senses(run):
    written = run("tag", "a.conllu", CONLLU, "out.conllu")
    (sentence,), (original,) = conllu.parse(written), conllu.parse(CONLLU)
    assert [row | {"misc": None} for row in sentence] == [row | {"misc": None} for row in original]
    assert sentence[0]["misc"]["Sense"].startswith("mouse%")
    assert (sentence[4]["misc"]["Note"], sentence[4]["misc"]["Synset"][:5]) == ("kept", "run.v")
    assert run("tag", "a.conllu", written, "again.conllu") == written


def test_any_text_can_be_written_as_conllu(run):
    first, second = conllu.parse(run("tag", "a.txt", "They ate hot dogs. We left.", "out.conllu"))
    assert [row["form"] for row in first] == ["They", "ate", "hot", "dogs", "."]
    assert (first[2]["misc"]["Sense"], first[3]["misc"]["SenseOf"]) == (key("hot dog"), "3")
    assert second.metadata["text"] == "We left."
    tree = [(2, "dep"), (0, "root"), (2, "dep"), (2, "dep"), (2, "punct")]
    assert [(row["head"], row["deprel"]) for row in first] == tree


def test_each_output_of_words_has_the_chance_that_no_sense_fits(run):
    ((word,),) = (document["words"] for document in run("tag", "a.txt", "A stew.", "out.jsonl"))
    (row,), (sentence,) = (
        run("tag", "a.txt", "A stew.", "o.csv"),
        [*conllu.parse(run("tag", "a.txt", "A stew.", "o.conllu"))],
    )
    chances = word["none_fits"], float(row["none_fits"]), float(sentence[1]["misc"]["NoneFits"])
    assert chances == pytest.approx([1 - word["confidence"]] * 3, abs=0.006)


def test_a_search_of_a_folder_names_each_file(lmms, tmp_path):
    files = [write(tmp_path / "in" / name, "It is late.\nA stew.") for name in ("a.txt", "b.txt")]
    table = f"table={FIXTURES}/released/table", f"model.name={FIXTURES}/released/model"
    outcome = lmms("task=search", *table, f"input={tmp_path}/in", "task.sense=stew.n.01")
    assert all(f"A stew.  ({file}, line 2)" in outcome.out for file in files)


def test_a_least_confidence_leaves_out_the_doubtful(lmms, tmp_path):
    path = write(tmp_path / "a.txt", "The mouse ran to the bank for a stew.")
    tag = "task=tag", "method=lmms-sp", f"input={path}", "task.format=jsonl"
    every, sure = (json.loads(lmms(*tag, f"task.min_confidence={c}").out)["words"] for c in (0, 1))
    assert [] != sure == [word for word in every if word["confidence"] == 1] != every
    assert "from 0 to 1" in lmms(*tag, "task.min_confidence=70").error


def test_a_vocabulary_list_counts_each_sense_and_quotes_a_sentence(run):
    rows = run("vocabulary", "a.txt", STORY, "out.csv")
    assert [(row["word"], row["count"]) for row in rows[:2]] == [("stew", "3"), ("hamster", "1")]
    assert (rows[0]["sentence"], rows[0]["where"]) == (
        "A dormouse ate a stew by the slope.",
        "line 2",
    )
    cards = run("vocabulary", "a.txt", STORY, "out.txt").splitlines()
    assert cards[:2] == ["#separator:tab", "#html:false"]
    assert cards[5].startswith('"hamster (noun): The hamster ate a stew."\t"a rodent with pouches"')


def test_two_senses_from_one_sentence_are_two_notes_that_keep_their_ids(run, tmp_path):
    text = "The bank is by the bank."
    rows = f"text,target,start,sense\n{text},bank,4,bank.n.02\n{text},bank,19,bank.n.01\n"
    corrections = f"corrections={write(tmp_path / 'c.csv', rows)}"

    def notes(text):
        lines = run("vocabulary", "a.txt", text, "out.txt", corrections).splitlines()
        assert lines[3] == "#guid column:3"
        return {back: guid for _, back, guid in csv.reader(lines[4:], delimiter="\t")}

    both = notes(text)
    assert len(set(both.values())) == 2
    assert both.items() < notes(f"A stew!\n\n{text}").items()


@pytest.mark.parametrize(
    ("options", "found"),
    [
        (["task.sense=rodent.n.01"], [(1, "hamster"), (2, "dormouse")]),
        (["task.sense=hamster.n.01", "task.below=false"], [(1, "hamster")]),
        ([f"task.sense=[{key('dormouse')},slope.n.01]"], [(2, "dormouse"), (2, "slope")]),
        (["task.sense=quickly.r.01"], []),
    ],
)
def test_a_search_finds_the_sentences_with_a_sense_or_one_below(run, options, found):
    passages = run("search", "a.txt", STORY, "out.jsonl", "task.unit=file", *options)
    assert [
        (p["line"], p["text"][w["start"] : w["end"]]) for p in passages for w in p["words"]
    ] == found
    assert all(passage["text"].count(".") == 1 for passage in passages)


def test_a_search_for_a_word_lists_its_senses(run):
    assert "bank.n.02  a firm that lends" in run(
        "search", "a.txt", STORY, "o.csv", "task.sense=bank"
    )


def test_no_output_is_read_back_from_the_input_folder(run, tmp_path, lmms):
    for task, outputs in {"tag": "csv html conllu jsonl", "vocabulary": "csv txt jsonl"}.items():
        for suffix in outputs.split():
            assert run(task, "a.srt", SRT, f"in/{task}.{suffix}")
    table = f"table={FIXTURES}/released/table", f"model.name={FIXTURES}/released/model"
    outcome = lmms("task=tag", *table, f"input={tmp_path}/in", "task.format=jsonl")
    assert {json.loads(line)["source"] for line in outcome.out.splitlines()} == {
        f"{tmp_path}/in/a.srt"
    }
