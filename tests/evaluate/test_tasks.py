"""The tasks, through the command line."""

import csv
import re

import pytest
import torch

from lmms_pl.corpora.all_words import Raganato, SemCor
from lmms_pl.corpora.corpus import read_keys
from tests import reference
from tests.miniature.corpora import TEST_SETS, TRAINING, write_raganato
from tests.miniature.wordnet import key

SETS = "WSD_Evaluation_Framework/Evaluation_Datasets"


def test_wsd_scores_each_set_beside_the_baseline(lmms, data):
    outcome = lmms()
    metrics = outcome.metrics
    assert all(re.fullmatch(r"[A-Za-z0-9_/]+", key) for key in metrics)
    # Of the 14 instances, six are not of their word's first sense.
    assert metrics["wsd/ALL/first_sense_baseline"] == pytest.approx(100 * 8 / 14)
    assert metrics["wsd/ALL/verb/first_sense_baseline"] == pytest.approx(100 * 2 / 3)
    assert metrics["wsd/ALL/f1"] > metrics["wsd/ALL/first_sense_baseline"]
    assert "wsd/semeval2007/noun/f1" not in metrics
    assert re.search(rf"ALL +14 +{metrics['wsd/ALL/f1']:.1f} +\S+ +57\.1", outcome.out)
    for name in (*TEST_SETS, "ALL"):
        score = lmms(
            "task=score",
            f"task.gold={data / SETS / name / name}.gold.key.txt",
            f"task.predictions={outcome.folder}/predictions/{name}.key.txt",
        )
        assert score.metrics["score/f1"] == metrics[f"wsd/{name}/f1"]


def test_wsd_predicts_what_the_naive_method_does(lmms, tiny_bert, tmp_path):
    """New contexts, which leave a random model unsure, and no gold."""
    words = ["mouse/mouse/mouse", "run/sprint/run", "bright/shiny/bright"]
    sentences = [f"{'the river ' * n}{word} of a dog" for word in words for n in range(6)]
    corpus = Raganato(write_raganato(tmp_path / "mes données", "new text", {"d": sentences}))
    corpus.gold_path.unlink()
    outcome = lmms(f"task.data='{corpus.path}'", "profile=weighted-last4", "method.glosses=none")

    weights, centroids = torch.tensor([0.0, 4, 3, 2, 1]), reference.centroids(tiny_bert, SemCor())
    expected = {}
    for target, vector in reference.target_vectors(tiny_bert, corpus):
        own = {k: weights @ v for k, v in centroids.items() if k.startswith(f"{target.lemma}%")}
        expected[target.id] = (reference.nearest(weights @ vector, own),)
    assert len(set(expected.values())) > len(words)
    assert read_keys(outcome.folder / "predictions/new text.key.txt") == expected
    assert set(outcome.metrics) == {"encode/tokens", "encode/seconds"}


def test_an_unknown_word_goes_unanswered_and_is_reported(lmms, tmp_path):
    path = write_raganato(tmp_path, "my-set", {"d": [TRAINING[10], TRAINING[6]]})
    path.write_text(path.read_text().replace('lemma="run"', 'lemma="frobnicate"'))
    outcome = lmms(f"task.data={path}")
    assert outcome.metrics["wsd/my_set/f1"] == pytest.approx(200 / 3)
    assert "No answer for 1 of 2 instances" in outcome.out


def test_no_other_profile_method_or_task_encodes_again(lmms, tmp_path):
    first = lmms().metrics
    assert first["encode/tokens"] > 0
    assert lmms().metrics == first | {"encode/tokens": 0, "encode/seconds": 0}
    (tmp_path / "weights").write_text("1\n0\n2\n0\n1\n")
    for options in (
        ["task=probe"],
        ["method=lmms-2019"],
        ["method.glosses=only", "profile=sp-usm"],
        ["profile=layer", "profile.layer=2"],
        ["profile=file", f"profile.path={tmp_path}/weights"],
        ["task.data=validation", "method.glosses=none", "profile=best-layer"],
    ):
        assert lmms(*options).metrics["encode/tokens"] == 0
    assert 0 < lmms("validation=masc").metrics["encode/tokens"] < first["encode/tokens"] / 10


def test_the_method_of_2019_is_the_last_four_with_glosses_concatenated(lmms):
    assert "lmms-2019, profile sum-last4, glosses concat" in lmms("method=lmms-2019").out


def test_probe_reports_layers_and_poolings(lmms):
    outcome = lmms("task=probe", "validation=masc")
    metrics = outcome.metrics
    poolings = ["sum_last4", "weighted_last4", "fractional_last4", "best_layer"]
    poolings += ["t_0_002", "t_0_005", "t_0_01", "t_0_1", "t_1"]
    names = [f"layer_{layer}" for layer in range(5)] + poolings
    keys = {f"probe/{kind}/{name}/f1" for kind in ("wsd", "usm") for name in names}
    assert set(metrics) == keys | {"encode/tokens", "encode/seconds"}
    curve = torch.tensor([metrics[f"probe/usm/layer_{layer}/f1"] for layer in range(5)])
    assert metrics["probe/usm/best_layer/f1"] == pytest.approx(float(curve.max()))
    written = [*map(float, (outcome.folder / "profiles/sp-usm.txt").read_text().split())]
    assert written[::-1] == pytest.approx((curve / 100 / 0.1).softmax(0).tolist(), abs=1e-6)
    assert (outcome.folder / "layers.png").read_bytes().startswith(b"\x89PNG")


def test_the_probe_learns_from_the_validation_corpus_alone(lmms, tmp_path):
    path = write_raganato(tmp_path, "own", {f"d{i}": TRAINING[:4] for i in range(10)})
    ignored = lmms("task=probe", "corpus=raganato", f"corpus.path={path}")
    assert "on held-out SemCor" in ignored.out
    used = lmms("task=probe", "validation.corpus=raganato", f"validation.corpus.path={path}")
    assert "on held-out own (5 targets)" in used.out


@pytest.fixture
def score(lmms, tmp_path):
    def run(gold, predictions):
        (tmp_path / "gold").write_bytes(gold.encode())
        (tmp_path / "system").write_bytes(predictions.encode())
        return lmms(
            "task=score", f"task.gold={tmp_path}/gold", f"task.predictions={tmp_path}/system"
        )

    return run


def test_score_splits_credit_and_ignores_ids_that_the_gold_lacks(score):
    outcome = score("1 a b\r\n2 a\r\n3 a\r\n4 a\r\n5 a\r\n", "\ufeff1 b\n2 a c c\n\n3 A\n4\n9 a\n")
    expected = {"score/precision": 50, "score/recall": 30, "score/f1": 37.5}
    assert outcome.metrics == pytest.approx(expected)
    assert "gold lacks their ids: 1" in outcome.out


@pytest.mark.parametrize(
    ("predictions", "message"),
    [
        ("set.1 a\n", "no id in common"),
        ("1 a\n1 b\n", "line 2: the id 1 appears twice"),
        ("1,a\n", "no line with an id, a space and a sense key"),
    ],
)
def test_score_refuses_files_that_cannot_be_meant(score, predictions, message):
    outcome = score("1 a\n", predictions)
    assert outcome.status == 1
    assert message in outcome.err


def test_wsd_scores_rare_senses_and_words_apart(lmms, tmp_path):
    sentences = [TRAINING[0], TRAINING[2], "a bank/row/bank of lights", "jets bank/tilt/bank hard"]
    path = write_raganato(tmp_path, "rare", {"d": sentences})
    outcome = lmms(f"task.data={path}", "method.glosses=none")
    parts = ("not_first_sense", "unseen_sense", "unseen_word")
    assert [outcome.metrics[f"wsd/rare/{part}/f1"] for part in parts] == [50, 50, 100]
    assert re.search(r"not first sense +2 +50\.0 +0\.0", outcome.out)
    assert re.search(r"unseen word +1 ", outcome.out)
    assert "wsd/rare/ece" not in outcome.metrics


def test_wsd_gives_an_interval_and_lists_its_errors(lmms, tmp_path):
    sentences = [TRAINING[0], "=a bank/row/bank of lights", TRAINING[6]]
    path = write_raganato(tmp_path, "few", {"d": sentences})
    path.write_text(path.read_text().replace('lemma="run"', 'lemma="frobnicate"'))
    outcome = lmms(f"task.data={path}", "method.glosses=none")
    low, f1, high = (outcome.metrics[f"wsd/few/f1{end}"] for end in ("_low", "", "_high"))
    assert low < f1 < high
    text = (outcome.folder / "errors.csv").read_text(encoding="utf-8-sig")
    wrong, unanswered = csv.DictReader(text.splitlines())
    answer = read_keys(outcome.folder / "predictions/few.key.txt")[wrong["id"]][0]
    glosses = {key("shore"): "the land beside a river", key("lender"): "a firm that lends"}
    assert list(wrong.values())[1:] == [
        "bank",
        "'=a *bank* of lights",
        key("row"),
        "a row of switches",
        answer,
        glosses[answer],
    ]
    assert (unanswered["gold gloss"], unanswered["answer"]) == ("move fast on foot", "")
