import threading
from concurrent.futures import ThreadPoolExecutor

from lmms_pl.threads import cached_property, one_at_a_time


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
