"""The server against the Python call, and eight clients against one. Each asks for a sentence."""

from collections import Counter
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor

from benchmarks.clients import Client, Server, running_server, sentences
from benchmarks.speed.setting import Rows, Setting, timed
from lmms_pl import SenseTagger

_CLIENTS, _TURNS, _SENTENCES_IN_A_TURN = 8, 3, 48


def measure(setting: Setting) -> Rows:
    warm, *texts = sentences(1 + _TURNS * _SENTENCES_IN_A_TURN)
    tagger, seconds = SenseTagger(), Counter[str]()
    with running_server(setting.folder) as server:
        ways: dict[str, Callable[[Sequence[str]], object]] = {
            "Python": lambda batch: list(map(tagger.tag, batch)),
            "one": lambda batch: _send(server, batch, 1),
            "several": lambda batch: _send(server, batch, _CLIENTS),
        }
        for way in ways.values():
            way([warm])
        for turn in range(_TURNS):
            seconds.update({n: timed(way, texts[turn::_TURNS])[1] for n, way in ways.items()})

    python, one, several = (seconds[name] / len(texts) for name in ways)
    yield "a sentence, in Python", f"{1000 * python:.0f} ms"
    yield "from one client", f"{1000 * one:.0f} ms: {one / python:.2f} times as long"
    yield f"from {_CLIENTS} clients", f"{1 / several:.1f} a second: {one / several:.2f} times one's"


def _send(server: Server, texts: Sequence[str], clients: int) -> None:
    waiting = iter(texts)
    with ThreadPoolExecutor(clients) as pool:
        list(pool.map(lambda _: list(map(Client(server).tag, waiting)), range(clients)))
