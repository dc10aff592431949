"""The kNN study through the command line, against the naive method."""

import csv
from collections import Counter

import pytest
import torch

from tests import reference
from tests.miniature.corpora import write_raganato
from tests.miniature.samples import FORMS, instances

KS = (1, 3, 5, 7, 10, 11)


def naive(folder, pool, k, capped=False, same_pos=False, surface=False):
    """The answer and the gold of each test instance. With no k, by centroids."""

    def encoded(part):
        for item, name, before, after, labels in instances(part):
            words = [*before, FORMS[item] if surface else item[:-2], *after, "."]
            vector = pool(reference.span_vector(folder, words, len(before), len(before) + 1))
            yield item if same_pos else item[:-2], name, vector, labels.strip("UP ").split()

    training, answers = list(encoded("train")), {}
    for word, name, vector, gold in encoded("test"):
        own = [(other, senses) for w, _, other, senses in training if w == word and senses]
        counts = Counter(sense for _, senses in own for sense in senses)
        if k is None:
            means = {s: torch.stack([v for v, its in own if s in its]).mean(0) for s in counts}
            answers[name] = reference.nearest(vector, means), gold
            continue
        own.sort(key=lambda pair: -reference.cosine(vector, pair[0]))
        votes = [
            s for _, senses in own[: min(k, *counts.values()) if capped else k] for s in senses
        ]
        most = max(Counter(votes).values())
        answers[name] = (
            next(s for i, s in enumerate(votes) if votes[: i + 1].count(s) == most),
            gold,
        )
    return answers


def f1(answers, prefix=""):
    right = [answer in gold for name, (answer, gold) in answers.items() if gold and prefix in name]
    return pytest.approx(100 * sum(right) / len(right))


def assert_predicted(outcome, name, answers):
    lines = [f"{item} {id_} {answers[id_][0]}" for item, id_, *_ in instances("test")]
    assert outcome.predictions(f"{name}.key.txt").splitlines() == lines
    assert outcome.metrics[f"knn/{name}/f1"] == f1(answers)


def test_every_k_the_centroids_and_the_baseline(lmms, tiny_bert):
    outcome = lmms("task=knn")
    expected = {f"k_{k}": naive(tiny_bert, lambda states: states[-1], k) for k in KS}
    expected["centroid"] = naive(tiny_bert, lambda states: states[-1], None)
    assert len({str(answers) for answers in expected.values()}) > 3
    for name, answers in expected.items():
        assert_predicted(outcome, name, answers)
    metrics = outcome.metrics
    assert metrics["knn/k_1/noun/f1"] == f1(expected["k_1"], "bank.n")
    assert metrics["knn/layer_2/k_3/f1"] == f1(naive(tiny_bert, lambda states: states[2], 3))
    # The commonest label of `bank` is the verb's: right for its 14, and for 7 of `run`.
    assert metrics["knn/most_frequent_sense/f1"] == pytest.approx(100 * 21 / 40)
    assert "2 of the 42 instances of Senseval-2 test have no usable sense" in outcome.out
    assert lmms("task=knn", "corpus=senseval3-ls").metrics["knn/k_7/f1"] == metrics["knn/k_7/f1"]


@pytest.mark.parametrize(
    ("option", "changes"),
    [
        ("task.cap_k=true", {"capped": True}),
        ("task.same_pos=true", {"same_pos": True}),
        ("task.target=surface", {"surface": True}),
        ("task.concat_last4=true", {"pool": lambda states: states[1:].flatten()}),
        (
            "profile=weighted-last4",
            {"pool": lambda states: torch.tensor([0.0, 4, 3, 2, 1]) @ states},
        ),
    ],
)
def test_options(lmms, tiny_bert, option, changes):
    plain = {"pool": lambda states: states[-1], "k": 7}
    expected = naive(tiny_bert, **plain | changes)
    assert expected != naive(tiny_bert, **plain)
    assert_predicted(lmms("task=knn", "task.k=7", option), "k_7", expected)


def test_the_plot_has_the_senses_seen_three_times_with_counts_and_definitions(
    lmms, own_data, figures
):
    key = own_data / "senseval3_ls/EnglishLS.train/EnglishLS.train.key"
    key.write_text(key.read_text().replace(" c\n", " rare\n", 1))
    lmms("task=knn", "corpus=senseval3-ls")
    (figure,) = figures
    assert {dots.get_label(): len(dots.get_offsets()) for dots in figure.axes[0].collections} == {
        "d (n = 21)": 21,
        "a (n = 9): a slope (of earth)": 9,
        "b (n = 9): a firm that lends": 9,
    }


def test_identical_instances_can_be_plotted(lmms, tmp_path, figures):
    path = write_raganato(tmp_path, "same", {"d": ["the bank/shore/bank"] * 4})
    lmms("task=knn", "corpus=raganato", f"corpus.path={path}", f"task.data={path}")
    (dots,) = figures[0].axes[0].collections
    assert dots.get_label().endswith("(n = 4): the land beside a river")


def test_errors_come_with_their_neighbours_as_written_and_stay_text(lmms, tmp_path):
    learned = ["=SUM(A1) café banks/shore/bank", "the bank/shore/bank"]
    corpus = write_raganato(tmp_path, "learned", {"d": learned})
    test = ["=SUM(A1) café banks/lender/bank", "a bank/shore/bank", "my pet/pet/pet"]
    data = write_raganato(tmp_path, "test", {"d": test})
    outcome = lmms("task=knn", "corpus=raganato", f"corpus.path={corpus}", f"task.data={data}")
    assert outcome.metrics["knn/k_1/f1"] == pytest.approx(40)
    assert "No answer for 1 test instances" in outcome.out
    with (outcome.folder / "errors.csv").open(encoding="utf-8-sig", newline="") as file:
        (error,) = csv.DictReader(file)
    assert error["sentence"] == error["neighbour 1"] == "'=SUM(A1) café *banks*"
    assert (error["neighbour 2"], error["neighbour 3"]) == ("the *bank*", "")
    assert error["answer"] == error["its senses 1"] != error["gold"]


def test_the_study_sweeps_both_corpora(lmms):
    outcome = lmms("experiment=knn-study", "model=gpt2")
    assert outcome.status == 0
    assert [f"corpus Senseval-{n}" in outcome.out for n in (2, 3)] == [True, True]


def test_semcor_is_tested_on_all_and_coarsewsd_on_its_own_test_set(lmms):
    assert lmms("task=knn", "corpus=semcor").predictions("k_1.key.txt").startswith("senseval2.d")
    assert lmms("task=knn", "corpus=coarsewsd20").metrics["knn/k_1/f1"] == 100


def test_a_key_that_wordnet_lacks_casts_no_vote_on_all(lmms, tmp_path):
    path = write_raganato(tmp_path, "old", {"d": ["the bank/shore/bank"] * 3})
    gold = tmp_path / "old.gold.key.txt"
    gold.write_text(gold.read_text().replace("%1:", "%1:9", 2))
    outcome = lmms("task=knn", "corpus=raganato", f"corpus.path={path}")
    assert "2 of the 3 instances of old have no usable sense" in outcome.out
    assert "%1:9" not in outcome.predictions("k_3.key.txt")


def test_a_test_set_without_gold_is_only_predicted(lmms, tmp_path):
    path = write_raganato(tmp_path, "new", {"d": ["the bank/shore/bank"]})
    (tmp_path / "new.gold.key.txt").unlink()
    outcome = lmms("task=knn", "corpus=semcor", f"task.data={path}")
    assert "only predicted" in outcome.out
    assert " bank%" in outcome.predictions("k_1.key.txt")
