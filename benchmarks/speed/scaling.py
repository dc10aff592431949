"""Ten times the input, with a model too small to hide what the rest costs. It needs Linux.

It counts processor time, so that other work on the machine does not disturb its long runs.
"""

import re
import shutil
from collections.abc import Callable
from concurrent.futures import ProcessPoolExecutor
from functools import partial
from itertools import product
from multiprocessing import get_context
from pathlib import Path
from time import process_time

from benchmarks.speed.encoding import our_pass
from benchmarks.speed.setting import FirstOfSemCor, Rows, Setting
from benchmarks.standins import hollow_model, random_table
from lmms_pl import TableSpec
from lmms_pl.apps.tasks.tag import Tag
from lmms_pl.encoders.names import Hardware, ModelChoice
from lmms_pl.encoders.transformer import TransformerEncoder
from lmms_pl.lexicon.wordnet import WordNet
from lmms_pl.storage.cache import Cache
from lmms_pl.tables.stored import save_table

_DOCUMENTS, _WORDS = 30, 100_000


def measure(setting: Setting) -> Rows:
    folder = setting.folder
    model = hollow_model(folder / "model", setting.model, dimension=64, depth=2)
    save_table(random_table(model, WordNet().load(Cache())), folder / "table")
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
    """Return this process's peak memory. That of `getrusage` is inherited from the parent."""
    return int(re.findall(r"VmHWM:\s*(\d+)", Path("/proc/self/status").read_text())[0])


def _encode(folder: Path, times: int) -> float:
    """Time a pass over copies of the same documents, so that the senses stay the same."""
    encoder = TransformerEncoder.of(ModelChoice.of(folder / "model"), Hardware())
    inventory = WordNet().load(Cache())
    our_pass(encoder, FirstOfSemCor(1), inventory, folder / f"warm{times}")
    corpus = FirstOfSemCor(_DOCUMENTS, times)
    start = process_time()
    our_pass(encoder, corpus, inventory, folder / f"cache{times}")
    return process_time() - start


def _tag(shape: str, folder: Path, times: int) -> float:
    """Time the second run of one `task=tag`, which has opened its table in the first."""
    (file := folder / "input.txt").write_text("The bank refused.")
    task = Tag(TableSpec(table=folder / "table"), input=file, output=folder / "out.jsonl")
    task.run()
    shutil.copyfile(folder / f"{shape}{times}.txt", file)
    start = process_time()
    task.run()
    return process_time() - start
