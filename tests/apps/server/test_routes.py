"""Each route gives what Python or the command line gives."""

import json
import subprocess
import sys
from dataclasses import asdict
from unittest.mock import ANY

import pytest

from lmms_pl import SenseTagger
from tests.apps.server.conftest import BANKS, MODEL, TABLE, TEXT
from tests.miniature.documents import write_docx, write_pdf, write_xlsx
from tests.miniature.own import write

pytestmark = pytest.mark.english


def as_json(senses):
    return {"senses": json.loads(json.dumps(list(map(asdict, senses))))}


def test_tag_gives_the_words_of_the_command_line(server, lmms, tmp_path):
    file = write(tmp_path / "a.txt", text := f"🐭🐭 {TEXT} A hamster ran.")
    as_served = f"table={TABLE}", f"model.name={MODEL}", "trainer.precision=auto"
    ran = lmms("task=tag", *as_served, f"input={file}", "task.format=jsonl")
    words = json.loads(ran.out)["words"]
    assert [text[word["start"] : word["end"]] for word in words[:2]] == ["mice", "hot dogs"]
    documents = [{"text": "", "words": [], "sentences": []}]
    documents.append({"text": text, "words": words, "sentences": [ANY, [3, 37], [38, 52]]})
    assert server.post("/tag", texts=["", text]) == {"documents": documents}
    assert server.post("/tag", texts=[]) == {"documents": []}


def test_details_have_the_sentences_the_other_senses_and_the_unknown_words(server):
    texts = ["It is the bank. The gizmo is on it \ud83d"]
    (document,) = server.post("/tag", texts=texts, details=True)["documents"]
    (word,) = document["words"]
    assert (document["text"], document["sentences"][0]) == (texts[0], [0, 15])
    assert "gizmo" in [texts[0][start:end] for start, end in document["unknown"]]
    assert {word["key"], *(other["key"] for other in word["others"])} == set(BANKS)


def test_looking_up_is_as_in_python(server):
    tagger = SenseTagger(MODEL, table=TABLE)
    assert server.get("/senses", word="banks", pos="noun") == as_json(tagger.senses("bank")[:3])
    assert server.get("/neighbours", sense=BANKS[0], k=3) == as_json(tagger.neighbours(BANKS[0], 3))
    assert server.post("/match", text=TEXT, span=[4, 8], k=2) == as_json(
        tagger.match(TEXT, "mice", 2)
    )
    assert server.post("/describe", senses=["bank.n.02"]) == as_json(tagger.senses("bank")[1:2])
    assert (
        server.post("/disambiguate", text=TEXT, span="bank", pos="verb")["word"]["key"] == BANKS[3]
    )
    assert server.post("/disambiguate", text=TEXT, span="the") == {"word": None}


@pytest.mark.parametrize(("word", "count"), [("bank", 4), ("mouse", 2), ("stew", 1), ("gizmo", 0)])
def test_a_map_has_a_point_of_its_own_for_each_sense(server, word, count):
    points = {complex(sense["x"], sense["y"]) for sense in server.get("/map", word=word)["senses"]}
    assert len(points) == count
    assert all(abs(point) < 1.001 for point in points)


def test_a_file_is_read_as_the_command_line_reads_it(server, tmp_path):
    def read(content, **query):
        return server.answer("POST", "/read", data=content, params=query)["documents"]

    docx = write_docx(tmp_path / "a.docx", f"<w:p><w:r><w:t>{TEXT}</w:t></w:r></w:p>")
    assert [own["text"] for own in read(docx.read_bytes(), extension="docx")] == [TEXT]
    (page,) = read(write_pdf(tmp_path / "a.pdf", [[TEXT]]).read_bytes(), extension="pdf")
    assert (page["text"], page["places"]) == (TEXT, [[0, {"page": 1}]])
    book = write_xlsx(tmp_path / "a.xlsx", Sheet1=[["id", "Body"], [7, TEXT]])
    (row,) = read(book.read_bytes(), extension="xlsx", column="body")
    assert (row["text"], row["row"], row["fields"]) == (TEXT, 1, '{"id": "7"}')
    assert read("Café".encode("cp1252"), encoding="cp1252")[0]["text"] == "Café"


@pytest.mark.parametrize(
    ("content", "query", "status", "message"),
    [
        (
            b"id,body\n1,a\n",
            {"extension": "csv"},
            422,
            "are id, body. To read another, set column.",
        ),
        (b"Caf\xe9", {}, 422, "The file is not UTF-8 text. Name its encoding, as in encoding="),
        (b"not a zip", {"extension": "docx"}, 422, "The file cannot be read as"),
        (b" \n", {}, 422, "The file has no text."),
        (b"a", {"extension": "doc"}, 422, "Save it as .docx"),
        (b"a", {"extension": "exe"}, 422, "Files that end in .exe are not read."),
        (b"a", {"extension": "../x"}, 422, "extension"),
        (b"A word.\n" * 60_000, {}, 413, "Split it"),
    ],
    ids=range(8),
)
def test_a_file_that_cannot_be_read_gets_its_cause(server, content, query, status, message):
    response = server.send("POST", "/read", data=content, params=query)
    assert response.status_code == status
    assert message in response.json()["detail"]


@pytest.mark.slow
def test_no_request_that_schemathesis_makes_up_fails_the_server(server, tmp_path):
    command = [sys.executable, "-c", "from schemathesis.cli import schemathesis; schemathesis()"]
    command += ["run", f"{server.address}/openapi.json", "--seed=20", "--max-examples=15"]
    command += ["--checks=not_a_server_error,response_schema_conformance", "--no-color"]
    done = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True)
    assert done.returncode == 0, done.stdout + done.stderr
    assert "Tested: 16" in done.stdout


@pytest.mark.parametrize("details", [False, True])
def test_export_takes_what_tag_gave(server, details):
    tagged = server.post("/tag", texts=[f"{TEXT} A hamster ran.", ""], details=details)

    def exported(kind, documents=tagged["documents"]):
        response = server.send("POST", "/export", json={"format": kind, "documents": documents})
        assert response.status_code == 200, response.text
        return response.content.decode("utf-8-sig").splitlines()

    plain = server.post("/tag", texts=[f"{TEXT} A hamster ran."])["documents"][0]
    assert json.loads(exported("jsonl")[0])["words"] == plain["words"]
    assert len(exported("csv")) == 1 + len(plain["words"])
    assert any("pouches,A hamster ran.," in line for line in exported("vocabulary"))
    assert exported("csv", [{"text": plain["text"], "words": plain["words"]}]) == exported("csv")


def test_the_schema_says_which_routes_take_the_token(server):
    schema = server.get("/openapi.json")
    assert schema["components"]["securitySchemes"]["HTTPBearer"]["scheme"] == "bearer"
    operations = {path: own.values() for path, own in schema["paths"].items()}
    assert [p for p, own in operations.items() if not all("security" in o for o in own)] == [
        "/health"
    ]
