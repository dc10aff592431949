"""Judging pairs by weights and a threshold that were fitted in another language."""

import torch

from lmms_pl.evaluate.wic import PairJudge

SAME = torch.arange(200) % 4 == 0
WORDS = [str(number) for number in range(200)]


def pairs(seed):
    """Three layers, of which only the middle one shows which pairs have one sense."""
    states = torch.randn(3, 400, 64, generator=torch.Generator().manual_seed(seed))
    states[1, 1::2][SAME] += 3 * states[1, 0::2][SAME]
    return states


def test_the_weights_and_threshold_carry_to_languages_with_other_means():
    judge, foreign = PairJudge.fit(pairs(0), SAME), pairs(1)
    foreign[:, 0::2] += 5
    foreign[:, 1::2] += torch.linspace(0, 5, 64)
    assert judge.weights.argmax() == 1
    assert (judge.same(foreign, WORDS) == SAME).float().mean() > 0.98


def test_a_single_pair_is_not_centred_away():
    judge, vectors = PairJudge.fit(pairs(0), SAME), pairs(1)
    assert [judge.same(vectors[:, n : n + 2], ["bank"]).item() for n in (0, 2)] == [True, False]


def test_the_likeness_of_forms_is_discounted():
    """Half of the pairs have one form, which shows at every layer and says nothing of senses."""
    states, one_form = pairs(0), torch.arange(200) < 100
    forms = 4 * torch.randn(400, 64, generator=torch.Generator().manual_seed(1))
    forms[1::2][one_form] = forms[0::2][one_form]
    judge = PairJudge.fit(states + forms, SAME)
    assert judge.weights[1] > 0 > judge.weights[0] + judge.weights[2]
