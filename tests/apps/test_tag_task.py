"""`task=tag`, and `corpus=unambiguous`."""

import base64
import csv
import hashlib
import json
import re
import subprocess
import sys
from subprocess import PIPE

import lxml.html
import pytest

from lmms_pl.corpora.unambiguous import Unambiguous
from lmms_pl.lexicon.keys import supersense_of
from lmms_pl.storage.cache import Cache
from tests.miniature.own import write
from tests.miniature.wordnet import key, offset

pytestmark = pytest.mark.english

LINES = "The mice ate hot dogs.\n\n \t\n  Nothing here. \nA café by the bank"


@pytest.fixture
def tag(lmms, tmp_path):
    def run(source, *options, output="out.jsonl"):
        outcome = lmms("task=tag", f"input='{source}'", f"output={tmp_path / output}", *options)
        assert outcome.status == 0, outcome.err
        text = (tmp_path / output).read_text(encoding="utf-8-sig")
        return [*map(json.loads, text.splitlines())] if output.endswith("jsonl") else text

    return run


def found(documents):
    return [(d["line"], d["text"], [word["text"] for word in d["words"]]) for d in documents]


def test_each_line_that_is_not_blank_is_a_document(tag, tmp_path):
    path = write(tmp_path / "my notes é.txt", LINES)
    documents = tag(path)
    assert found(documents) == [
        (1, "The mice ate hot dogs.", ["mice", "hot dogs"]),
        (4, "  Nothing here. ", []),
        (5, "A café by the bank", ["bank"]),
    ]
    assert list(documents[0]) == ["source", "line", "text", "words"]
    assert documents[0]["source"] == str(path)
    assert documents[0]["words"][1] == {
        "start": 13,
        "end": 21,
        "text": "hot dogs",
        "lemma": "hot_dog",
        "pos": "noun",
        "key": key("hot dog"),
        "synset": "hot_dog.n.01",
        "gloss": "a sausage in a roll",
        "confidence": 1,
        "supersense": supersense_of(key("hot dog")),
        "supersense_confidence": 1,
        "none_fits": 0,
        "offset": f"{offset('hot dog')}-n",
        "ili": None,
        **{name: [] for name in ("synonyms", "hypernyms", "examples")},
    }
    assert tag(write(path, "\ufeff" + LINES.replace("\n", "\r\n"))) == documents
    path.write_text(LINES, encoding="utf-16")
    assert tag(path, "task.encoding=utf-16") == documents
    assert found(tag(write(path, LINES), "task.lemmas=[hot dog]"))[0][2] == ["hot dogs"]


def test_a_folder_of_text_and_rows(tag, tmp_path):
    write(tmp_path / "in/a.txt", "A mouse.")
    write(tmp_path / "in/b/rows.csv", 'id;Body\n1;"A bank;\nand a stew"\n2;\n3;A pet\n')
    write(tmp_path / "in/c.jsonl", '{"body": "A slope \\ud83d"}\n')
    write(tmp_path / "in/.git/d.txt", "A hamster.")
    (tmp_path / "in/e.png").write_bytes(b"\x89PNG")
    for _ in range(2):  # the second time, the output is in the folder
        assert found(tag(tmp_path / "in", "task.column=body", output="in/out.jsonl")) == [
            (1, "A mouse.", ["mouse"]),
            (2, "A bank;\nand a stew", ["bank", "stew"]),
            (4, "", []),
            (5, "A pet", ["pet"]),
            (1, "A slope \ud83d", ["slope"]),
        ]


def test_a_formula_stays_text_in_a_spreadsheet(tag, tmp_path):
    terms = write(tmp_path / "terms.csv", "sense,lemmas,definition\n@x,bank,+1 for money\n")
    path = write(tmp_path / "in.txt", "=SUM(A1) in the bank\n")
    text = tag(path, "inventory=csv", f"inventory.path={terms}", output="out.csv")
    (row,) = csv.DictReader(text.splitlines())
    assert (row["context"], row["key"]) == ("'=SUM(A1) in the bank", "'@x")
    assert (row["gloss"], row["start"], row["text"]) == ("'+1 for money", "16", "bank")


def test_markup_stays_text_on_the_page(tag, tmp_path):
    gloss, line = (
        '"><script>alert(2)</script>',
        "<script>alert(1)</script> A bank &amp; <img src=x>",
    )
    row = json.dumps({"sense": "<b>", "lemmas": "bank", "definition": gloss})
    terms, path = write(tmp_path / "terms.jsonl", row), write(tmp_path / "a&lt;b.txt", line)
    text = tag(path, "inventory=jsonl", f"inventory.path={terms}", output="out.html")
    page = lxml.html.fromstring(text)
    assert [element.tag for element in page.iterfind(".//main//*")] == ["h2", "p", "mark"]
    assert page.find(".//main/p").text_content() == line
    assert page.find(".//h2").text == str(path)
    assert page.find(".//mark").get("title") == page.find_class("gloss")[0].text == gloss
    assert not page.xpath("//link | //@src | //@href")
    (script,) = page.xpath("//script/text()")
    assert "alert" not in script
    checksum = base64.b64encode(hashlib.sha256(script.encode()).digest()).decode()
    assert f"script-src 'sha256-{checksum}'" in text


def test_the_console_obeys_no_markup_or_control_character(lmms, tmp_path):
    path = write(tmp_path / "in.txt", "[red]A\x07stew\x1b[2J")
    outcome = lmms("task=tag", f"input={path}", "method=lmms-sp")
    assert outcome.out.splitlines() == [
        "[red]A stew",
        f"  stew  {key('stew')}  100%  food that is boiled slowly [{supersense_of(key('stew'))}]",
        "",
    ]
    assert "not calibrated" in outcome.err
    assert (outcome.metrics["tag/documents"], outcome.metrics["tag/words"]) == (1, 1)


def test_a_pipe_gets_nothing_but_the_documents(tiny_bert, tmp_path):
    command = [sys.executable, "-m", "lmms_pl", "task=tag", "task.format=jsonl"]
    command += [f"model.name={tiny_bert}", "hydra.run.dir=run"]
    done = subprocess.run(command, cwd=tmp_path, input=LINES.encode(), capture_output=True)
    documents = [json.loads(line) for line in done.stdout.splitlines()]
    assert [(d["source"], len(d["words"])) for d in documents] == [("-", 2), ("-", 0), ("-", 1)]
    assert b"Building the sense vectors" in done.stderr


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ("input=absent.txt", "absent.txt does not exist"),
        ("input=in.txt output=out.xlsx", "End output=out.xlsx in .jsonl, .csv, .html or .conllu"),
        ("input=in.txt task.format=json", "Did you mean jsonl?"),
        ("input=rows.csv output=rows.csv", "is the input"),
        ("input=rows.csv", "set task.column"),
        ("input=latin.txt output=rows.csv", "task.encoding=cp1252"),
        ("input=empty.txt", "has no text"),
        ("input=in.txt task.lemmas=[bnak]", "lacks bnak"),
    ],
)
def test_a_mistake_shows_before_the_table_is_built(lmms, tmp_path, monkeypatch, options, message):
    monkeypatch.chdir(tmp_path)
    for name, text in {"in.txt": LINES, "rows.csv": "body\nA bank\n", "empty.txt": "\n"}.items():
        write(tmp_path / name, text)
    (tmp_path / "latin.txt").write_text("fine\n" * 5000 + LINES, encoding="cp1252")
    assert message in lmms("task=tag", *options.split()).error
    assert Cache().entries("sums") == Cache().entries("vectors") == []
    assert (tmp_path / "rows.csv").read_text() == "body\nA bank\n"


def test_words_of_one_sense_annotate_themselves(inventory, tmp_path, lmms):
    text = "The hamsters ate hot dogs by the bank.\nWe met Mickey Stew.\n" + "A hamster ran.\n" * 3
    path = write(tmp_path / "mine.txt", text)
    sentences = Unambiguous(path, per_sense=2).against(inventory)
    assert [(s.words[t.start : t.end], t.keys) for s in sentences for t in s.targets] == [
        (["hamsters"], (key("hamster"),)),
        (["hot", "dogs"], (key("hot dog"),)),
        (["hamster"], (key("hamster"),)),
    ]
    own = "corpus=unambiguous", f"corpus.path={path}", "corpus.with_semcor=true"
    alone, added = (lmms("task=embed", f"output={tmp_path}/t", *o).metrics for o in ((), own))
    assert added["table/origin/annotated"] == alone["table/origin/annotated"] + 1


def test_earlier_outputs_in_the_input_folder_are_not_input(lmms, tag, tmp_path):
    folder = write(tmp_path / "in/a.txt", "Nothing here.\nThe mouse ran.").parent
    tag(folder, output="in/first.csv")
    tag(folder, "task.format=console", output="in/second.txt")
    tag(folder, f"hydra.run.dir={folder}/outputs/run", output="in/third.jsonl")
    assert [document["text"] for document in tag(folder)] == ["Nothing here.", "The mouse ran."]


def test_as_a_filter_it_leaves_nothing_and_ends_quietly_when_its_pipe_closes(tiny_bert, tmp_path):
    source = write(tmp_path / "here/in.txt", "The mouse ran to the bank.\n" * 2000)
    command = [sys.executable, "-m", "lmms_pl", "task=tag", "task.format=jsonl", "input=in.txt"]
    command += [f"model.name={tiny_bert}", "method=lmms-sp", "profile=layer"]
    with subprocess.Popen(command, cwd=source.parent, stdout=PIPE, stderr=PIPE, text=True) as run:
        assert json.loads(run.stdout.readline())["line"] == 1
        run.stdout.close()
        messages = run.stderr.read()
    assert run.returncode == 141
    assert not re.search("Traceback|Error|Broken", messages)
    assert list(source.parent.iterdir()) == [source]


def test_terms_with_digits_and_marks_are_found_whole(tag, tmp_path):
    terms = 'sense,lemmas,definition\ndce,"1,2-dichloroethane",a\ncpp,C++,b\nc,C,c\nk,401(k),d\n'
    options = "inventory=csv", f"inventory.path={write(tmp_path / 'terms.csv', terms)}"
    text = write(tmp_path / "in.txt", "Add 1 litre of 1,2-dichloroethane to my 401(k) in C++.")
    (document,) = tag(text, *options)
    assert [(word["text"], word["key"]) for word in document["words"]] == [
        ("1,2-dichloroethane", "dce"),
        ("401(k)", "k"),
        ("C++", "cpp"),
    ]
