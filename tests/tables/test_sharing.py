"""Tables from a zip file, the web and the hub. The server is the tests' own, on this machine."""

import hashlib
import shutil
import threading
import zipfile
from http.server import BaseHTTPRequestHandler, HTTPServer
from types import SimpleNamespace

import pytest

from lmms_pl import ConfigError, DataError, DownloadError, SenseTagger
from lmms_pl.storage.cache import Cache
from lmms_pl.storage.folders import BUNDLED_FOLDER
from lmms_pl.tables.addresses import folder_of
from lmms_pl.tables.stored import open_table
from tests.conftest import FIXTURES

TABLE, MODEL = FIXTURES / "tables/format-2", FIXTURES / "released/model"
FILES = {f.relative_to(TABLE).as_posix(): f.read_bytes() for f in TABLE.rglob("*") if f.is_file()}
COMMIT = "1" * 40


def zipped(path, files=FILES, top="table/"):
    with zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in files.items():
            archive.writestr(top + name, content)
    return path


@pytest.fixture
def server(tmp_path, monkeypatch):
    """It has the table as a zip file, and as the hub would have it."""
    files = {f"/some/table/resolve/{r}/{n}": c for n, c in FILES.items() for r in ("main", COMMIT)}
    files["/table.zip"] = zipped(tmp_path / "served.zip").read_bytes()
    state = SimpleNamespace(files=files, asked=[])

    class Handler(BaseHTTPRequestHandler):
        def do_HEAD(self):
            state.asked.append(self.path)
            content = files.get(self.path.partition("?")[0])
            self.send_response(404 if content is None else 200)
            self.send_header("Content-Length", len(content or b""))
            self.send_header("ETag", hashlib.sha256(content or b"").hexdigest())
            self.send_header("X-Repo-Commit", COMMIT)
            self.send_header("X-Error-Code", "EntryNotFound" if content is None else "")
            self.end_headers()
            return content or b""

        def do_GET(self):
            self.wfile.write(self.do_HEAD())

        def log_message(self, *_):
            pass

    monkeypatch.setenv("no_proxy", "127.0.0.1")
    with HTTPServer(("127.0.0.1", 0), Handler) as served:
        root = f"http://127.0.0.1:{served.server_port}"
        state.zip = f"{root}/table.zip"
        hub = {"HF_HUB_OFFLINE": False, "HF_HUB_CACHE": str(tmp_path / "hub"), "ENDPOINT": root}
        hub["HUGGINGFACE_CO_URL_TEMPLATE"] = root + "/{repo_id}/resolve/{revision}/{filename}"
        hub["HF_HUB_DISABLE_TELEMETRY"] = True
        for name, value in hub.items():
            monkeypatch.setattr(f"huggingface_hub.constants.{name}", value)
        threading.Thread(target=served.serve_forever, args=[0.01]).start()
        yield state
        served.shutdown()


@pytest.mark.english
def test_every_address_gives_the_same_senses_and_is_fetched_once(server, tmp_path):
    def tagged(table):
        return SenseTagger(MODEL, table=table).tag("The mice ran to the bank.")

    addresses = [server.zip, "hf://some/table", zipped(tmp_path / "flat.zip", top="")]
    assert [*map(tagged, addresses)] == [tagged(TABLE)] * 3
    server.asked.clear()
    assert [*map(tagged, addresses)] == [tagged(TABLE)] * 3
    assert server.asked == []


def test_the_command_line_takes_an_address_and_logs_no_secret(server, lmms):
    address = server.zip.replace("//", "//me:hunter2@") + "?token=hunter2"
    outcome = lmms(f"table='{address}'", f"model.name={MODEL}", "logger=csv")
    assert outcome.metrics["wsd/ALL/f1"] > 0
    assert "hunter2" not in outcome.out + outcome.err + lmms("task=cache").out
    assert "hunter2" not in (outcome.folder / "csv/hparams.yaml").read_text()
    assert "hunter2" not in lmms(f"table='{address.replace('table.zip', 'gone.zip')}'").error


def test_a_checksum_in_the_address_is_checked(server):
    right = hashlib.sha256(server.files["/table.zip"]).hexdigest()
    with pytest.raises(DownloadError, match="does not match"):
        folder_of(f"{server.zip}#sha256={'0' * 64}")
    assert Cache().entries("tables") == []
    assert open_table(folder_of(f"{server.zip}#sha256={right}"))
    with pytest.raises(ConfigError, match="64 hex digits"):
        folder_of(f"{server.zip}#md5=0")


def test_plain_http_to_another_machine_needs_a_checksum(monkeypatch):
    monkeypatch.delattr("lmms_pl.storage.transfer.download")
    with pytest.raises(ConfigError, match="not secure"):
        folder_of("http://example.invalid/table.zip")


def test_a_cut_download_from_the_hub_is_finished_later(server):
    folder = folder_of("hf://some/table")
    (folder / "table.safetensors").unlink()
    assert open_table(folder_of("hf://some/table"))
    with pytest.raises(DownloadError, match="Could not get the table some/other"):
        folder_of("hf://some/other")


def test_only_a_tables_own_files_are_unpacked(tmp_path):
    others = dict.fromkeys(("../../../../outside.txt", "run.py", "inventory/../../x"), b"x")
    folder = folder_of(zipped(tmp_path / "table.zip", FILES | others))
    assert {f.relative_to(folder).as_posix() for f in folder.rglob("*.*")} == set(FILES)
    assert not list(tmp_path.rglob("outside.txt"))


@pytest.mark.parametrize(
    ("files", "message"),
    [
        ({"notes.txt": b"x"}, "must hold one table, but has 0"),
        (FILES | {"other/table.json": b"{}"}, "must hold one table, but has 2"),
        ({"table.json": FILES["table.json"]}, "table.safetensors is missing"),
        (FILES | {"table.safetensors": FILES["table.safetensors"][::-1]}, "has changed"),
    ],
)
def test_a_zip_that_is_no_sound_table_is_refused_and_not_kept(tmp_path, files, message):
    with pytest.raises(DataError, match=message):
        folder_of(zipped(tmp_path / "table.zip", files))
    assert Cache().entries("tables") == []


def test_a_web_page_is_not_taken_for_a_table(server):
    server.files["/table.zip"] = b"<html>Sign in"
    with pytest.raises(DataError, match="is not a sense table"):
        folder_of(server.zip)


def test_a_table_past_the_limit_is_refused(server, tmp_path, monkeypatch):
    monkeypatch.setattr("lmms_pl.storage.transfer.MOST_BYTES", 100)
    with pytest.raises(DownloadError, match="over 100 bytes"):
        folder_of(server.zip)
    with pytest.raises(DataError, match="unpacks to over 100 bytes"):
        folder_of(tmp_path / "served.zip")


def test_a_users_own_table_named_bundled_is_still_theirs(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    assert folder_of("bundled") == BUNDLED_FOLDER
    shutil.copytree(TABLE, "bundled")
    assert folder_of("bundled").resolve() == tmp_path / "bundled"
