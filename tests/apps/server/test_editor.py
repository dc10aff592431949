"""What a server is taught is kept."""

import json
import os

import pytest

from lmms_pl import DataError, SenseTagger
from tests.apps.server.conftest import BANKS, MODEL, TABLE, TEXT
from tests.miniature.own import write

pytestmark = pytest.mark.english

TERM = {"lemmas": ["bank", "memory bank"], "definition": "a unit of storage", "sense": "storage"}


def correct(server, sense, text=TEXT):
    return server.post("/corrections", text=text, span="bank", sense=sense)


def rows_in(file):
    return [json.loads(line) for line in file.read_text().splitlines()]


def edit(file, **fields):
    write(file, "".join(json.dumps(row | fields) + "\n" for row in rows_in(file)))


def odds(server):
    word = server.post("/disambiguate", text="A bank shut.", span="bank")["word"]
    return {sense["key"]: sense["confidence"] for sense in (word, *word["others"])}


def test_lessons_are_on_disk_at_once_and_there_after_a_restart(start, tmp_path):
    server, folder = start(), tmp_path / "lessons"
    assert not folder.exists()
    server.post("/terms", **TERM, parent="bank.n.01")
    made = correct(server, "storage", f"A secret. {TEXT}")
    row = {"text": TEXT, "target": "bank", "start": 29, "sense": "storage"}
    (saved,) = rows_in(folder / "corrections.jsonl")
    assert {"format": 1, "inventory": "WordNet 3.0"}.items() < saved.pop("lmms_pl").items()
    assert saved == row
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
    server.keys(TEXT)
    hold = server.held(after=99)
    server.post("/terms", lemmas=["gizmo"], definition="a small tool")
    server.keys("Two gizmos.")
    assert hold.batches == [["gizmo - a small tool"], ["Two gizmos ."]]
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
    monkeypatch.setattr("lmms_pl.storage.files.write_text", full)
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


@pytest.mark.parametrize("refused", ["terms.jsonl", "corrections.jsonl"])
def test_a_change_to_both_files_is_whole_or_absent(start, tmp_path, monkeypatch, refused):
    def replace(source, target, replace=os.replace):
        if target == tmp_path / "lessons" / refused:
            raise OSError(28, "No space left on device")
        replace(source, target)

    (server := start()).post("/terms", **TERM)
    made = correct(server, "storage")
    before = {file: file.read_bytes() for file in (tmp_path / "lessons").iterdir()}
    monkeypatch.setattr(os, "replace", replace)
    assert server.send("DELETE", "/terms", params={"sense": "storage"}).status_code == 507
    assert {file: file.read_bytes() for file in (tmp_path / "lessons").iterdir()} == before
    assert server.get("/corrections") == {"corrections": [made]}
    assert server.keys()["bank"] == "storage"


def test_fields_that_a_user_adds_are_kept_by_the_server_and_by_save(start, tmp_path):
    (server := start()).post("/terms", **TERM)
    correct(server, "storage")
    files = {name: tmp_path / f"lessons/{name}.jsonl" for name in ("terms", "corrections")}
    added = {"Checked By": "JS", "votes": [1, 2.5, None], "format": "mine"}
    for file in files.values():
        edit(file, **added)
    server.post("/terms", lemmas=["gizmo"], definition="a small tool")
    correct(server, "storage")
    correct(server, BANKS[1], "The bank is wide.")
    tagger = SenseTagger(MODEL, table=TABLE, **files)
    tagger.learn(TEXT, "bank", "storage")
    tagger.save(tmp_path / "saved")
    for file in (*files.values(), *(tmp_path / "saved").glob("*.jsonl")):
        assert [added.items() < row.items() for row in rows_in(file)] == [True, False]


@pytest.mark.parametrize(
    ("stamp", "message"),
    [
        ({"format": 2}, "it is in format 2. Upgrade"),
        ({"inventory": "WordNet 3.1", "fingerprint": "x"}, "saved for WordNet 3.1, and bank.n.01"),
    ],
)
def test_a_row_of_a_later_release_or_another_inventory_is_kept_and_not_misread(
    start, tmp_path, stamp, message
):
    start().post("/terms", **TERM, parent="bank.n.01")
    edit(file := tmp_path / "lessons/terms.jsonl", lmms_pl=stamp)
    (row,) = rows_in(file)
    with pytest.raises(DataError, match=message):
        SenseTagger(MODEL, table=TABLE, terms=file)
    (server := start()).post("/terms", lemmas=["gizmo"], definition="a small tool")
    assert [term["sense"] for term in server.get("/terms")["terms"]] == ["gizmo"]
    assert row in rows_in(file)


def test_files_as_they_were_released_open(start, tmp_path):
    write(tmp_path / "lessons/terms.jsonl", json.dumps(TERM | {"parent": ["bank.n.01"]}) + "\n")
    row = {"text": TEXT, "target": "bank", "start": 29, "sense": "storage"}
    write(tmp_path / "lessons/corrections.jsonl", json.dumps(row) + "\n")
    assert start().keys()["bank"] == "storage"
