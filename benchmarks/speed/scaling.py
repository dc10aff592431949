"""Ten times the input, with a model too small to hide what the rest costs. It needs Linux.

It takes long, so it counts the time of the processor, which other work on the machine leaves alone.
"""

import re
from collections.abc import Callable
from concurrent.futures import ProcessPoolExecutor
from dataclasses import replace
from functools import partial
from itertools import product
from multiprocessing import get_context
from pathlib import Path
from time import process_time

from benchmarks.speed.encoding import our_pass
from benchmarks.speed.setting import FirstOfSemCor, Rows, Setting
from benchmarks.standins import hollow_model, random_table
from lmms_pl.building.pipeline import Pipeline
from lmms_pl.encoding.model import Model
from lmms_pl.inventory.wordnet import WordNet
from lmms_pl.lightning.runner import Runner
from lmms_pl.storage.cache import Cache
from lmms_pl.tasks.tag import Tag

_DOCUMENTS, _WORDS = 30, 100_000


def measure(setting: Setting) -> Rows:
    folder = setting.folder
    model = hollow_model(folder / "model", setting.model, dimension=64, depth=2)
    random_table(model, WordNet().load(Cache())).save(folder / "table")
    sentences, words = [], 0
    for sentence in FirstOfSemCor(352, copies=2):
        sentences.append(" ".join(sentence.words))
        if (words := words + len(sentence.words)) > 10 * _WORDS:
            break
    for times, (shape, between) in product((1, 10), (("lines", "\n"), ("paragraph", " "))):
        text = between.join(sentences[: times * len(sentences) // 10])
        (folder / f"{shape}{times}.txt").write_text(text, encoding="utf-8")

    for name, work in (
        ("ten times the corpus", _encode),
        ("a million words to tag, against 100,000", partial(_tag, "lines")),
        ("the same, as one paragraph", partial(_tag, "paragraph")),
    ):
        (short, small), (long, large) = (_alone(work, folder, times) for times in (1, 10))
        yield name, f"{long / short:.1f} times the time, {large / small:.2f} times the memory"


def _alone(work: Callable[[Path, int], float], folder: Path, times: int) -> tuple[float, int]:
    with ProcessPoolExecutor(1, get_context("spawn")) as process:
        return process.submit(work, folder, times).result(), process.submit(_peak).result()


def _peak() -> int:
    """Not from `getrusage`, whose figure a process inherits from its parent."""
    return int(re.findall(r"VmHWM:\s*(\d+)", Path("/proc/self/status").read_text())[0])


def _encode(folder: Path, times: int) -> float:
    """Copies of the same documents, so that the senses stay the same."""
    model, inventory = Model(str(folder / "model")), WordNet().load(Cache())
    our_pass(model, Runner(), FirstOfSemCor(1), inventory, folder / f"warm{times}")
    corpus = FirstOfSemCor(_DOCUMENTS, times)
    start = process_time()
    our_pass(model, Runner(), corpus, inventory, folder / f"cache{times}")
    return process_time() - start


def _tag(shape: str, folder: Path, times: int) -> float:
    pipeline = Pipeline(Model(str(folder / "model")), table=folder / "table")
    (warm := folder / "warm.txt").write_text("The bank refused.")
    task = Tag(pipeline=pipeline, input=warm, output=folder / "out.jsonl")
    task.run()
    start = process_time()
    replace(task, input=folder / f"{shape}{times}.txt").run()
    return process_time() - start
