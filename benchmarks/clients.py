"""A server in a process of its own, and clients that send it sentences."""

import json
import re
import subprocess
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from http.client import HTTPConnection
from itertools import islice
from pathlib import Path
from typing import Any, NamedTuple

from lmms_pl.corpora.all_words import SemCor


class Server(NamedTuple):
    process_id: int
    port: int


class Client:
    """An HTTP client that keeps its connection open, and raises on any status but 200."""

    def __init__(self, server: Server) -> None:
        self._connection = HTTPConnection("127.0.0.1", server.port)

    def ask(self, method: str, route: str, body: object = None) -> Any:
        content = None if body is None else json.dumps(body).encode()
        self._connection.request(method, route, content, {"Content-Type": "application/json"})
        answer = json.load(response := self._connection.getresponse())
        if response.status != 200:
            raise RuntimeError(f"{route}: {response.status} {answer}")
        return answer

    def tag(self, text: str) -> Any:
        return self.ask("POST", "/tag", {"texts": [text]})


@contextmanager
def running_server(folder: Path, *given: str) -> Iterator[Server]:
    """Run `task=serve` with the given options. Its terms and corrections go in `folder`."""
    options = "task=serve", "task.port=0", f"task.lessons={folder / 'lessons'}"
    command = [sys.executable, "-m", "lmms_pl", *options, *given]
    with subprocess.Popen(command, stderr=subprocess.PIPE, text=True) as process:
        try:
            said = ""
            while not (port := re.search(r"Ready at \S+:(\d+)", said)):
                if not (line := process.stderr.readline()):
                    raise SystemExit(said)
                said += line
            yield Server(process.pid, int(port[1]))
        finally:
            process.terminate()


def sentences(count: int) -> list[str]:
    """Return the first sentences of SemCor, as plain text."""
    return [" ".join(sentence.words) for sentence in islice(SemCor(), count)]
