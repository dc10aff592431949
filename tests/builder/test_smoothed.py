"""method=smoothed as a whole: its tables, and the tasks on them."""

import math
from collections import Counter

import pytest
import torch
from torch.nn.functional import normalize

from lmms_pl.builder.methods.smoothed import Smoothed
from lmms_pl.builder.methods.smoothing_maps import Constants
from lmms_pl.builder.profiles import Profile
from lmms_pl.corpora.all_words import SemCor
from lmms_pl.disambiguate.vector_cache import gloss_sentences
from lmms_pl.evaluate.wsd import all_test_sets
from lmms_pl.tables.rows import Origin
from lmms_pl.tables.stored import open_table
from lmms_pl.tables.table import Affine
from tests import reference
from tests.conftest import model_of, rows_of
from tests.miniature.corpora import TRAINING, write_raganato
from tests.miniature.wordnet import key

WEIGHTS = torch.tensor([0.0, 1, 1, 1, 1])


def query_map(rows):
    return Affine(*map(torch.from_numpy, rows.table.space.query_map))


@pytest.fixture
def build(make_builder):
    def table(senses=None, for_validation=False, **options):
        builder = make_builder(
            method=Smoothed(**options), profile=Profile("sum-last4"), for_validation=for_validation
        )
        return rows_of(builder, senses)

    return table


def test_a_vector_blends_the_centroid_with_the_prediction(build, inventory, tiny_bert):
    """The prediction is worked out here from the glosses, by a pseudo-inverse."""
    table = build(examples=False, relatives=False, ridge=False)
    counts = Counter(k for sentence in SemCor() for t in sentence.targets for k in t.keys)
    n = torch.tensor([float(counts[name]) for name in inventory.keys])
    found = reference.centroids(tiny_bert, SemCor())
    raw = torch.stack([WEIGHTS @ found.get(name, torch.zeros(5, 16)) for name in inventory.keys])
    centroids, constants = query_map(table).apply(raw), Constants()
    torch.testing.assert_close(centroids[n > 0].mean(dim=0), torch.zeros(16), atol=1e-3, rtol=0)

    glosses = gloss_sentences(inventory, range(len(n)))
    parts = [vector for _, vector in reference.target_vectors(tiny_bert, glosses)]
    parts = query_map(table).apply(WEIGHTS @ torch.stack(parts)).view(len(n), 2, 16)
    weights = n / (n + constants.half_reliable) * torch.from_numpy(inventory.ambiguous)
    parts -= torch.tensordot(weights, parts, dims=1) / weights.sum()
    mean, roots = weights @ centroids / weights.sum(), weights.sqrt()[:, None]
    rows, targets = (parts.mT * roots[..., None]).flatten(0, 1), (centroids - mean) * roots
    predicted = mean + (torch.linalg.pinv(rows) @ targets.flatten()) @ parts

    share = (constants.centroid_share * n / (n + constants.half_share))[:, None]
    expected = normalize(share * normalize(centroids) + (1 - share) * normalize(predicted))
    torch.testing.assert_close(table.vectors.float(), expected, atol=3e-3, rtol=0)


def test_whitening_is_by_the_scatter_within_senses(build, tiny_bert):
    table = build(constants=Constants(shrinkage=0.1), for_validation=True)
    learned = [s for s in SemCor() if s.document not in ("br-a10", "br-a20")]
    uses = {}
    for target, vector in reference.target_vectors(tiny_bert, learned):
        uses.setdefault(target.keys[0], []).append(WEIGHTS @ vector)
    within = sum(len(own) * torch.stack(own).T.cov() for own in uses.values())
    within /= sum(map(len, uses.values()))
    shrunk = 0.9 * within + 0.1 * within.trace() / 16 * torch.eye(16)
    matrix = query_map(table).matrix
    torch.testing.assert_close(matrix.T @ shrunk @ matrix, torch.eye(16), atol=1e-2, rtol=0)


def test_a_sense_has_one_vector_whichever_others_are_wanted(build, monkeypatch):
    whole = build()
    for module in ("smoothed", "smoothing_maps"):
        monkeypatch.setattr(f"lmms_pl.builder.methods.{module}.BLOCK_ROWS", 2)
    part = build([1, 2, 9, 15, 20])
    torch.testing.assert_close(part.vectors, whole.vectors[part.ids], atol=2e-3, rtol=0)
    assert part.prior.tolist() == whole.prior[part.ids].tolist()


def test_each_setting_turns_a_step_off(build):
    flags = ("examples", "whiten", "relatives", "ridge", "blend")
    tables = [build(), build(glosses="none"), *(build(**{flag: False}) for flag in flags)]
    vectors = torch.stack([table.vectors.float().flatten() for table in tables])
    assert torch.pdist(vectors).min() > 0.01
    assert vectors.isfinite().all()


def test_origins_and_the_prior_tell_examples_from_annotations(build, inventory):
    table, constants = build(prior=2), Constants()
    senses = [inventory.ids[key(name)] for name in ("lender", "tilt", "row")]
    assert table.origins[senses].tolist() == [Origin.ANNOTATED, Origin.EXAMPLE, Origin.PREDICTED]
    count = sum(t.keys == (key("lender"),) for sentence in SemCor() for t in sentence.targets)
    expected = [
        2 * (constants.count_prior * math.log(n + 0.5) - constants.order_prior * math.log(number))
        for n, number in ((count, 2), (0, 1), (0, 3))
    ]
    assert table.prior[senses].tolist() == pytest.approx(expected)
    assert build(prior=0).table.rows.as_arrays().prior is None


def test_held_out_documents_teach_nothing_when_they_are_scored(build, inventory):
    stew = inventory.ids[key("stew")]
    assert build().origins[stew] == Origin.ANNOTATED
    assert build(for_validation=True).origins[stew] == Origin.PREDICTED


def test_the_temperature_is_the_likeliest_on_held_out_text(make_builder, inventory, monkeypatch):
    seen = []
    monkeypatch.setattr(
        "lmms_pl.builder.calibration.fit_temperature", lambda *given: seen.append(given) or 0.25
    )
    builder = make_builder(method=Smoothed(), calibrated=True)
    assert [rows_of(builder, [0]).table.temperature for _ in "12"] == [0.25] * 2
    ((scores, gold),) = seen  # the second came from the cache
    ((targets, states),) = builder.passes.store.vectors(builder.passes.prober.test)
    words = [inventory.candidates(target.lemma, target.pos) for target in targets]
    ambiguous = torch.tensor([len(word) > 1 for word in words])
    expected = torch.from_numpy(
        make_builder(method=Smoothed(), for_validation=True)
        .sense_model()
        .scores(states.numpy(), words)
    )
    torch.testing.assert_close(scores[ambiguous], expected[ambiguous], atol=2e-3, rtol=0)
    right = [(t.keys, word, row) for t, word, row in zip(targets, words, gold, strict=True)]
    assert all((inventory.keys[w[r.byte().argmax()]],) == k for k, w, r in right if len(w) > 1)


def test_the_calibration_error_is_that_of_the_tables_probabilities(lmms, make_builder, tmp_path):
    lmms("task=embed", f"output={tmp_path}/table")
    table, builder = open_table(tmp_path / "table"), make_builder()
    assert table.provenance.options["method"] == "smoothed"
    assert table.calibration.none_fits_weights is None  # too few words to fit those
    ((targets, states),) = builder.passes.store.vectors(
        builder.passes.validation_scanner.test(all_test_sets())
    )
    words = [table.inventory.candidates(target.lemma, target.pos) for target in targets]
    probabilities = torch.from_numpy(
        model_of(table).scores(states.numpy(), words) / table.temperature
    ).softmax(dim=1)
    torch.testing.assert_close(probabilities.sum(dim=1), torch.ones(len(words)))
    gaps = Counter()
    for target, word, own in zip(targets, words, probabilities, strict=True):
        right = table.labels[word[own.argmax()]] in target.keys
        gaps[min(9, int(10 * own.max()))] += float(own.max()) - right
    expected = 100 * sum(map(abs, gaps.values())) / len(words)
    for source in (f"table={tmp_path}/table", "method=smoothed"):
        assert lmms(source).metrics["wsd/ALL/ece"] == pytest.approx(expected, abs=0.05)
    assert "wsd/ALL/ece" not in lmms("method=smoothed", "method.calibrate=false").metrics


@pytest.mark.parametrize("level", ["sensekey", "synset", "synset-indirect"])
def test_every_task_runs_at_every_level(lmms, level):
    keys = ("wsd/ALL/ece", "usm/ALL/mrr", "wic/dev/accuracy", "gwcs/subtask1")
    for name in (*keys, "scws/all/spearman", "sid/all/pearson"):
        task = f"task={name.split('/')[0]}"
        assert math.isfinite(lmms(task, "method=smoothed", f"level={level}").metrics[name])


def test_variants_run_from_the_cache(lmms):
    lmms("method=smoothed")
    for option in ("method.prior=0", "method.ridge=false", "profile=sp-usm", "method=lmms-sp"):
        options = {"method": "method=smoothed", option.split("=")[0]: option}
        assert lmms(*options.values()).metrics["encode/tokens"] == 0


def test_wic_is_not_scored_with_a_table_that_learned_the_examples(lmms, tmp_path):
    assert "examples false" in " ".join(lmms("task=wic", "method=smoothed").out.split())
    lmms("task=embed", f"output={tmp_path}/table")
    for options in ([f"table={tmp_path}/table"], ["method=smoothed", "method.examples=true"]):
        outcome = lmms("task=wic", *options)
        assert "wic/dev/accuracy" not in outcome.metrics
        assert "method.examples=false" in outcome.out
    lmms("task=embed", f"output={tmp_path}/table", "method.examples=false")
    assert "wic/dev/accuracy" in lmms("task=wic", f"table={tmp_path}/table").metrics


@pytest.mark.parametrize("examples", ["true", "false"])
@pytest.mark.parametrize("sentence", [TRAINING[0], TRAINING[10]])
def test_one_annotation_is_enough_to_answer(lmms, tmp_path, sentence, examples):
    path = write_raganato(tmp_path, "one", {"d": [sentence]})
    corpus = "corpus=raganato", f"corpus.path={path}"
    outcome = lmms("method=smoothed", f"method.examples={examples}", *corpus)
    assert len(outcome.predictions("ALL.key.txt").splitlines()) == 14
    assert math.isfinite(outcome.metrics["wsd/ALL/ece"])


def test_some_lemmas_learn_only_their_own_examples(make_builder, inventory):
    table = rows_of(make_builder(method=Smoothed(), corpus=SemCor(lemmas=["bank"])))
    senses = [inventory.ids[name] for name in (key("tilt"), key("shore", "riverside"))]
    assert table.origins[senses].tolist() == [Origin.EXAMPLE, Origin.PREDICTED]


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ("method=smoothed method.prior=-1", "must be a number, zero or above"),
        ("method=smoothed method.prior=yes", "must be a number, zero or above"),
        ("method=smoothed method.whiten=no", "must be true or false"),
        ("method=smoothed method.glosses=concat", "is not one of average, shared, none"),
        ("method=smoothed method.glosses=none method.relatives=false", "needs method.relatives"),
        ("method.examples=true", "has no option method.examples"),
        ("method.prior=1", "has no option method.prior. It needs method=smoothed"),
    ],
)
def test_settings_that_cannot_work_are_refused(lmms, options, message):
    assert message in lmms(*options.split()).error


def test_a_stored_table_scores_as_one_just_built(lmms, tmp_path):
    lmms("task=embed", f"output={tmp_path}/table")
    for task in ("task=wsd", "task=usm", "task=scws"):
        built = lmms(task, "method=smoothed", "profile=sp-wsd").metrics
        stored = lmms(task, f"table={tmp_path}/table").metrics
        scores = {name: value for name, value in built.items() if "encode" not in name}
        assert {name: stored[name] for name in scores} == pytest.approx(scores, abs=0.01)
    exported = lmms("task=export", f"table={tmp_path}/table", f"output={tmp_path}/senses.txt")
    assert "embed a full table with method=lmms-sp" in " ".join(exported.out.split())
