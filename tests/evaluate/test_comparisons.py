"""Matching, pairs and clusters through the command line, against the naive method."""

import re

import numpy as np
import pytest
import torch
from scipy import spatial, stats
from sklearn.decomposition import TruncatedSVD
from sklearn.metrics import silhouette_score

from lmms_pl.corpora.all_words import Raganato, SemCor
from tests import reference
from tests.miniature.pairs import COARSE, COSIMLEX, SCWS, SEMEVAL, WIC, write_rows
from tests.miniature.wordnet import SYNSETS, key, offset
from tests.reference import cosine

# Under these options every sense has a vector of its own, which the reference can work out.
GLOSSES = "profile=sum-last4", "method.glosses=only"
WEIGHTS = torch.tensor([0.0, 1, 1, 1, 1])
ALL = "WSD_Evaluation_Framework/Evaluation_Datasets/ALL/ALL.data.xml"


@pytest.fixture(scope="module")
def senses(tiny_bert):
    return reference.gloss_table(tiny_bert, WEIGHTS)


@pytest.fixture(scope="module")
def synsets(tiny_bert):
    return {name: WEIGHTS @ reference.gloss_vector(tiny_bert, name) for name in SYNSETS}


def numbers(text):
    return [float(number) for number in re.findall(r"-?\d+\.\d+", text)]


def of_word(senses, lemma, digits="12345"):
    start = tuple(f"{lemma.replace(' ', '_')}%{digit}" for digit in digits)
    return {name: vector for name, vector in senses.items() if name.startswith(start)}


def marked_vector(folder, text, form):
    """Of the marked span that has this form."""
    before, after = re.split(rf"<\w+> ?{form} ?</\w+>", text)
    before, after = (re.sub(r"</?\w+>", " ", part).split() for part in (before, after))
    span = len(before), len(before) + len(form.split())
    return WEIGHTS @ reference.span_vector(folder, [*before, *form.split(), *after], *span)


def similarities(vectors, choices):
    """The method's, and that of the words alone."""
    chosen = (own[reference.nearest(v, own)] for v, own in zip(vectors, choices, strict=True))
    return (cosine(*chosen) + cosine(*vectors)) / 2, cosine(*vectors)


@pytest.mark.parametrize("level", ["sensekey", "synset"])
def test_usm(lmms, data, tiny_bert, senses, synsets, level):
    table = senses if level == "sensekey" else synsets
    ranks = {}
    for target, vector in reference.target_vectors(tiny_bert, Raganato(data / ALL)):
        (gold,) = target.keys
        if level == "synset":
            (gold,) = (
                name
                for name, (_, _, lemmas, _, _) in SYNSETS.items()
                if target.lemma in lemmas and key(name, target.lemma) == gold
            )
        order = sorted(table, key=lambda name: -cosine(WEIGHTS @ vector, table[name]))
        ranks[target] = order.index(gold) + 1

    outcome = lmms("task=usm", f"level={level}", *GLOSSES)
    parts = {
        "ALL": list(ranks.values()),
        "ALL/noun": [rank for target, rank in ranks.items() if target.pos == "noun"],
        "senseval3": [rank for target, rank in ranks.items() if "senseval3" in target.id],
    }
    for name, own in parts.items():
        own = np.array(own)
        found = [outcome.metrics[f"usm/{name}/{measure}"] for measure in ("f1", "p_at_5", "mrr")]
        assert found == pytest.approx([100 * x.mean() for x in (own == 1, own <= 5, 1 / own)])
    assert ("%" in outcome.predictions("ALL.key.txt")) == (level == "sensekey")


@pytest.mark.parametrize("level", ["sensekey", "synset"])
def test_usm_takes_its_own_profile_and_scores_as_the_official_scorer_does(lmms, level):
    outcome = lmms("task=usm", "method.glosses=none", "task.data=validation", f"level={level}")
    gold = outcome.folder / "validation.gold.key.txt"
    answers = outcome.folder / "predictions/validation.key.txt"
    score = lmms("task=score", f"task.gold={gold}", f"task.predictions={answers}")
    assert outcome.metrics["usm/validation/f1"] == pytest.approx(score.metrics["score/f1"])
    assert outcome.metrics["usm/validation/f1"] > 50
    assert "profile sp-usm" in outcome.out


def test_wic(lmms, tiny_bert):
    centroids = reference.centroids(tiny_bert, SemCor())
    centroids = {name: WEIGHTS @ vector for name, vector in centroids.items()}
    expected = []
    for lemma, _, indices, *texts, _ in WIC:
        places = zip(texts, map(int, indices.split("-")), strict=True)
        vectors = [
            WEIGHTS @ reference.span_vector(tiny_bert, t.split(), i, i + 1) for t, i in places
        ]
        first, second = (reference.nearest(v, of_word(centroids, lemma)) for v in vectors)
        expected.append("T" if first == second else "F")
    right = [answer == row[-1] for answer, row in zip(expected, WIC, strict=True)]
    assert set(expected) == {"T", "F"}

    options = "task=wic", "profile=sum-last4", "method.glosses=none"
    dev, test = lmms(*options), lmms(*options, "task.split=test")
    assert dev.predictions("wic-dev.txt") == "".join(f"{answer}\n" for answer in expected)
    assert dev.metrics["wic/dev/accuracy"] == pytest.approx(100 * np.mean(right))
    assert dev.metrics["wic/dev/verb/accuracy"] == pytest.approx(100 * np.mean(right[2::2]))
    assert test.predictions("wic-test.txt") == dev.predictions("wic-dev.txt")
    assert set(test.metrics) == {"encode/tokens", "encode/seconds"}


def test_wic_reports_words_that_it_cannot_disambiguate(lmms, tmp_path):
    path = write_rows(tmp_path / "own.data.txt", [WIC[0][:5], ("frob", "N", "0-0", "frob", "frob")])
    outcome = lmms("task=wic", f"task.data={path}")
    assert outcome.predictions("wic-own.txt").split()[1] == "T"
    assert "lacks the word of 1 of the 2 pairs" in outcome.out


@pytest.mark.parametrize("how", ["match", "disambiguate"])
def test_gwcs(lmms, tiny_bert, senses, how):
    expected, gold = [], []
    for lemmas, *contexts in COSIMLEX:
        choices = [(how != "match" and of_word(senses, lemma)) or senses for lemma in lemmas]
        for text, *forms, rating in contexts:
            vectors = [marked_vector(tiny_bert, text, form) for form in forms]
            expected.append(similarities(vectors, choices))
            gold.append(rating)
    (both, alone), gold = np.array(expected).T, np.array(gold)

    outcome = lmms("task=gwcs", f"task.senses={how}", *GLOSSES)
    first, second = (outcome.predictions(f"results_subtask{n}_en.tsv") for n in (1, 2))
    assert first.startswith("change\n")
    assert second.startswith("sim_context1\tsim_context2\n")
    assert numbers(first) == pytest.approx(both[1::2] - both[::2], abs=1e-3)
    assert numbers(second) == pytest.approx(both, abs=1e-3)
    for name, scores in (("gwcs", both), ("gwcs/contextual", alone)):
        change = 1 - spatial.distance.cosine(scores[1::2] - scores[::2], gold[1::2] - gold[::2])
        assert outcome.metrics[f"{name}/subtask1"] == pytest.approx(100 * change, abs=0.2)
        linear, ranked = stats.pearsonr(scores, gold)[0], stats.spearmanr(scores, gold)[0]
        mean = 200 * linear * ranked / (linear + ranked) if linear * ranked > 0 else None
        assert outcome.metrics.get(f"{name}/subtask2") == pytest.approx(mean, abs=0.2)


def test_scws(lmms, tiny_bert, senses):
    expected = [
        similarities([marked_vector(tiny_bert, a, x), marked_vector(tiny_bert, b, y)], [senses] * 2)
        for x, _, y, _, a, b, _ in SCWS
    ]
    (both, alone), gold = np.array(expected).T, np.array([row[-1] for row in SCWS])
    outcome = lmms("task=scws", *GLOSSES)
    assert numbers(outcome.predictions("scws.txt")) == pytest.approx(both, abs=1e-3)
    # Either order makes a noun-verb pair, and the one pair of adjectives has no correlation.
    subsets = {"all": slice(6), "noun_noun": slice(3), "noun_verb": slice(3, 5)}
    assert {k: v for k, v in outcome.metrics.items() if "scws" in k} == pytest.approx(
        {
            f"{prefix}/{name}/spearman": 100 * stats.spearmanr(scores[part], gold[part])[0]
            for prefix, scores in (("scws", both), ("scws/contextual", alone))
            for name, part in subsets.items()
        },
        abs=0.01,
    )


def test_the_stand_in_for_sid(lmms, synsets):
    matrix = torch.nn.functional.normalize(torch.stack(list(synsets.values()))).numpy()
    reduced = torch.tensor(TruncatedSVD(6, algorithm="arpack").fit_transform(matrix))

    def nouns(word):
        found = (word.replace(" ", "_") in row[2] and row[0] == "n" for row in SYNSETS.values())
        return reduced[list(found)]

    covered = SEMEVAL[:6]
    scores = np.array(
        [max(cosine(x, y) for x in nouns(a) for y in nouns(b)) for a, b, _ in covered]
    )
    gold = np.array([rating for *_, rating in covered])
    outcome = lmms("task=sid", "task.dimensions=6", *GLOSSES)
    assert numbers(outcome.predictions("sid.tsv")) == pytest.approx(scores, abs=1e-3)
    for name, kept in (("all", range(6)), ("polarized", [0, 1, 3, 4])):
        for measure, function in (("pearson", stats.pearsonr), ("spearman", stats.spearmanr)):
            expected = 100 * function(scores[kept], gold[kept])[0]
            assert outcome.metrics[f"sid/{name}/{measure}"] == pytest.approx(expected, abs=0.2)
    assert re.search("stand-in .* 6 of the 8 pairs", outcome.out)
    assert re.search(r"observed +4 ", outcome.out)


def test_a_file_in_the_format_of_sid(lmms, synsets, tmp_path):
    rows = [
        ("word1", "word2", "score", "bn1", "bn2", "synsets1", "synsets2"),
        ("bank", "slope", 3.5, "bn:1n", "bn:2n", f"{offset('shore')}n", "slope.n.01"),
        ("bank", "Baku", 0.1, "", "", "", ""),
        ("mouse", "pet", 2, "bn:4n", "bn:5n", "mouse.n.02;mouse.n.01", "pet.n.01"),
    ]
    path = write_rows(tmp_path / "sid.tsv", rows)
    outcome = lmms("task=sid", f"task.data={path}", "task.dimensions=null", *GLOSSES)
    best = max(cosine(synsets[name], synsets["pet"]) for name in ("mouse", "pointer"))
    expected = [cosine(synsets["shore"], synsets["slope"]), best]
    assert numbers(outcome.predictions("sid.tsv")) == pytest.approx(expected, abs=1e-3)
    assert outcome.predictions("sid.tsv").split()[::2] == ["2", "4"]
    assert "2 of the 3 pairs" in outcome.out
    assert "stand-in" not in outcome.out


def test_clusters(lmms, tiny_bert, figures):
    def states(text, word):
        place = text.split().index(word)
        return reference.span_vector(tiny_bert, text.split(), place, place + 1)

    def silhouette(word, weights):
        texts = {text: sense for sense, own in COARSE[word].items() for text in own}
        vectors = torch.stack([weights @ states(text, word) for text in texts])
        return silhouette_score(vectors, list(texts.values()), metric="cosine")

    options = "task=clusters", "task.word=bank"
    outcome = lmms(*options, "task.sentence='two *banks* cost $5, or $6'", "task.lemma=bank")
    layers = dict(
        zip(("first_layer", "middle_layer", "final_layer"), torch.eye(5)[[1, 2, 4]], strict=True)
    )
    for name, weights in (layers | {"sum_last4": WEIGHTS}).items():
        expected = 100 * np.mean([silhouette(word, weights) for word in COARSE])
        assert outcome.metrics[f"clusters/{name}/silhouette"] == pytest.approx(expected, abs=0.01)

    clouds, curves = figures
    assert len(clouds.axes) == 6
    centroids, word = (
        reference.centroids(tiny_bert, SemCor()),
        states("two banks cost $5, or $6", "banks"),
    )
    for line, sense in zip(curves.axes[0].lines, ("shore", "lender"), strict=True):
        assert line.get_label().startswith(key(sense))
        expected = torch.cosine_similarity(centroids[key(sense)], word)
        assert line.get_ydata() == pytest.approx(expected.numpy(), abs=1e-4)
    assert "SemCor has no noun square" in lmms(*options).out
