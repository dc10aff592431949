"""The one thread that uses the model. Each turn tags a batch drawn from the waiting requests."""

import threading
import time
from collections import deque
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import Future
from dataclasses import dataclass, field
from typing import Any, TypeVar

from lmms_pl.disambiguate.tagging import TextTagger
from lmms_pl.text.languages.language import Parsed
from lmms_pl.text.mentions import TaggedSentence

_Value = TypeVar("_Value")

# The longest wait for the clients that a turn has answered, as a part of the time that it took.
_LONGEST_WAIT = 0.05


@dataclass(eq=False)
class _Tagging:
    """One request's texts, and how far they have come."""

    tagger: TextTagger
    texts: Sequence[str]
    waiting: Iterator[Parsed]
    found: list[list[TaggedSentence]]  # by text
    future: Future[list[list[TaggedSentence]]] = field(default_factory=Future)
    upcoming: Parsed | None = None


class BatchQueue:
    """Runs calls and batches of tagging on one thread. Work whose future is cancelled is dropped.

    Args:
        tokens: about how many tokens a batch has. It bounds a short text's wait behind long ones.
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

    def tag(self, tagger: TextTagger, texts: Sequence[str]) -> Future[list[list[TaggedSentence]]]:
        """Queue texts for tagging. The future gives each text's tagged sentences."""
        waiting = _sentences(tagger, texts)
        self._add(self._new, job := _Tagging(tagger, texts, waiting, [[] for _ in texts]))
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
        """Wait briefly for the answered clients to ask again, so that they share a batch."""
        with self._changed:
            expected = len(self._new) + answered
            self._changed.wait_for(
                lambda: self._closed or self._calls or self._begun or len(self._new) >= expected,
                seconds,
            )

    def _take_turn(self) -> int:
        """Tag one batch: a sentence of each new request, then of the begun ones in rotation.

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
        for tagger in {job.tagger for job in taken}:  # there are two as a term is added
            _tag_together({job: parsed for job, parsed in taken.items() if job.tagger is tagger})
        return len(taken)


def _sentences(tagger: TextTagger, texts: Sequence[str]) -> Iterator[Parsed]:
    """Yield the parsed sentences lazily, so that all parsing runs on the model's thread."""
    yield from tagger.finder.language.analyse(texts, tagger.finder.inventory)


def _tag_together(taken: dict[_Tagging, list[Parsed]]) -> None:
    pairs = [(job, sentence) for job, parsed in taken.items() for sentence in parsed]
    texts = [job.texts[sentence.document] for job, sentence in pairs]
    sentences = [Parsed(place, sentence.tokens) for place, (_, sentence) in enumerate(pairs)]
    try:
        tagged = list(next(iter(taken)).tagger.tag_parsed(texts, sentences))
    except Exception as error:  # one request's fault must not fail the others
        for job, parsed in taken.items():
            _tag_together({job: parsed}) if len(taken) > 1 else _settle(job.future, error)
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
