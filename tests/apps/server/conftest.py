"""A real server on the loopback address, with the tiny released table."""

import threading
from contextlib import ExitStack, closing

import pytest
import requests

from lmms_pl import SenseTagger
from lmms_pl.apps.server.app import make_app
from lmms_pl.apps.server.editor import Editor
from lmms_pl.apps.server.server import address_of, listen, server_of
from lmms_pl.apps.server.service import Service
from tests.conftest import FIXTURES
from tests.miniature.wordnet import key

MODEL, TABLE = FIXTURES / "released/model", FIXTURES / "released/table"
TEXT = "The mice ate hot dogs on the bank."
BANKS = [key(name) for name in ("shore", "lender", "row", "tilt")]
TOKEN = "a-token-of-some-length"
PATIENCE = 30  # seconds, after which a wait has failed


class Client:
    def __init__(self, address):
        self.address = address

    def send(self, method, route, **options):
        with requests.Session() as session:
            session.trust_env = False  # no proxy
            return session.request(method, self.address + route, timeout=PATIENCE, **options)

    def answer(self, method, route, **options):
        response = self.send(method, route, **options)
        assert response.status_code == 200, response.text
        return response.json()

    def get(self, route, **query):
        return self.answer("GET", route, params=query)

    def post(self, route, **body):
        return self.answer("POST", route, json=body)

    def keys(self, text=TEXT):
        (document,) = self.post("/tag", texts=[text])["documents"]
        return {word["text"]: word["key"] for word in document["words"]}


class Server(Client, ExitStack):
    def __init__(self, lessons, token=None, max_requests=64, max_characters=100_000, **files):
        ExitStack.__init__(self)
        tagger = SenseTagger(MODEL, table=TABLE, device="cpu", **files)
        self.service = Service(Editor(tagger, lessons), max_characters)
        self.enter_context(closing(self.service))
        listener = self.enter_context(listen("127.0.0.1", 0, token))
        Client.__init__(self, address_of(listener))
        server = server_of(make_app(self.service, token, max_requests))
        (thread := threading.Thread(target=server.run, args=[[listener]])).start()
        self.callback(thread.join)
        self.callback(setattr, server, "should_exit", True)
        self.get("/health")

    def held(self, after=0):
        """Let the model encode so many batches, and then make it wait."""
        self.callback((hold := Hold(self.service.tagger.model.encoder, after)).released.set)
        return hold


class Hold:
    def __init__(self, encoder, after):
        self.reached, self.released, self.batches = threading.Event(), threading.Event(), []
        encode = encoder.encode

        def waiting(sentences):
            self.batches.append([" ".join(sentence.words) for sentence in sentences])
            if len(self.batches) > after:
                self.reached.set()
                assert self.released.wait(PATIENCE)
            return encode(sentences)

        encoder.encode = waiting


@pytest.fixture
def start(tmp_path):
    with ExitStack() as servers:
        yield lambda **options: servers.enter_context(Server(tmp_path / "lessons", **options))


@pytest.fixture
def server(start):
    return start()
