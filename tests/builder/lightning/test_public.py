"""The Lightning classes under a user's Trainer, and a user's callbacks in the command line."""

import csv
import re
from collections import Counter
from pathlib import Path

import pytest
import torch
from pytorch_lightning import Callback, Trainer
from pytorch_lightning.loggers import CSVLogger

from lmms_pl import ConfigError, DataError, LayerProbe, SenseAccumulator, SenseDataModule
from lmms_pl.builder.validation import Validation
from lmms_pl.corpora.all_words import SemCor
from lmms_pl.encoders.pretrained import Model
from tests import reference
from tests.miniature.models import write_model
from tests.miniature.own import CORPUS, write

pytestmark = pytest.mark.filterwarnings(
    "ignore:.*(does not have many workers|tensorboard|LeafSpec)"
)

SEEN = Counter()


class Counting(Callback):
    def on_predict_batch_end(self, trainer, module, outputs, batch, *_):
        assert outputs.shape == (5, len(batch.targets), 16)
        SEEN.update(key for target in batch.targets for key in target.keys)


@pytest.fixture(autouse=True)
def elsewhere(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    SEEN.clear()


def test_the_example_of_the_docs(tiny_bert, make_builder, monkeypatch):
    monkeypatch.setattr(torch.cpu, "get_capabilities", dict)  # so that it is in float32
    page = (Path(__file__).parents[3] / "docs/lightning.md").read_text(encoding="utf-8")
    code = re.search(r"```python\n(.*?)```", page, re.S)[1].replace('"line"', '"mouse"')
    exec(code.replace('"distilbert"', f'"{tiny_bert}"'), names := {})
    sums, probe, corpus = names["sums"], names["probe"], SemCor(lemmas=["bank", "mouse"])
    learned = [s for s in corpus if s.document not in ("br-a10", "br-a20")]
    centroids = reference.centroids(tiny_bert, learned)
    expected = torch.stack([centroids[key] for key in sums.keys], dim=1)
    torch.testing.assert_close(sums.vectors / sums.counts[:, None], expected, atol=1e-4, rtol=1e-4)
    assert (
        probe.scores == make_builder(validation=Validation(corpus)).passes.prober.run("wsd").scores
    )
    torch.testing.assert_close(probe.weights(0.1), (torch.tensor(probe.scores) / 0.1).softmax(0))
    sums.vectors.add_(1)  # which a tensor from inference mode would refuse


def test_a_users_callback_and_logger_follow_the_pass(tiny_bert, tmp_path):
    module, logger = SenseAccumulator(tiny_bert), CSVLogger(tmp_path)
    trainer = Trainer(callbacks=[Counting()], logger=logger, enable_progress_bar=False)
    assert not trainer.predict(module, SenseDataModule(tiny_bert, max_tokens=200))
    sums = module.compute()
    assert dict(zip(sums.keys, sums.counts.tolist(), strict=True)) == SEEN
    first, *_, last = csv.DictReader(Path(logger.log_dir, "metrics.csv").read_text().splitlines())
    assert 0 < float(first["pass/progress"]) < float(last["pass/progress"]) == 1
    assert float(last["pass/subwords_per_second"]) > 0


@pytest.mark.parametrize("precision", ["bf16-mixed", "bf16-true"])
def test_a_trainers_precision_reaches_the_weights_and_not_the_sums(tiny_bert, precision):
    def sums(module, **options):
        Trainer(logger=False, **options).predict(module, SenseDataModule(tiny_bert))
        return module.compute().vectors

    expected = sums(SenseAccumulator(tiny_bert, precision="bf16"))
    assert sums(SenseAccumulator(tiny_bert), precision=precision).equal(expected)


@pytest.mark.parametrize("kind", ["wsd", "usm"])
def test_a_target_that_spans_batches_is_scored_once(tiny_bert, kind):
    model = Model(tiny_bert, max_length=6)
    module, found = SenseAccumulator(model, precision=32), []
    Trainer(logger=False).predict(module, SenseDataModule(model))
    for max_tokens in (1, 10**6):
        probe = LayerProbe(module.compute(), kind)
        data = SenseDataModule(model, max_tokens=max_tokens)
        Trainer(logger=False, callbacks=[probe]).validate(module, data, verbose=False)
        found.append((probe.targets, probe.scores))
    assert found[0] == found[1]
    assert found[0][0] == sum(data.text.targets) - 1  # no training document has `stew`


def test_mistakes_get_messages(tiny_bert, tmp_path):
    module, trainer = SenseAccumulator(tiny_bert), Trainer(logger=False)
    with pytest.raises(ConfigError, match=r"run Trainer\.predict"):
        module.compute()
    with pytest.raises(ConfigError, match="Did you mean semcor"):
        SenseDataModule(tiny_bert, "semcore")
    with pytest.raises(ConfigError, match="the same model"):
        trainer.predict(module, SenseDataModule(write_model(tmp_path / "other", "roberta")))
    data = SenseDataModule(tiny_bert, write(tmp_path / "own.csv", CORPUS))
    trainer.predict(module, data)
    assert module.compute().keys == ["007", "NA", "money", "river_side"]
    with pytest.raises(DataError, match="scored nothing"):  # seven rows have no tenth
        Trainer(logger=False, callbacks=[LayerProbe(module.compute())]).validate(module, data)


def test_the_command_line_takes_a_callback_and_any_option_of_the_trainer(lmms):
    options = f"+callbacks.mine._target_={__name__}.Counting", "+trainer.profiler=simple"
    outcome = lmms(*options, "logger=csv", "profile=layer")
    assert outcome.status == 0
    assert SEEN.total() == sum(len(s.targets) for s in SemCor() if s.document[-1] != "0")
    assert "PREDICT Profiler Report" in outcome.err
    assert "pass/progress" in next(outcome.folder.glob("csv-passes/*/metrics.csv")).read_text()
