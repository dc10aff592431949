"""A pass over a corpus, against a bare forward pass and against the usual recipe."""

from pathlib import Path
from statistics import mean

import torch

from benchmarks.speed import usual
from benchmarks.speed.limit import Limit
from benchmarks.speed.setting import FirstOfSemCor, Rows, Setting, timed
from lmms_pl.building.store import FeatureStore, TrainingSet
from lmms_pl.corpora.corpus import Corpus
from lmms_pl.corpora.scanning import Scanner
from lmms_pl.encoding.alignment import Aligner
from lmms_pl.encoding.model import Model
from lmms_pl.inventory.inventory import Inventory
from lmms_pl.inventory.wordnet import WordNet
from lmms_pl.lightning.runner import Runner
from lmms_pl.storage.cache import Cache


def measure(setting: Setting) -> Rows:
    model, corpus, device = setting.model, FirstOfSemCor(setting.documents), Runner().device.type
    inventory = WordNet().load(Cache())
    windows = Aligner(model.tokenizer, model.window).windows(list(corpus))
    length = round(mean(len(window.ids) for window in windows))
    yield (
        f"{setting.documents} documents of SemCor",
        f"{sum(len(w.ids) for w in windows):,} subwords",
    )

    script = usual.Encoder(model, device)
    _, seconds = timed(script.sums, FirstOfSemCor(max(1, setting.documents // 3)))
    baseline = script.subwords / seconds
    yield "the usual recipe", f"{baseline:,.0f} subwords/s"

    speeds, has_bf16 = {}, Runner().dtype == torch.bfloat16
    has_int8 = device == "cpu" and bool(torch.cpu.get_capabilities().get("avx2"))
    for precision in ["32", *["bf16"] * has_bf16, *["int8"] * has_int8]:
        runner = Runner(precision=precision)
        limit = Limit(model, runner, length)
        work = limit.taking_turns()(our_pass)
        subwords, seconds = timed(work, model, runner, corpus, inventory, setting.folder)
        seconds -= limit.seconds
        speed = speeds[precision] = subwords / seconds
        best = limit.subwords / limit.seconds
        yield (
            f"a pass, precision={precision}",
            f"{speed:,.0f} subwords/s, in {seconds:.1f} s: {speed / best:.1%} of the limit, "
            f"{speed / baseline:.2f} times the usual recipe",
        )
    if "int8" in speeds:
        floats = "bf16" if has_bf16 else "32"
        yield f"int8 against precision={floats}", f"{speeds['int8'] / speeds[floats]:.2f} times"


def our_pass(
    model: Model, runner: Runner, corpus: Corpus, inventory: Inventory, folder: Path
) -> int:
    """From the files to the cache's entries, with loading the weights. Returns the subwords."""
    cache, encoder = Cache(folder / str(runner.dtype)), runner.encoder(model)
    store = FeatureStore(encoder, runner, cache, usual_weights=torch.empty(0, model.layers))
    main, held_out = Scanner(inventory, cache).training(corpus)
    store.sums(TrainingSet([main]), torch.eye(model.layers))
    if held_out:
        store.vectors(held_out)
    return encoder.subwords
