"""A corpus with too many senses for a sum of each layer."""

import pytest
import torch

from lmms_pl.builder.methods.lmms import Lmms
from lmms_pl.builder.profiles import Profile
from lmms_pl.corpora.all_words import SemCorUwa
from lmms_pl.storage.cache import Cache
from tests.conftest import rows_of
from tests.miniature.corpora import TRAINING, write_raganato

LIMIT = "lmms_pl.builder.features.PER_LAYER_SENSES"


@pytest.fixture(autouse=True)
def uwa(own_data):
    texts = {f"d{i}": [sentence] for i, sentence in enumerate(TRAINING)}
    texts["uwa"] = ["my hamster/hamster/hamster sleeps", "a riverside/shore/riverside walk"]
    write_raganato(own_data / "uwa/v1", "semcor+uwa10", texts)


@pytest.mark.parametrize("profile", ["sp-usm", "sum-last4", "layer"])
@pytest.mark.parametrize("level", ["sensekey", "synset"])
def test_pooled_sums_give_the_table_that_layers_do(make_builder, monkeypatch, profile, level):
    options = {"corpus": SemCorUwa(), "profile": Profile(profile), "method": Lmms(glosses="none")}
    by_layer = rows_of(make_builder(level=level, **options))
    assert not list(Cache().root.glob("*/pooled-sums"))
    monkeypatch.setattr(LIMIT, 5)
    builder = make_builder(level=level, **options)
    torch.testing.assert_close(rows_of(builder).vectors, by_layer.vectors)
    assert list(Cache().root.glob("*/pooled-sums/*/*/sums.safetensors"))


def test_one_pass_serves_the_usual_profiles_and_reuses_the_probe(lmms, monkeypatch):
    monkeypatch.setattr(LIMIT, 5)
    lmms("task=probe")
    probes = Cache().entries("probes")
    options = "corpus=semcor-uwa10", "method.glosses=none"
    assert lmms(*options, "profile=layer").metrics["encode/tokens"] > 0
    for other in ("task=usm", "profile=sum-last4", "level=synset", "corpus.with_semcor=true"):
        assert lmms(*options, other).metrics["encode/tokens"] == 0
    assert Cache().entries("probes") == probes


def test_it_is_not_scored_on_the_part_of_semcor_that_it_holds(lmms):
    options = "corpus=semcor-uwa10", "task.data=validation"
    assert "contains the held-out documents of SemCor" in lmms(*options).error
    assert lmms(*options, "validation=masc").metrics["wsd/validation/f1"] > 0
