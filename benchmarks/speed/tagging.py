"""Tagging raw text from end to end, against rivals that only run the model on its sentences."""

from collections import Counter
from collections.abc import Sequence
from functools import partial

from benchmarks.clients import sentences
from benchmarks.speed import rivals
from benchmarks.speed.setting import Rows, Setting, timed
from lmms_pl import SenseTagger
from lmms_pl.encoding.devices import DTYPES
from lmms_pl.encoding.model import Model
from lmms_pl.lightning.runner import Runner
from lmms_pl.tables.addresses import BUNDLED_MODEL

_TURNS, _SENTENCES_IN_A_TEXT, _SINGLE_SENTENCES = 6, 120, 60
_IN_A_PARAGRAPH, _IN_A_BATCH = 5, 16


def measure(setting: Setting) -> Rows:
    model, runner, tagger = Model(BUNDLED_MODEL), Runner(), SenseTagger()
    (precision,) = (name for name, own in DTYPES.items() if own == runner.encoder(model).dtype)
    forwards = {rivals.BARE: rivals.bare(model, precision, runner.device)}
    forwards |= rivals.runtimes(model, precision, runner.device)

    def tag(own: Sequence[str]) -> None:
        starts = range(0, len(own), _IN_A_PARAGRAPH)
        tagger.tag("\n\n".join(" ".join(own[n : n + _IN_A_PARAGRAPH]) for n in starts))

    def run(forward: rivals.Forward, own: Sequence[str]) -> None:
        """In batches of like lengths, so that there is little padding."""
        ids = sorted(model.tokenizer(list(own))["input_ids"], key=len)
        for start in range(0, len(ids), _IN_A_BATCH):
            batch = {"input_ids": ids[start : start + _IN_A_BATCH]}
            padded = model.tokenizer.pad(batch, return_tensors="pt")
            forward(padded["input_ids"], padded["attention_mask"])

    def in_turns(texts: list[list[str]]) -> tuple[float, Counter[str]]:
        seconds = Counter[str]()
        for own in texts:
            seconds.update({name: timed(way, own, collect=False)[1] for name, way in ways.items()})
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
    ours, others = in_turns([[sentence] for sentence in unread])
    yield "tagging one sentence", f"{1000 * ours / _SINGLE_SENTENCES:.0f} ms"
    for name, theirs in others.items():
        yield f"  against {name}", f"{ours / theirs:.2f} of its time"
