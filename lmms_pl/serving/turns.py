"""The one thread that uses the model. Waiting texts share each of its turns."""

import threading
import time
from collections import deque
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import Future
from dataclasses import dataclass, field
from typing import Any, TypeVar

from lmms_pl.languages.language import Parsed
from lmms_pl.tagging.annotator import Annotator
from lmms_pl.tagging.words import TaggedSentence

_Value = TypeVar("_Value")

# The longest wait for the clients that a turn has answered, as a part of the time that it took.
_LONGEST_WAIT = 0.05


@dataclass(eq=False)
class _Tagging:
    """One request's texts, and how far they have come."""

    annotator: Annotator
    texts: Sequence[str]
    waiting: Iterator[Parsed]
    found: list[list[TaggedSentence]]  # by text
    future: Future[list[list[TaggedSentence]]] = field(default_factory=Future)
    upcoming: Parsed | None = None


class Turns:
    """Work whose future is cancelled is dropped.

    Args:
        tokens: about how many a turn takes. It is what a short text may wait behind long ones.
    """

    def __init__(self, tokens: int) -> None:
        self._tokens, self._closed = tokens, False
        self._calls: deque[tuple[Callable[[], Any], Future[Any]]] = deque()
        self._new: deque[_Tagging] = deque()
        self._begun: deque[_Tagging] = deque()
        self._changed = threading.Condition()
        self._thread = threading.Thread(target=self._work, name="lmms-turns", daemon=True)
        self._thread.start()

    def call(self, work: Callable[[], _Value]) -> Future[_Value]:
        future = Future[_Value]()
        self._add(self._calls, (work, future))
        return future

    def tag(self, annotator: Annotator, texts: Sequence[str]) -> Future[list[list[TaggedSentence]]]:
        """Each text's sentences."""
        waiting = _sentences(annotator, texts)
        self._add(self._new, job := _Tagging(annotator, texts, waiting, [[] for _ in texts]))
        return job.future

    def close(self) -> None:
        """Finish what is waiting, and end the thread."""
        with self._changed:
            self._closed = True
            self._changed.notify()
        self._thread.join()

    def _add(self, queue: deque[_Value], work: _Value) -> None:
        with self._changed:
            queue.append(work)
            self._changed.notify()

    def _work(self) -> None:
        queues = self._calls, self._new, self._begun
        while True:
            with self._changed:
                self._changed.wait_for(lambda: self._closed or any(queues))
            if not any(queues):
                return
            for _ in range(len(self._calls)):
                _run(*self._calls.popleft())
            start = time.monotonic()
            answered = self._take_turn()
            self._await_clients(answered, _LONGEST_WAIT * (time.monotonic() - start))

    def _await_clients(self, answered: int, seconds: float) -> None:
        """Clients often ask again at once. The first of them would take a turn all alone."""
        with self._changed:
            expected = len(self._new) + answered
            self._changed.wait_for(
                lambda: self._closed or self._calls or self._begun or len(self._new) >= expected,
                seconds,
            )

    def _take_turn(self) -> int:
        """New requests have a sentence each, and then those that are begun take one in rotation.

        Returns how many requests had a part in it.
        """
        taken: dict[_Tagging, list[Parsed]] = {}
        room, owed = self._tokens, bool(self._begun)  # a flood of new ones must not stop the rest
        while (room > 0 or owed) and (self._new or self._begun):
            is_new = bool(self._new) and room > 0
            job, owed = (self._new if is_new else self._begun).popleft(), owed and is_new
            if job.future.done():
                continue
            try:
                sentence = job.upcoming or next(job.waiting, None)
                job.upcoming = next(job.waiting, None)
            except Exception as error:
                _settle(job.future, error)
                continue
            taken.setdefault(job, []).extend([sentence] if sentence else [])
            room -= len(sentence.tokens) if sentence else 0
            if job.upcoming:
                self._begun.append(job)
        for annotator in {job.annotator for job in taken}:  # there are two as a term is added
            _tag_together({job: own for job, own in taken.items() if job.annotator is annotator})
        return len(taken)


def _sentences(annotator: Annotator, texts: Sequence[str]) -> Iterator[Parsed]:
    """A generator, since even to begin would make the caller's thread wait for the model's."""
    yield from annotator.language.analyse(texts, annotator.inventory)


def _tag_together(taken: dict[_Tagging, list[Parsed]]) -> None:
    pairs = [(job, sentence) for job, own in taken.items() for sentence in own]
    texts = [job.texts[sentence.document] for job, sentence in pairs]
    sentences = [Parsed(place, sentence.tokens) for place, (_, sentence) in enumerate(pairs)]
    try:
        tagged = list(next(iter(taken)).annotator.tagged(texts, sentences))
    except Exception as error:  # one request's fault must not fail the others
        for job, own in taken.items():
            _tag_together({job: own}) if len(taken) > 1 else _settle(job.future, error)
        return
    for (job, sentence), (_, found) in zip(pairs, tagged, strict=True):
        job.found[sentence.document].append(found)
    for job in taken:
        if job.upcoming is None:
            _settle(job.future, job.found)


def _run(work: Callable[[], _Value], future: Future[_Value]) -> None:
    if future.set_running_or_notify_cancel():
        try:
            future.set_result(work())
        except Exception as error:
            future.set_exception(error)


def _settle(future: Future[_Value], outcome: _Value | Exception) -> None:
    if future.done() or not future.set_running_or_notify_cancel():
        return
    if isinstance(outcome, Exception):
        future.set_exception(outcome)
    else:
        future.set_result(outcome)
