"""`task=serve`, from its start to its end."""

import json
import re
import signal
import socket
import subprocess
import sys
from urllib.parse import urlsplit

import pytest

from tests.apps.server.conftest import MODEL, PATIENCE, TABLE, TEXT, Client

pytestmark = pytest.mark.english

OPTIONS = "task=serve", f"table={TABLE}", f"model.name={MODEL}"


@pytest.mark.parametrize(
    ("option", "token", "message"),
    [
        ("task.host=0.0.0.0", "", "needs a token. Set LMMS_TOKEN"),
        ("task.port=0", "short", "LMMS_TOKEN must have 16"),
        ("task.port=70000", "", "from 0 to 65535"),
        ("task.max_requests=0", "", "above zero"),
        ("task.port=TAKEN", "", "is in use. Name another in task.port."),
    ],
)
def test_a_server_that_cannot_start_says_why(lmms, monkeypatch, option, token, message):
    monkeypatch.setenv("LMMS_TOKEN", token)
    with socket.create_server(("127.0.0.1", 0)) as taken:
        assert message in lmms(*OPTIONS, option.replace("TAKEN", str(taken.getsockname()[1]))).error


def test_a_missing_extra_is_named(lmms, monkeypatch):
    monkeypatch.setattr("lmms_pl.apps.tasks.serve.find_spec", lambda name: None)
    assert "pip install fastapi uvicorn" in lmms(*OPTIONS).error


def test_a_table_that_must_be_built_is_whole_before_the_first_request(lmms, monkeypatch):
    services = []
    monkeypatch.setattr("lmms_pl.apps.server.app.make_app", lambda own, *_: services.append(own))
    monkeypatch.setattr("lmms_pl.apps.server.server.serve", lambda app, listener: None)
    assert lmms("task=serve", "task.port=0").status == 0
    model = services[0].tagger.model
    monkeypatch.setattr(model.table.rows, "_make", None)  # so no row can be made any more
    assert model.table.rows.vectors(model.table.rows.all).any(axis=1).all()


def test_sigterm_finishes_what_was_accepted(tmp_path):
    (folder := tmp_path / "empty").mkdir()
    command = [sys.executable, "-m", "lmms_pl", *OPTIONS, "task.port=0", "task.lessons=lessons"]
    with subprocess.Popen(command, cwd=folder, stderr=subprocess.PIPE, text=True) as process:
        try:
            ready = next(line for line in process.stderr if "Ready" in line)
            address = re.search(r"http://127\.0\.0\.1:\d+", ready)[0]
            body = json.dumps({"texts": 500 * [TEXT]}).encode()
            head = "POST /tag HTTP/1.1\r\nHost: localhost\r\nContent-Type: application/json\r\n"
            with socket.create_connection(("127.0.0.1", urlsplit(address).port), PATIENCE) as line:
                line.sendall(f"{head}Content-Length: {len(body)}\r\n\r\n".encode() + body[:-1])
                Client(address).get("/senses", word="zanzibar")  # by now the other is accepted
                process.send_signal(signal.SIGTERM)
                line.sendall(body[-1:])
                answer = json.loads(line.makefile("rb").read().partition(b"\r\n\r\n")[2])
            assert [len(own["words"]) for own in answer["documents"]] == 500 * [3]
            assert process.wait(PATIENCE) == 0
            assert process.stderr.read().strip() == ""
        finally:
            process.kill()
    assert list(folder.iterdir()) == []
