"""A pass over a corpus, against its rivals and against the usual recipe."""

from pathlib import Path
from statistics import mean

import torch

from benchmarks.speed import rivals, usual
from benchmarks.speed.setting import FirstOfSemCor, Rows, Setting, timed
from benchmarks.speed.turns import Turns
from lmms_pl.builder.features import FeatureStore
from lmms_pl.builder.lightning.runner import Runner
from lmms_pl.builder.validation import TrainingSet
from lmms_pl.corpora.corpus import Corpus
from lmms_pl.corpora.scanner import Scanner
from lmms_pl.encoders.batching import Aligner
from lmms_pl.encoders.devices import DTYPES, usual_max_tokens
from lmms_pl.encoders.transformer import TransformerEncoder
from lmms_pl.lexicon.inventory import Inventory
from lmms_pl.lexicon.wordnet import WordNet
from lmms_pl.storage.cache import Cache

_CPU_BATCH = 1024  # subwords


def measure(setting: Setting) -> Rows:
    model, corpus, device = setting.model, FirstOfSemCor(setting.documents), setting.device
    inventory = WordNet().load(Cache())
    windows = Aligner(model.tokenizer, model.window).windows(list(corpus))
    length = round(mean(len(window.ids) for window in windows))
    yield (
        f"{setting.documents} documents of SemCor",
        f"{sum(len(w.ids) for w in windows):,} subwords",
    )

    script = usual.Encoder(model, device.type)
    _, seconds = timed(script.sums, FirstOfSemCor(max(1, setting.documents // 12)))
    baseline = script.subwords / seconds
    yield "the usual recipe", f"{baseline:,.0f} subwords/s"

    at_once = _CPU_BATCH if device.type == "cpu" else usual_max_tokens(device)
    ids = torch.randint(100, 1000, (at_once // length, length))
    for precision in rivals.precisions(device):
        forwards = {
            rivals.BARE: rivals.bare(model, precision, device),
            "the matrix products alone": rivals.products(model, precision, device),
        }
        turns = Turns(forwards | rivals.runtimes(model, precision, device), ids)
        work, encoder = (
            turns.taken()(our_pass),
            TransformerEncoder(model, device, DTYPES[precision]),
        )
        subwords, seconds = timed(work, encoder, corpus, inventory, setting.folder / precision)
        speed = subwords / (seconds - turns.seconds.total())
        yield f"a pass, precision={precision}", f"{speed:,.0f} subwords/s"
        for name, theirs in (turns.speeds() | {"the usual recipe": baseline}).items():
            yield f"  against {name}", f"{speed / theirs:.2f} times as fast"


def our_pass(
    encoder: TransformerEncoder, corpus: Corpus, inventory: Inventory, folder: Path
) -> int:
    """Load the weights, and encode a corpus into a cache in `folder`. Return the subword count."""
    cache, layers = Cache(folder), encoder.model.layers
    runner = Runner(encoder.device.type)
    store = FeatureStore(encoder, runner, cache, usual_weights=torch.empty(0, layers))
    main, held_out = Scanner(inventory, cache).training(corpus)
    store.sums(TrainingSet([main]), torch.eye(layers))
    if held_out:
        store.vectors(held_out)
    return encoder.subwords
