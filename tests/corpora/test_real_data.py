"""Facts about the public data. These need no model, and download nothing."""

import shutil

import pytest
import torch

from lmms_pl.builder.features import TrainingSet
from lmms_pl.builder.profiles import Profile, read_weights
from lmms_pl.corpora.all_words import Masc, Raganato, SemCor
from lmms_pl.corpora.coarsewsd import CoarseWsd
from lmms_pl.corpora.pairs import CoSimLex, ScwsPairs, WicPairs
from lmms_pl.corpora.scanner import Scanner
from lmms_pl.corpora.senseval import Senseval2, Senseval3
from lmms_pl.lexicon.wordnet import WordNet
from lmms_pl.storage.cache import Cache
from lmms_pl.storage.downloads import _keep_checked, locate
from lmms_pl.storage.folders import data_folders
from lmms_pl.storage.sources import SOURCES

pytestmark = pytest.mark.real_data

ALL = "WSD_Evaluation_Framework/Evaluation_Datasets/ALL/ALL"


def need(name):
    """A declared source, or a path under a data folder."""
    paths = [locate(SOURCES[name])] if name in SOURCES else [f / name for f in data_folders()]
    return next((p for p in paths if p and p.exists()), None) or pytest.skip(f"needs {name}")


@pytest.fixture
def scanner(tmp_path_factory):
    need("wordnet")
    cache = Cache(tmp_path_factory.getbasetemp() / "real-cache")
    return Scanner(WordNet().load(cache), cache)


def test_wordnet_is_whole(scanner):
    inventory = scanner.inventory
    assert (len(inventory.ids), len(inventory.definitions)) == (206_949, 117_659)
    assert "earth%1:15:01::" in inventory.ids
    assert inventory.synset_names[inventory.synset("08570634n")] == "hayfield.n.01"  # Table 16


def test_the_benchmarks_of_pairs_and_clusters_read_whole():
    for split, pairs in (("train", 5_428), ("dev", 638), ("test", 1_400)):
        assert len(list(WicPairs(need("wic") / f"{split}/{split}.data.txt"))) == 2 * pairs
    assert len(list(CoSimLex(need("cosimlex") / "cosimlex_en.csv"))) == 2 * 340
    assert len(list(ScwsPairs(need("scws") / "ratings.txt"))) == 2 * 2_003
    sentences = CoarseWsd(sorted(need("coarsewsd20-nshot").glob("set1/*_10")))
    assert len({sentence.targets[0].lemma for sentence in sentences}) == 20


def test_the_lexical_samples_read_whole():
    need("senseval2-ls"), need("senseval3-ls-train"), need("senseval3-ls-test")
    parts = [part for kind in (Senseval2, Senseval3) for part in (kind(), kind().test_set())]
    assert [len(list(part)) for part in parts] == [8_611, 4_328, 7_860, 3_944]


def test_semcor_has_the_standard_annotations(scanner):
    need("semcor")
    split = scanner.training(SemCor())
    assert sum(split.main.targets + split.held_out.targets) == 226_036
    assert len(TrainingSet(split).counts()) == 33_362


def test_restricted_masc_has_15547_annotations_to_the_papers_14645(scanner):
    need("semcor"), need("masc")
    assert sum(scanner.restricted(Masc(), scanner.training(SemCor())).targets) == 15_547


def test_the_test_sets_have_their_declared_checksum(tmp_path):
    copy = shutil.copytree(
        need("wsd-framework") / "Evaluation_Datasets", tmp_path / "f/Evaluation_Datasets"
    )
    for folder in (copy, *copy.iterdir()):
        folder.chmod(0o700)
    _keep_checked(copy.parent, *SOURCES["wsd-framework"].contents)
    assert len(list(copy.rglob("*.*"))) == 12


def test_the_first_sense_baseline(scanner):
    inventory = scanner.inventory
    targets = list(scanner.test(Raganato(need(f"{ALL}.data.xml"))).all_targets())
    right = [inventory.keys[inventory.candidates(t.lemma, t.pos)[0]] in t.keys for t in targets]
    assert len(right) == 7_253
    assert round(100 * sum(right) / len(right), 1) == 65.2


@pytest.mark.parametrize(
    ("system", "f1"), [("lmms", 75.4), ("ares", 77.9), ("bem", 79.0), ("esc", 80.7)]
)
def test_score_agrees_with_the_official_scorer(lmms, system, f1):
    gold, answers = need(f"{ALL}.gold.key.txt"), need(f"predictions/{system}-predictions.key.txt")
    outcome = lmms("task=score", f"task.gold='{gold}'", f"task.predictions='{answers}'")
    assert round(outcome.metrics["score/f1"], 1) == f1


@pytest.mark.parametrize("kind", ["wsd", "usm"])
def test_the_authors_scores_give_their_weights(kind):
    lines = need(f"published/nlm_single_layer_val_{kind}_f1.txt").read_text().splitlines()
    (row,) = (line.split()[1:] for line in lines if line.startswith("bert-large-cased "))
    ours = Profile(f"sp-{kind}").weights(25, [float(f1) / 100 for f1 in row])
    theirs = read_weights(need(f"published/lmms-sp-{kind}.bert-large-cased.weights.txt"), 25)
    torch.testing.assert_close(ours, theirs, atol=6e-6, rtol=0)  # theirs have five decimals
