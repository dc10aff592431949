"""Several nodes under torchrun. The first runs the jobs, and the others only share its passes.

Orders and answers go through torchrun's store, and results through the cache. No collective spans
two nodes, so none can hang on a node that has failed.
"""

import json
import os
import threading
from concurrent.futures import wait
from contextlib import suppress
from dataclasses import replace
from datetime import timedelta
from time import monotonic, sleep

from torch.distributed import DistError, PrefixStore, TCPStore  # type: ignore[attr-defined]

from lmms_pl.building.orders import Order
from lmms_pl.encoding.worker import Worker, cause_of
from lmms_pl.errors import LmmsError

_POLL_SECONDS = 0.2
_SILENCE_SECONDS = 120  # after which a node is taken to be dead


class Team:
    """One process's line to the others."""

    def __init__(self) -> None:
        host, port = os.environ["MASTER_ADDR"], int(os.environ["MASTER_PORT"])
        store = TCPStore(host, port, timeout=timedelta(seconds=_SILENCE_SECONDS))
        attempt = os.environ.get("TORCHELASTIC_RESTART_COUNT", "0")
        self.store = PrefixStore(f"lmms_pl/{attempt}", store)
        self.node = int(os.environ["GROUP_RANK"])
        self._heard: dict[int, tuple[int, float]] = {}

    def keep_beating(self) -> None:
        """So that the others can tell a slow node from a dead one."""

        def beat() -> None:
            with suppress(DistError):
                while self.store.add(f"beats/{self.node}", 1):
                    sleep(1)

        threading.Thread(target=beat, daemon=True).start()

    def share(self, order: Order, label: str) -> int:
        """On the first node: carry out an order with the others. Returns the number of subwords."""
        nodes = order.hardware.num_nodes
        own, *others = (replace(order, chunks=order.chunks[node::nodes]) for node in range(nodes))
        number = self.store.add("orders", 1)
        for node, share in enumerate(others, 1):
            self.store.set(f"order/{number}/{node}", share.to_json())
        subwords = own.carry_out(label)
        for node in range(1, nodes):
            while not self.store.check([f"answer/{number}/{node}"]):
                self._listen_for(node)
            answer = json.loads(self.store.get(f"answer/{number}/{node}"))
            if isinstance(answer, str):
                raise LmmsError(f"Node {node} failed. {answer}")
            subwords += answer
        return subwords

    def dismiss(self) -> None:
        self.store.set("dismissed", "")

    def serve(self) -> None:
        """On another node: carry out the latest order, again and again, until dismissed."""
        worker, done = Worker(), 0
        try:
            while not self.store.check(["dismissed"]):
                number = self.store.add("orders", 0)
                if number > done and self.store.check([key := f"order/{number}/{self.node}"]):
                    self._serve(worker, self.store.get(key).decode(), done := number)
                self._listen_for(0)
        except DistError as error:
            raise LmmsError("The first node has stopped.") from error
        finally:
            worker.close()

    def _serve(self, worker: Worker, message: str, number: int) -> None:
        answer = worker.submit(_carry_out, message)
        while not wait([answer], timeout=0).done:
            if self.store.add("orders", 0) > number or self.store.check(["dismissed"]):
                return worker.close()  # the first node has given this pass up
            self._listen_for(0)
        if error := answer.exception():
            worker.close()
        reply = cause_of(error) if error else answer.result()
        return self.store.set(f"answer/{number}/{self.node}", json.dumps(reply))

    def _listen_for(self, node: int) -> None:
        sleep(_POLL_SECONDS)
        beats = self.store.add(f"beats/{node}", 0)
        last, since = self._heard.get(node, (-1, 0.0))
        if beats != last:
            self._heard[node] = beats, monotonic()
        elif monotonic() - since > _SILENCE_SECONDS:
            raise LmmsError(f"Node {node} has not been heard from for {_SILENCE_SECONDS} seconds.")


def _carry_out(message: str) -> int:
    return Order.from_json(message).carry_out()
