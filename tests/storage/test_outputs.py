"""Writing loses nothing: not the run's inputs, nor others' files, links or permissions."""

import os
import shutil
import stat
from concurrent.futures import ThreadPoolExecutor

import pytest

from lmms_pl.storage.files import staged, write_text
from tests.conftest import FIXTURES
from tests.miniature.own import CORPUS, GLOSSARY, write

RELEASED = FIXTURES / "released"


def mode(path):
    return stat.S_IMODE(path.stat().st_mode)


def contents(folder):
    return {file: file.read_bytes() for file in folder.rglob("*") if file.is_file()}


@pytest.mark.parametrize(
    "options",
    [
        "task=tag input=in output=in/b.csv",
        "task=tag input=in/b.csv output=link.csv",
        "task=tag input=in/b.csv output=hard.csv",
        "task=tag input=in/a.txt corpus=csv corpus.path=own.csv output=own.csv",
        "task=tag input=in/a.txt inventory=csv inventory.path=terms.csv output=./terms.csv",
        "task=tag input=in/a.txt corpus=unambiguous corpus.path=in output=in/b.csv",
        "task=tag input=in/a.txt table=table output=table/table.json task.format=jsonl",
        "task=embed table=table output=table",
        "task=export table=table output=table/seal.json task.format=word2vec-text",
        "task=report input=earlier output=earlier/metrics.json",
    ],
)
def test_an_output_never_replaces_an_input(lmms, tmp_path, monkeypatch, options):
    here = tmp_path / "here"
    files = {"in/a.txt": "A bank", "in/b.csv": "text\nA mouse\n", "own.csv": CORPUS}
    for name, text in (files | {"terms.csv": GLOSSARY}).items():
        write(here / name, text)
    (here / "link.csv").symlink_to("in/b.csv")
    (here / "hard.csv").hardlink_to(here / "in/b.csv")
    shutil.copytree(RELEASED / "table", here / "table")
    shutil.copytree(RELEASED / "run", here / "earlier")
    monkeypatch.chdir(here)
    before = contents(here)
    assert " the input " in lmms(*options.split(), f"model.name={RELEASED}/model").error
    assert contents(here) == before


def test_an_export_replaces_only_what_an_export_wrote(lmms, tmp_path):
    folder, export = tmp_path / "mine", ("task=export", f"table={RELEASED}/table")
    theirs = [write(folder / name, "mine\n") for name in ("notes.txt", "profile.txt")]
    assert "has no vectors" in lmms(*export, f"output={theirs[0]}").error
    for _ in range(2):
        assert lmms(*export, f"output={folder}/senses.txt", f"hydra.run.dir={folder}").status == 0
    assert [file.read_text() for file in theirs] == ["mine\n"] * 2
    assert [file.name for file in folder.glob("profile-*")] == ["profile-1.txt"]


def test_another_programs_metrics_are_not_replaced(lmms, tmp_path):
    theirs = write(tmp_path / "mine/metrics.json", "{}")
    assert "not from a run" in lmms("task=cache", f"hydra.run.dir={theirs.parent}").error
    assert theirs.read_text() == "{}"


def test_a_symlink_is_written_through(tmp_path):
    (tmp_path / "link").symlink_to(write(tmp_path / "far/file", "old"))
    write_text(tmp_path / "link", "new")
    assert ((tmp_path / "link").is_symlink(), (tmp_path / "far/file").read_text()) == (True, "new")


def test_a_pipe_is_written_to_and_not_replaced(tmp_path):
    os.mkfifo(pipe := tmp_path / "pipe")
    reader = os.open(pipe, os.O_RDONLY | os.O_NONBLOCK)
    write_text(pipe, "through")
    assert (os.read(reader, 100), pipe.is_fifo()) == (b"through", True)
    os.close(reader)


def test_what_is_replaced_keeps_its_permissions(tmp_path):
    file = write(tmp_path / "folder/file", "old")
    file.chmod(0o600)
    file.parent.chmod(0o750)
    write_text(file, "new")
    with staged(file.parent) as draft:
        write(draft / "file", "newer")
    assert (mode(file), mode(file.parent), file.read_text()) == (0o600, 0o750, "newer")


def test_two_writers_of_one_file_do_not_spoil_each_other(tmp_path):
    with staged(tmp_path / "out/file") as draft:
        draft.write_text("first")
        with ThreadPoolExecutor() as other:
            other.submit(write_text, tmp_path / "out/file", "second").result()
    assert contents(tmp_path / "out") == {tmp_path / "out/file": b"first"}
