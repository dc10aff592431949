"""What a server is taught is kept."""

import json

import pytest

from lmms_pl import SenseTagger
from tests.miniature.own import write
from tests.serving.conftest import BANKS, MODEL, TABLE, TEXT

pytestmark = pytest.mark.english

TERM = {"lemmas": ["bank", "memory bank"], "definition": "a unit of storage", "sense": "storage"}


def correct(server, sense, text=TEXT):
    return server.post("/corrections", text=text, span="bank", sense=sense)


def odds(server):
    word = server.post("/disambiguate", text="A bank shut.", span="bank")["word"]
    return {sense["key"]: sense["confidence"] for sense in (word, *word["others"])}


def test_lessons_are_on_disk_at_once_and_there_after_a_restart(start, tmp_path):
    server, folder = start(), tmp_path / "lessons"
    assert not folder.exists()
    server.post("/terms", **TERM, parent="bank.n.01")
    made = correct(server, "storage", f"A secret. {TEXT}")
    row = {"text": TEXT, "target": "bank", "start": 29, "sense": "storage"}
    assert json.loads((folder / "corrections.jsonl").read_text()) == row
    assert not any(path.stat().st_mode & 0o077 for path in (folder, *folder.glob("*.jsonl")))

    again = start()
    assert again.keys()["bank"] == "storage"
    assert again.get("/corrections") == {"corrections": [made]}
    assert again.get("/terms") == {"terms": [TERM | {"parent": ["bank.n.01"]}]}
    assert odds(again) == pytest.approx(odds(server), abs=2e-4)
    files = {name: folder / f"{name}.jsonl" for name in ("terms", "corrections")}
    assert SenseTagger(MODEL, table=TABLE, **files).tag(TEXT)[-1].key == "storage"


def test_undoing_goes_back_one_step(start, tmp_path):
    given = write(tmp_path / "c.csv", f"text,target,sense\n{TEXT},bank,{BANKS[0]}\n")
    server = start(corrections=given)
    before, first, second = odds(server), correct(server, BANKS[1]), correct(server, BANKS[2])
    assert correct(server, BANKS[2]) == second
    for made, sense in [(second, BANKS[1]), (first, BANKS[0])]:
        server.answer("DELETE", f"/corrections/{made['id']}")
        assert server.keys()["bank"] == start(corrections=given).keys()["bank"] == sense
    assert odds(server) == pytest.approx(before, abs=2e-4)
    assert server.send("DELETE", f"/corrections/{first['id']}").status_code == 404
    assert SenseTagger(MODEL, table=TABLE, corrections=tmp_path / "lessons/corrections.jsonl")


def test_a_term_leaves_with_its_corrections_and_spares_the_others(start):
    server = start()
    kept = correct(server, BANKS[2], "The bank is wide.")
    before = odds(server)
    server.post("/terms", **TERM)
    correct(server, "storage")
    hold = server.held(after=99)
    server.post("/terms", lemmas=["gizmo"], definition="a small tool")
    assert hold.batches == [["gizmo - a small tool"]]
    server.answer("DELETE", "/terms", params={"sense": "storage"})
    for own in (server, start()):
        assert own.get("/corrections") == {"corrections": [kept]}
        assert odds(own) == pytest.approx(before, abs=2e-4)
        assert own.keys("Two gizmos.") == {"gizmos": "gizmo"}


def test_a_bad_lesson_changes_nothing(server, tmp_path):
    server.post("/terms", **TERM)
    kept, before = (tmp_path / "lessons/terms.jsonl").read_text(), odds(server)
    for route, body, message in [
        ("/terms", TERM, "There is a term named 'storage'."),
        ("/terms", TERM | {"sense": "again"}, "The term 'storage' has these words and this"),
        ("/terms", {"lemmas": ["cog"], "definition": " "}, "Definition is empty."),
        ("/terms", {"lemmas": ["cog"], "definition": "x", "parent": "no"}, "The parent 'no'"),
        ("/terms", {"lemmas": ["cog"], "definition": "x", "examples": ["No."]}, "The example"),
        ("/corrections", {"text": TEXT, "span": "mice", "sense": "storage"}, "storage is not"),
    ]:
        response = server.send("POST", route, json=body)
        assert (response.status_code, response.json()["detail"][: len(message)]) == (422, message)
    assert [file.read_text() for file in tmp_path.glob("lessons/*.jsonl")] == [kept]
    assert odds(server) == before


def test_what_cannot_be_written_is_not_learned(server, monkeypatch):
    def full(*arguments, **options):
        raise OSError(28, "No space left on device")

    before = odds(server)
    monkeypatch.setattr("lmms_pl.serving.notebook.write_text", full)
    for route, body in [
        ("/terms", TERM),
        ("/corrections", {"text": TEXT, "span": "bank", "sense": BANKS[1]}),
    ]:
        response = server.send("POST", route, json=body)
        assert (response.status_code, "No space" in response.text) == (507, True)
    assert odds(server) == before


def test_two_servers_lose_none_of_each_others_lessons(start):
    one, other = start(), start()
    made = [correct(own, BANKS[1], f"Is it bank {n}?") for n, own in enumerate([one, other] * 2)]
    assert start().get("/corrections") == {"corrections": made}


def test_lessons_that_need_a_term_that_is_not_given_wait_for_it(start, tmp_path):
    terms = write(tmp_path / "t.csv", "sense,term,definition\nstorage,bank,a unit of storage\n")
    correct(first := start(terms=terms), "storage")
    first.post("/terms", lemmas=["cache"], definition="a small one", parent="storage")
    without = start()
    correct(without, BANKS[1], "The bank is wide.")
    without.post("/terms", lemmas=["gizmo"], definition="a small tool")
    assert without.keys()["bank"] in BANKS
    assert (last := start(terms=terms)).keys()["bank"] == "storage"
    assert {term["sense"] for term in last.get("/terms")["terms"]} == {"cache", "gizmo"}
