"""Tagging raw text from end to end, against rivals that only run the model on its sentences."""

import subprocess
import sys
from collections import Counter
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from functools import partial

from benchmarks.clients import sentences
from benchmarks.speed import rivals
from benchmarks.speed.setting import Rows, Setting, timed
from lmms_pl import SenseTagger
from lmms_pl.encoders.devices import DTYPES

_TURNS, _SENTENCES_IN_A_TEXT, _SINGLE_SENTENCES = 6, 120, 60
_IN_A_PARAGRAPH, _IN_A_BATCH = 5, 16


def measure(setting: Setting) -> Rows:
    tagger = SenseTagger()
    encoder = tagger.model.encoder
    model, device = encoder.model, encoder.device
    (precision,) = (name for name, dtype in DTYPES.items() if dtype == encoder.dtype)
    forwards = {rivals.BARE: rivals.bare(model, precision, device)}
    forwards |= rivals.runtimes(model, precision, device)

    def tag(text: Sequence[str]) -> None:
        starts = range(0, len(text), _IN_A_PARAGRAPH)
        tagger.tag("\n\n".join(" ".join(text[n : n + _IN_A_PARAGRAPH]) for n in starts))

    def run(forward: rivals.Forward, text: Sequence[str]) -> None:
        """Run a rival on batches of sentences of like lengths, so that there is little padding."""
        ids = sorted(model.tokenizer(list(text))["input_ids"], key=len)
        for start in range(0, len(ids), _IN_A_BATCH):
            batch = {"input_ids": ids[start : start + _IN_A_BATCH]}
            padded = model.tokenizer.pad(batch, return_tensors="pt")
            forward(padded["input_ids"], padded["attention_mask"])

    def in_turns(texts: list[list[str]]) -> tuple[float, Counter[str]]:
        seconds = Counter[str]()
        for text in texts:
            seconds.update({name: timed(way, text, collect=False)[1] for name, way in ways.items()})
        return seconds.pop("ours"), seconds

    ways = {"ours": tag} | {name: partial(run, forward) for name, forward in forwards.items()}
    unread = iter(sentences(_TURNS * _SENTENCES_IN_A_TEXT + _SINGLE_SENTENCES))
    texts = [[next(unread) for _ in range(_SENTENCES_IN_A_TEXT)] for _ in range(_TURNS)]
    in_turns([["With its frobbed wugs and blickets, this sentence loads all that tagging needs."]])

    ours, others = in_turns(texts)
    words = sum(len(sentence.split()) for text in texts for sentence in text)
    yield f"tagging {words:,} words, precision={precision}", f"{words / ours:,.0f} words/s"
    for name, theirs in others.items():
        yield f"  against {name}", f"{theirs / ours:.2f} times as fast"
    ours, others = in_turns(singles := [[sentence] for sentence in unread])
    yield "tagging one sentence", f"{1000 * ours / _SINGLE_SENTENCES:.0f} ms"
    for name, theirs in others.items():
        yield f"  against {name}", f"{ours / theirs:.2f} of its time"
    for what, some in (("text", texts[:2]), ("single sentences", singles)):
        yield from _disturbed(what, lambda some=some: list(map(tag, some)))


def _disturbed(what: str, work: Callable[[], object]) -> Rows:
    """Time some work on another thread, and beside a process that keeps one core busy."""
    quiet = timed(work)[1]
    with ThreadPoolExecutor(1) as pool:
        on_thread = pool.submit(timed, work).result()[1]
    with subprocess.Popen([sys.executable, "-c", "while True: pass"]) as busy:
        try:
            beside = timed(work)[1]
        finally:
            busy.kill()
    yield f"tagging {what} on another thread", f"{on_thread / quiet:.2f} times as long"
    yield "  beside a busy process", f"{beside / quiet:.2f} times as long"
