import hashlib
import shutil
import tarfile
import threading
import zipfile
from dataclasses import replace
from functools import partial
from http.server import HTTPServer, SimpleHTTPRequestHandler
from pathlib import Path

import nltk
import pytest
import requests

from lmms_pl import DownloadError
from lmms_pl.storage.downloads import fetch, locate
from lmms_pl.storage.sources import SOURCES
from lmms_pl.storage.transfer import _refuse_downgrade

DECLARED = dict(SOURCES)  # before any test takes their addresses away


@pytest.fixture
def served(data, tmp_path, monkeypatch):
    """A local server has every source, and the data folder is empty. Gives the served folder."""
    folder = tmp_path / "served"
    handler = partial(SimpleHTTPRequestHandler, directory=folder)
    monkeypatch.setattr(SimpleHTTPRequestHandler, "log_message", lambda *_: None)
    monkeypatch.setenv("LMMS_DATA", str(tmp_path / "empty"))
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    with HTTPServer(("127.0.0.1", 0), handler) as server:
        for name, source in SOURCES.items():
            path = data / source.folder
            file = shutil.make_archive(folder / name, "zip", path.parent, path.name)
            if name in ("cosimlex", "scws"):
                file = shutil.copy(path / source.landmarks[0], folder)
            if name.startswith("senseval"):
                file = shutil.make_archive(folder / name, "gztar", path.parent, path.name)
            url = f"http://127.0.0.1:{server.server_port}/{Path(file).name}"
            monkeypatch.setitem(
                SOURCES, name, replace(source, url=url, checksum=None, contents=None)
            )
        threading.Thread(target=server.serve_forever, args=[0.01]).start()
        yield folder
        server.shutdown()


def test_a_fresh_machine_fetches_what_a_run_needs(served, lmms, tmp_path):
    assert lmms().metrics["wsd/ALL/f1"] > 0
    assert locate(SOURCES["semcor"]) == tmp_path / "empty/nltk_data/corpora/semcor"
    assert locate(SOURCES["masc"]) is None


def test_a_source_is_downloaded_once(served):
    folder = fetch(SOURCES["masc"])
    (served / "masc.zip").unlink()
    assert fetch(SOURCES["masc"]) == folder
    assert (folder / "manual_map.txt").exists()


def test_every_source_arrives_as_its_makers_lay_it_out(served, data):
    def files(folder):
        return {f.relative_to(folder): f.read_bytes() for f in folder.rglob("*") if f.is_file()}

    shutil.make_archive(served / "wic", "zip", data / "WiC_dataset")  # with no top folder
    with zipfile.ZipFile(served / "semeval2017.zip", "w") as archive:
        for part, name in (("data", "en.test.data.txt"), ("keys", "en.test.gold.txt")):
            archive.write(data / "semeval2017_task2" / name, f"Task2/test/{part}/{name}")
        archive.writestr("Task2/README", "not needed")
    for source in SOURCES.values():
        assert files(fetch(source)) == files(data / source.folder)


def test_a_known_checksum_is_checked(served):
    with pytest.raises(DownloadError, match="does not match"):
        fetch(replace(SOURCES["masc"], checksum="sha256:" + "0" * 64))
    assert locate(SOURCES["masc"]) is None
    checksum = hashlib.sha256((served / "masc.zip").read_bytes()).hexdigest()
    assert fetch(replace(SOURCES["masc"], checksum=f"sha256:{checksum}")).is_dir()


@pytest.mark.parametrize(
    ("damage", "cause"),
    [
        (lambda path: path.unlink(), "404"),
        (lambda path: path.write_text("<html>Sign in</html>"), "not a zip file"),
        (lambda path: path.write_bytes(path.read_bytes()[:300]), "not a zip file"),
        (lambda path: zipfile.ZipFile(path, "w").close(), "has no manual_map.txt"),
    ],
)
def test_a_failure_names_the_address_and_the_folder(served, tmp_path, damage, cause):
    damage(served / "masc.zip")
    with pytest.raises(DownloadError, match=cause) as raised:
        fetch(SOURCES["masc"])
    assert SOURCES["masc"].url in str(raised.value)
    assert str(tmp_path / "empty/masc_google") in str(raised.value)
    assert locate(SOURCES["masc"]) is None


def test_a_cut_transfer_is_tried_again_and_never_taken_for_whole(served, monkeypatch):
    cuts, copy = [100] * 5, SimpleHTTPRequestHandler.copyfile

    def send(handler, source, target):
        return target.write(source.read(cuts.pop())) if cuts else copy(handler, source, target)

    monkeypatch.setattr(SimpleHTTPRequestHandler, "copyfile", send)
    with pytest.raises(DownloadError, match="IncompleteRead"):
        fetch(SOURCES["scws"])
    assert (len(cuts), locate(SOURCES["scws"])) == (2, None)
    fetched = fetch(SOURCES["scws"]) / "ratings.txt"
    assert fetched.read_bytes() == (served / "ratings.txt").read_bytes()


def test_a_web_page_is_not_taken_for_a_data_file(served):
    (served / "ratings.txt").write_text("\n<!DOCTYPE html><p>Sign in")
    with pytest.raises(DownloadError, match="web page"):
        fetch(SOURCES["scws"])


def test_an_archive_cannot_write_outside_its_folder(served, tmp_path):
    outside = tmp_path / "outside.txt"
    with zipfile.ZipFile(served / "masc.zip", "a") as archive:
        archive.writestr("../../../outside.txt", "x")
    fetch(SOURCES["masc"])
    with tarfile.open(served / "senseval2-ls.tar.gz", "w:gz") as archive:
        archive.addfile(tarfile.TarInfo("../../../outside.txt"))
    with pytest.raises(DownloadError, match="outside the destination"):
        fetch(SOURCES["senseval2-ls"])
    assert not outside.exists()


def test_a_read_only_data_folder_sends_downloads_to_the_users_own(served, tmp_path, monkeypatch):
    (tmp_path / "empty").mkdir()
    # Not by its mode, which does not bind root.
    monkeypatch.setattr("os.access", lambda path, mode, **_: path != tmp_path / "empty")
    assert fetch(SOURCES["masc"]) == locate(SOURCES["masc"]) == tmp_path / "user-data/masc_google"


def test_the_search_path_of_nltk_counts(served, data):
    nltk.data.path.append(str(data / "nltk_data"))
    assert fetch(SOURCES["wordnet"]) == data / "nltk_data/corpora/wordnet"


def test_the_fetch_task_goes_on_past_a_failure(served, lmms):
    (served / "semcor.zip").unlink()
    outcome = lmms("task=fetch")
    assert outcome.status == 1
    assert SOURCES["semcor"].url in outcome.err
    assert [name for name, source in SOURCES.items() if not locate(source)] == ["semcor"]
    assert "CC BY 4.0" in lmms("task=fetch", "task.sources=[masc]").out


def test_every_download_is_secure_or_checked_and_the_default_ones_have_a_mirror():
    for source in DECLARED.values():
        secure = all(url.startswith("https://") for url in (source.url, *source.mirrors))
        assert secure or source.checksum or source.contents, source.title
    for name in ("wordnet", "semcor", "wsd-framework"):
        hosts = {url.split("/")[2] for url in (DECLARED[name].url, *DECLARED[name].mirrors)}
        assert len(hosts) > 1


def test_a_redirect_to_plain_http_is_refused():
    response = requests.Response()
    response.url, response.headers["Location"] = "https://example.org/a.zip", "/b.zip"
    _refuse_downgrade(response)
    response.headers["Location"] = "http://example.org/b.zip"
    with pytest.raises(ValueError, match="not secure"):
        _refuse_downgrade(response)


def test_changed_test_sets_are_refused_for_a_mirror_with_other_line_endings(served, data):
    source, (pattern, _) = SOURCES["wsd-framework"], DECLARED["wsd-framework"].contents
    folder = data / source.folder
    files = {file.relative_to(folder).as_posix(): file.read_bytes() for file in folder.rglob("*.*")}
    checksum = hashlib.sha256(b"".join(files[name] for name in sorted(files))).hexdigest()
    for archive, old, new in (("wsd-framework", b"bank", b"tank"), ("mirror", b"\n", b"\r\n")):
        with zipfile.ZipFile(served / f"{archive}.zip", "w") as zipped:
            zipped.writestr("top/unchecked.py", "")
            for name, content in files.items():
                zipped.writestr(f"top/{name}", content.replace(old, new))
    source = replace(source, contents=(pattern, checksum))
    with pytest.raises(DownloadError, match="checksum of its files"):
        fetch(source)
    fetched = fetch(replace(source, mirrors=(source.url.replace("wsd-framework", "mirror"),)))
    assert {file.relative_to(fetched).as_posix() for file in fetched.rglob("*.*")} == set(files)


def test_a_tar_archive_unpacks_where_tarfile_has_no_filter(served, monkeypatch):
    monkeypatch.setattr(tarfile.TarFile, "extractall", lambda self, path, members=None: None)
    assert (fetch(SOURCES["senseval2-ls"]) / "train/eng-lex-sample.training.xml").is_file()
