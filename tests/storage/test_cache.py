import subprocess
import sys
import threading
from concurrent.futures import ThreadPoolExecutor

import pytest

from lmms_pl.storage.cache import Cache, digest, lock_of
from lmms_pl.storage.files import staged, write_text


def test_an_entry_is_built_once_for_each_recipe():
    built = []
    first = Cache().entry("kind", {"a": 1, "b": 2}, built.append, "")
    assert Cache().entry("kind", {"b": 2, "a": 1}, built.append, "") == first
    assert len(built) == 1
    second = Cache().entry("kind", {"a": 1, "b": 3}, built.append, "")
    assert Cache().entries("kind") == sorted([first, second])


def test_a_failed_build_leaves_no_entry():
    def fail(folder):
        (folder / "half").write_text("of it")
        raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        Cache().entry("kind", {}, fail, "")
    assert Cache().entries("kind") == []
    assert not (Cache().entry("kind", {}, lambda folder: None, "") / "half").exists()


def test_two_runs_that_want_one_entry_build_it_once():
    built, second_build = [], threading.Event()

    def build(folder):
        built.append(folder)
        if len(built) == 2:
            second_build.set()
        second_build.wait(0.5)

    with ThreadPoolExecutor(2) as pool:
        entries = set(pool.map(lambda _: Cache().entry("kind", {}, build, ""), range(2)))
    assert len(built) == len(entries) == 1


def test_a_failed_write_keeps_the_old_file(tmp_path):
    def write_half():
        with staged(tmp_path / "out/file") as draft:
            draft.write_text("ne")
            raise OSError("disk full")

    write_text(tmp_path / "out/file", "old")
    with pytest.raises(OSError, match="disk full"):
        write_half()
    assert [path.read_text() for path in (tmp_path / "out").iterdir()] == ["old"]


def test_a_folder_with_a_like_name_is_left_alone(tmp_path):
    write_text(tmp_path / "out.partial/mine", "mine")
    write_text(tmp_path / "out", "ours")
    assert (tmp_path / "out.partial/mine").read_text() == "mine"


def test_a_dead_runs_lock_blocks_nobody():
    code = "import os; from lmms_pl.storage.cache import Cache\n"
    code += "Cache().entry('kind', {}, lambda f: ((f / 'half').touch(), os._exit(9)), '')"
    assert subprocess.run([sys.executable, "-c", code]).returncode == 9
    assert not (Cache().entry("kind", {}, lambda folder: None, "") / "half").exists()


def test_the_cache_task_lists_and_removes(lmms):
    first, root = lmms(), Cache().root
    write_text(Cache().folder / "sums/my notes/a.txt", "mine")
    listed = lmms("task=cache")
    seals = list(root.rglob("seal.json"))
    files = [file for seal in seals for file in seal.parent.rglob("*") if file.is_file()]
    assert listed.metrics == {
        "cache/entries": len(seals),
        "cache/bytes": sum(file.stat().st_size for file in files),
    }
    (sums,), (inventory,) = Cache().entries("sums"), Cache().entries("inventory")
    assert sums.name[:8] in listed.out

    lmms("task=cache", f"task.remove='{sums.name[:8]}'")
    assert 0 < lmms().metrics["encode/tokens"] < first.metrics["encode/tokens"]
    lmms("task=cache", "task.remove=[tiny-bert]")
    assert inventory.exists()
    assert lmms().scores == first.scores
    with lock_of(sums):
        assert lmms("task=cache", "task.remove=all").metrics["cache/entries"] == 1
    assert (Cache().folder / "sums/my notes/a.txt").exists()


def test_removing_all_spares_folders_that_only_look_like_entries(lmms):
    root, name = Cache().root, "00112233445566778899"
    theirs = [f"vacation/2024/{name}/a.jpg", f"v1/sums/{name}/a", f"v1/sums/{name}.unfinished/a"]
    theirs += [f"v2/photos/{name}/recipe.json", f"{Cache().folder.name}/sums/{name}/recipe.json"]
    for file in theirs:
        write_text(root / file, "{}")
    Cache().entry("sums", {"a": 1}, lambda folder: None, "")
    assert lmms("task=cache").metrics["cache/entries"] == 1
    assert lmms("task=cache", "task.remove=all").metrics["cache/entries"] == 0
    assert all((root / file).exists() for file in theirs)


def test_an_earlier_formats_entries_and_unfinished_ones_can_be_removed(lmms):
    old = Cache().root / "v1/sums" / digest({"model": "m"})
    write_text(old / "recipe.json", '{"model": "m"}')
    kept = Cache().entry("sums", {"a": 1}, lambda folder: None, "")
    with pytest.raises(ZeroDivisionError):
        Cache().entry("sums", {"a": 2}, lambda folder: 1 / 0, "half", resumable=True)
    assert "half (unfinished)" in lmms("task=cache").out
    assert lmms("task=cache", "task.remove=outdated").metrics["cache/entries"] == 2
    assert lmms("task=cache", "task.remove=unfinished").metrics["cache/entries"] == 1
    assert (old.exists(), kept.exists()) == (False, True)
