"""Requests share the model."""

import sys
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest
import requests
import torch

from tests.apps.server.conftest import PATIENCE, TEXT

pytestmark = pytest.mark.english

SHORT = ["A hamster ran to the bank.", "The bright mouse ate stew.", "We run the savings bank."]
LONG = " ".join(f"The mice ate {number} hot dogs on the bank." for number in range(300))


def submit(server, *texts):
    return server.service._queue.tag(server.service.tagger.text_tagger, texts)


def words_of(future):
    return [word for text in future.result(PATIENCE) for own in text for word in own.words]


def behind_one(server, first=TEXT):
    hold, future = server.held(), submit(server, first)
    assert hold.reached.wait(PATIENCE)
    return hold, future


def test_requests_that_wait_together_are_encoded_together_and_answered_as_if_alone(server):
    alone = [words_of(submit(server, text)) for text in SHORT]
    hold, _ = behind_one(server)
    futures = [submit(server, text) for text in SHORT]
    hold.released.set()
    for together, own in zip(map(words_of, futures), alone, strict=True):
        assert [] != [(w.start, w.key) for w in together] == [(w.start, w.key) for w in own]
        expected = pytest.approx([word.confidence for word in own], abs=1e-4)
        assert [word.confidence for word in together] == expected
    assert list(map(len, hold.batches)) == [1, 3]


def test_a_short_text_passes_a_long_one(server):
    hold, long = behind_one(server, LONG)
    short = submit(server, SHORT[0])
    hold.released.set()
    assert words_of(short)
    assert [word.text for word in words_of(long)] == 300 * ["mice", "hot dogs", "bank"]
    assert "hamster" in hold.batches[1][0]
    assert len(hold.batches) > 10


def test_a_flood_of_short_texts_does_not_stop_a_long_one(server):
    hold, long = behind_one(server, LONG)
    flood = [submit(server, SHORT[0]) for _ in range(100)]
    hold.released.set()
    assert all(map(words_of, [*flood, long]))
    assert all("mice" in " ".join(batch) for batch in hold.batches)


def test_one_requests_fault_fails_no_other(server, monkeypatch):
    hold, _ = behind_one(server)
    encode = (encoder := server.service.tagger.model.encoder).encode
    monkeypatch.setattr(
        encoder, "encode", lambda all: 1 / 0 if any("stew" in s.words for s in all) else encode(all)
    )
    first, faulty, last = (submit(server, text) for text in SHORT)
    hold.released.set()
    assert isinstance(faulty.exception(PATIENCE), ZeroDivisionError)
    assert all(map(words_of, (first, last)))


def test_the_work_of_a_client_that_has_left_is_dropped(start):
    hold = (server := start(max_requests=1)).held()
    with requests.Session() as session:
        session.trust_env = False
        with pytest.raises(requests.Timeout):
            session.post(f"{server.address}/tag", json={"texts": [LONG]}, timeout=(PATIENCE, 0.3))
    assert hold.reached.wait(PATIENCE)
    while server.send("GET", "/terms").status_code == 503:
        time.sleep(0.05)
    hold.released.set()
    assert server.keys(SHORT[0])
    server.close()
    assert len(hold.batches) == 2


@pytest.mark.skipif(sys.platform != "linux", reason="it reads the threads from /proc")
def test_the_thread_that_loaded_keeps_no_helpers_to_slow_those_of_the_model(start):
    def threads():
        return set(Path("/proc/self/task").iterdir())

    def load():
        torch.get_num_threads()  # or torch would set this thread's number anew at its first step
        torch.set_num_threads(2)
        before = threads()
        torch.ones(1_000_000).exp()
        helpers = threads() - before
        torch.set_num_threads(1)
        assert start().keys()
        return helpers, threads()

    with ThreadPoolExecutor(1) as fresh:
        helpers, left = fresh.submit(load).result()
    assert helpers
    assert not helpers & left
