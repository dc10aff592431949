"""How fast one core supplies subwords, with no model: all of SemCor, in a GPU's batches."""

import torch

from benchmarks.speed.setting import Rows, Setting, timed
from lmms_pl.builder.lightning.datamodule import SenseDataModule
from lmms_pl.corpora.all_words import SemCor
from lmms_pl.corpora.scanner import Scanner
from lmms_pl.encoders.devices import usual_max_tokens
from lmms_pl.lexicon.wordnet import WordNet
from lmms_pl.storage.cache import Cache


def measure(setting: Setting) -> Rows:
    scanner = Scanner(WordNet().load(Cache()), Cache(setting.folder))
    (text, _), scanning = timed(scanner.training, SemCor())
    data = SenseDataModule(setting.model, text, max_tokens=usual_max_tokens(torch.device("cuda")))
    data.setup("predict")
    subwords, seconds = timed(sum, (batch.subwords for batch in data.predict_dataloader()))
    yield "parsing SemCor's XML, once for all models", f"{scanning:.1f} s"
    yield "reading, tokenizing and batching it", f"{subwords / seconds:,.0f} subwords/s"
