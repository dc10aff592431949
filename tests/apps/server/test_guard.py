"""Who may ask, and how much."""

import logging
from concurrent.futures import ThreadPoolExecutor, as_completed

import pytest

from tests.apps.server.conftest import PATIENCE, TEXT, TOKEN

pytestmark = pytest.mark.english

BODY = {"texts": [TEXT]}


def test_other_pages_and_other_names_are_refused(server):
    def status(route="/senses?word=bank", **headers):
        headers = {name.replace("_", "-"): value for name, value in headers.items()}
        return server.send("GET", route, headers=headers).status_code

    for host in ("localhost:9", "LOCALHOST", "127.0.0.1:8000", "[::1]:8000"):
        assert status(Host=host, Origin=f"http://{host}") == 200
    for host in ("example.test", "localhost.example.test", "127.0.0.1.example.test:80", ""):
        assert status(Host=host) == status("/", Host=host) == 403
    for origin in ("http://example.test", "null", "http://127.0.0.1:1", ""):
        assert status(Origin=origin) == 403
    assert status(Sec_Fetch_Site="cross-site") == status(Sec_Fetch_Site="same-site") == 403
    assert status("/", Sec_Fetch_Site="cross-site") == 200  # as by a link
    assert "frame-ancestors 'none'" in server.send("GET", "/").headers["Content-Security-Policy"]


def test_a_token_guards_all_but_the_page_and_health(start):
    server = start(token=TOKEN)
    for path, methods in server.get("/openapi.json")["paths"].items():
        for method in methods:
            assert server.send(method, path).status_code == (200 if path == "/health" else 401)
    for given, status in [(f"Bearer {TOKEN}", 200), (f"Bearer {TOKEN}x", 401), ("Bearer é", 401)]:
        headers = {"Authorization": given, "Host": "senses.example.test"}
        assert server.send("POST", "/tag", json=BODY, headers=headers).status_code == status


def test_a_malformed_request_gets_a_plain_message(server):
    as_json = {"Content-Type": "application/json"}
    for route, options, message in [
        ("/tag", {"data": '{"texts": [', "headers": as_json}, "must be a JSON object"),
        ("/tag", {"data": b'{"texts": ["\xe9"]}', "headers": as_json}, "in UTF-8"),
        ("/tag", {"data": "[" * 100_000, "headers": as_json}, "must be a JSON object"),
        ("/tag", {"data": '{"texts": []}'}, "Content-Type: application/json"),
        ("/tag", {"json": {"texts": "a"}}, "texts: Input should be a valid list."),
        ("/tag", {"json": {"texts": [], "model": "gpt2"}}, "model: Extra inputs"),
        ("/match", {"json": {"text": "a", "span": [0, 9]}}, "is not a span of a text"),
        ("/match", {"json": {"text": "a", "span": 3}}, "span: "),
        ("/describe", {"json": {"senses": ["bank.n.9"]}}, "has no sense 'bank.n.9'"),
    ]:
        response = server.send("POST", route, **options)
        assert response.status_code == 422
        assert message in response.json()["detail"]


def test_what_is_too_large_is_refused(start, monkeypatch):
    server = start(max_characters=50)
    monkeypatch.setattr("lmms_pl.apps.server.guard.LARGEST_BODY", 30_000)
    for route, options, message in [
        ("/tag", {"json": {"texts": [TEXT, TEXT]}}, "50 characters"),
        ("/match", {"json": {"text": "a " * 13_000, "span": "a"}}, "at most 25000 characters"),
        ("/read", {"data": b"a" * 30_001}, "30,000 bytes"),
        ("/read", {"data": iter([b"a" * 30_001])}, "30,000 bytes"),
    ]:
        response = server.send("POST", route, **options)
        assert response.status_code == 413
        assert message in response.json()["detail"]


def test_a_full_queue_is_refused_while_health_answers(start):
    hold = (server := start(max_requests=2)).held()
    with ThreadPoolExecutor() as pool:
        accepted = pool.submit(server.keys)
        assert hold.reached.wait(PATIENCE)
        others = [pool.submit(server.send, "POST", "/tag", json=BODY) for _ in range(2)]
        refused = next(as_completed(others)).result()
        assert (refused.status_code, refused.headers["Retry-After"]) == (503, "1")
        assert server.get("/health")["status"] == "ok"
        hold.released.set()
        assert "bank" in accepted.result()


def test_no_text_is_logged_even_when_the_server_fails(server, caplog, capfd, monkeypatch):
    def failing(sentences):
        raise ValueError(sentences)

    monkeypatch.setattr(logging.getLogger("lmms_pl"), "propagate", True)
    monkeypatch.setattr(logging.getLogger("lmms_pl"), "handlers", [])
    marker = "zanzibar"
    server.get("/senses", word=marker)
    monkeypatch.setattr(server.service.tagger.model.encoder, "encode", failing)
    assert (
        server.send("POST", "/tag", json={"texts": [f"{TEXT} It is in {marker}."]}).status_code
        == 500
    )
    assert "ValueError" in caplog.text
    assert marker not in caplog.text + "".join(capfd.readouterr())
