"""A server under many clients for a long time: its errors, waits and memory. It needs Linux.

python -m benchmarks.soak --clients 32 --minutes 10

Most requests tag a sentence that was not sent before. The rest tag a paragraph, look up a sense's
neighbours, or make a correction and undo it.
"""

import argparse
import random
import re
import time
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from itertools import cycle, islice
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory
from urllib.parse import urlencode

from benchmarks.clients import Client, Server, running_server, sentences


def one_job(client: Client, texts: Iterator[str], chance: float) -> None:
    text = " ".join(islice(texts, 10 if chance < 0.02 else 1))
    (document,) = client.tag(text)["documents"]
    for word in document["words"][:1]:
        if chance > 0.97:
            client.ask("GET", f"/neighbours?{urlencode({'sense': word['key']})}")
        elif chance > 0.95 and word["text"].lower() == word["lemma"]:
            body = {"text": text, "span": [word["start"], word["end"]], "sense": word["key"]}
            client.ask("DELETE", f"/corrections/{client.ask('POST', '/corrections', body)['id']}")


def memory_of(server: Server) -> float:
    """Return the server's memory in megabytes, without its mapped files of weights and vectors."""
    status = Path(f"/proc/{server.process_id}/status").read_text()
    return int(re.findall(r"RssAnon:\s*(\d+)", status)[0]) * 1024 / 1e6


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--clients", type=int, default=32)
    parser.add_argument("--minutes", type=int, default=10)
    parser.add_argument("given", nargs="*", help="the server's options, such as table=FOLDER")
    options = parser.parse_args()
    texts, waits, errors = cycle(dict.fromkeys(sentences(30_000))), list[float](), list[str]()

    def keep_asking(seed: int) -> None:
        client, chances = Client(server), random.Random(seed)
        while (start := time.monotonic()) < end:
            try:
                one_job(client, texts, chances.random())
                waits.append(time.monotonic() - start)
            except Exception as error:
                errors.append(repr(error))
                client = Client(server)

    with TemporaryDirectory() as folder, running_server(Path(folder), *options.given) as server:
        end = time.monotonic() + 60 * options.minutes
        print("minute", "jobs", "errors", "median s", "slowest /health, ms", "MB", sep="\t")
        with ThreadPoolExecutor(options.clients) as pool:
            pool.map(keep_asking, range(options.clients))
            for minute in range(1, options.minutes + 1):
                before, health = len(waits), max(_health(server) for _ in range(60))
                figures = f"{median(waits[before:]):.1f}", f"{1000 * health:.0f}"
                memory = f"{memory_of(server):.0f}"
                print(minute, len(waits), len(errors), *figures, memory, sep="\t", flush=True)
    if errors:
        raise SystemExit("\n".join(dict.fromkeys(errors)))


def _health(server: Server) -> float:
    """Return the seconds that `/health` takes to answer. Each call lasts at least a second."""
    start = time.monotonic()
    Client(server).ask("GET", "/health")
    time.sleep(max(0, 1 - (taken := time.monotonic() - start)))
    return taken


if __name__ == "__main__":
    main()
