import sys
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest
import torch

from lmms_pl.storage import threads
from lmms_pl.storage.threads import cached_property, one_at_a_time


def test_a_property_that_waits_for_its_turn_holds_up_no_other_object():
    waiting = threading.Event()

    class Lazy:
        def __init__(self, waits):
            self.waits = waits

        @cached_property
        def value(self):
            if self.waits:
                waiting.set()
                with one_at_a_time():
                    return ["in its turn"]
            return ["at once"]

    patient = Lazy(waits=True)
    with ThreadPoolExecutor(2) as pool, one_at_a_time():
        later = pool.submit(lambda: patient.value)
        assert waiting.wait(timeout=30)
        assert pool.submit(lambda: Lazy(waits=False).value).result(timeout=30) == ["at once"]
    assert later.result() == ["in its turn"]
    assert patient.value is later.result()


@pytest.mark.parametrize(("cores", "threads_then"), [(3.9, 4), (2.6, 2), (0.9, 1)])
def test_torch_keeps_for_a_while_to_the_cores_that_it_got(cores, threads_then, monkeypatch):
    clock, free = [100.0], threads.FreeCores()
    monkeypatch.setattr(threads, "monotonic", lambda: clock[0])
    monkeypatch.setattr(threads, "process_time", lambda: cores * clock[0])

    def work(seconds):
        with free.held_back():
            assert torch.get_num_threads() == 1
            with free.in_use():
                clock[0] += seconds
                return torch.get_num_threads()

    with threads.torch_threads(4):
        assert [work(1), work(0.03), work(1)] == [4, threads_then, 4]  # a blip costs little
        assert [work(0.03), work(0.03), work(1)] == [threads_then, threads_then, 4]
        assert torch.get_num_threads() == 4


@pytest.mark.skipif(sys.platform != "linux", reason="counts threads in /proc")
def test_a_turn_leaves_no_helper_to_slow_the_next_thread():
    def running():
        return {task.name for task in Path("/proc/self/task").iterdir()}

    with threads.torch_threads(2):
        with one_at_a_time():
            threads.end_torch_helpers()
            before = running()
            torch.ones(10**6).sum()
            helpers = running() - before
        deadline = time.monotonic() + 30
        while helpers & running() and time.monotonic() < deadline:
            time.sleep(0.01)
        assert helpers
        assert not helpers & running()
