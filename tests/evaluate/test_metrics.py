"""Each measure against SciPy or scikit-learn."""

import numpy as np
import pytest
import torch
from scipy import spatial, stats
from sklearn import decomposition, metrics

from lmms_pl.builder.methods.regression import principal_components, singular_axes
from lmms_pl.evaluate.metrics import (
    RankScores,
    harmonic_correlation,
    pearson,
    spearman,
    uncentred_pearson,
)
from lmms_pl.evaluate.significance import f1_interval, paired_p


@pytest.fixture
def random():
    return np.random.default_rng(0)


def test_correlations(random):
    ratings = random.integers(5, size=60).astype(float)  # with many ties
    scores = (ratings + random.normal(size=60)).round(1) ** 3
    linear, ranked = stats.pearsonr(scores, ratings)[0], stats.spearmanr(scores, ratings)[0]
    expected = {
        pearson: linear,
        spearman: ranked,
        harmonic_correlation: stats.hmean([linear, ranked]),
        uncentred_pearson: 1 - spatial.distance.cosine(scores, ratings),
    }
    for measure, value in expected.items():
        assert measure(torch.tensor(scores), torch.tensor(ratings)) == pytest.approx(value, 1e-5)


@pytest.mark.parametrize("measure", [pearson, spearman, harmonic_correlation, uncentred_pearson])
@pytest.mark.parametrize("scores", [[], [0.0], [0.0, 0.0, 0.0]])
def test_a_correlation_with_nothing_is_undefined(measure, scores):
    assert measure(torch.tensor(scores), torch.arange(len(scores)).float()) is None


def test_rank_scores(random):
    scores, gold = random.normal(size=(200, 12)), random.integers(12, size=200)
    ranks = stats.rankdata(-scores, axis=1)[range(200), gold]
    metric = RankScores()
    for part in torch.tensor(ranks).split(70):
        metric.update(part)
    assert {name: float(value) for name, value in metric.compute().items()} == pytest.approx(
        {
            "f1": metrics.f1_score(gold, scores.argmax(1), average="micro"),
            "p_at_5": metrics.top_k_accuracy_score(gold, scores, k=5),
            "mrr": metrics.label_ranking_average_precision_score(np.eye(12)[gold], scores),
        }
    )


def test_the_interval_is_that_of_resampling_the_instances(random):
    found = np.array(list("+" * 300 + "-" * 150 + "?" * 50))

    def f1(sample):
        return 2 * (sample == 0).sum() / ((sample != 2).sum() + len(sample))

    codes = np.unique(found, return_inverse=True)[1]
    expected = stats.bootstrap([codes], f1, method="percentile", vectorized=False, rng=random)
    assert f1_interval("".join(found)) == pytest.approx(expected.confidence_interval, abs=0.004)
    assert f1_interval("+++") == (1, 1)


def test_the_paired_test_counts_only_disagreements():
    assert paired_p("+" * 9 + "-", "-" * 9 + "+") == pytest.approx(2 * 11 / 2**10)
    assert paired_p("+-" * 500 + "+" * 9 + "-", "+-" * 500 + "-" * 9 + "+") == pytest.approx(
        22 / 1024
    )
    assert paired_p("+-?", "+?-") == 1


def test_truncated_svd_and_pca(random):
    vectors = random.normal(1, range(1, 9), size=(50, 8))
    ours = torch.tensor(vectors).float()
    svd = decomposition.TruncatedSVD(3, algorithm="arpack").fit_transform(vectors)
    # An axis has no sign.
    np.testing.assert_allclose(abs(ours @ singular_axes(ours.split(7), 3)), abs(svd), atol=1e-3)
    pca = decomposition.PCA(2).fit_transform(vectors)
    np.testing.assert_allclose(abs(principal_components(ours, 2)), abs(pca), atol=1e-3)
