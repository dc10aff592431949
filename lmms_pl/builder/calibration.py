"""Fitting the calibration that turns the scores of a word's senses into probabilities."""

import torch
from sklearn.linear_model import LogisticRegression
from torch import Tensor
from torch.nn.functional import pad

from lmms_pl.builder.vectors import TargetVectors
from lmms_pl.disambiguate.model import SenseModel
from lmms_pl.tables.table import Calibration, SenseTable

_FEWEST_WORDS = 100  # from which to learn when no sense fits

# Scores are cosines. Above this range a softmax is flat, and below it is a maximum.
_TEMPERATURES = torch.logspace(0, -3, steps=300)


def calibrate(model: SenseModel, test: TargetVectors) -> Calibration:
    """Return the calibration under which a text's gold senses are likeliest."""
    inventory = model.inventory
    words = {(target.lemma, target.pos) for target in test.text.all_targets()}
    # Only a word with several senses bears on a temperature.
    senses_of = {word: found for word in words if len(found := inventory.candidates(*word)) > 1}
    table = model.prepare(sense for senses in senses_of.values() for sense in senses)
    width = max(map(len, senses_of.values()), default=1)
    scores, gold, ids = [], [], []
    for targets, states in test:
        candidates = [senses_of.get((target.lemma, target.pos), []) for target in targets]
        found_scores = torch.from_numpy(model.scores(states.numpy(), candidates))
        scores.append(pad(found_scores, (0, width - found_scores.shape[1]), value=-torch.inf))
        for target, senses in zip(targets, candidates, strict=True):
            right = [inventory.keys[sense] in target.keys for sense in senses]
            gold.append(right + [False] * (width - len(right)))
            ids.append(senses + [0] * (width - len(senses)))
    all_scores, rights = torch.cat(scores), torch.tensor(gold)
    weights = fit_none_fits(table, torch.tensor(ids), all_scores, rights)
    return Calibration(fit_temperature(all_scores, rights), weights)


def fit_temperature(scores: Tensor, gold: Tensor) -> float:
    """Return the temperature that makes the gold senses likeliest. A tie goes to the highest.

    Args:
        scores: `[words, candidates]`, padded with minus infinity.
        gold: `[words, candidates]`. A word with none is left out.
    """
    scores, gold = scores[gold.any(dim=1)], gold[gold.any(dim=1)]
    right = scores.where(gold, -torch.inf)
    likelihoods = [
        ((right / t).logsumexp(dim=1) - (scores / t).logsumexp(dim=1)).sum() for t in _TEMPERATURES
    ]
    return float(_TEMPERATURES[torch.stack(likelihoods).argmax()])


def fit_none_fits(
    table: SenseTable, senses: Tensor, scores: Tensor, gold: Tensor
) -> tuple[float, ...] | None:
    """Fit the logistic regression for `none_fits`. Return None if there are too few words.

    Each word is one example as it is, and another with its gold senses hidden. The two classes have
    equal weight, both where the best sense is annotated and where it is not. So the logit is a
    likelihood ratio of the score alone, and holds nothing against a rare sense.

    Args:
        senses, scores, gold: `[words, candidates]`.
    """
    hidden = scores.masked_fill(gold, -torch.inf)
    usable = gold.any(dim=1) & hidden.isfinite().any(dim=1)
    if (count := int(usable.sum())) < _FEWEST_WORDS:
        return None
    best, places = torch.cat([scores[usable], hidden[usable]]).max(dim=1)
    chosen = senses[usable].repeat(2, 1).gather(1, places[:, None])[:, 0]
    clues = torch.from_numpy(table.none_fits_features(chosen.numpy(), best.numpy()))
    kept = torch.arange(2 * count) < count
    groups = 2 * clues[:, -1].long() + kept
    regression = LogisticRegression(C=100, fit_intercept=False, max_iter=1000)
    regression.fit(clues.double(), kept, (count / groups.bincount()[groups]).numpy())
    return tuple(regression.coef_[0].tolist())
