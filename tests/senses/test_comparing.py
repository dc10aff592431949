"""Judging pairs by a layer and a threshold that were chosen in another language."""

import torch

from lmms_pl.senses.comparing import PairJudge

SAME = torch.arange(200) % 4 == 0
WORDS = [str(number) for number in range(200)]


def pairs(seed):
    """Three layers, of which only the middle one shows which pairs have one sense."""
    states = torch.randn(3, 400, 64, generator=torch.Generator().manual_seed(seed))
    states[1, 1::2][SAME] += 3 * states[1, 0::2][SAME]
    return states


def test_the_layer_and_threshold_carry_to_languages_with_other_means():
    judge, foreign = PairJudge.fit(pairs(0), SAME), pairs(1)[1]
    foreign[0::2] += 5
    foreign[1::2] += torch.linspace(0, 5, 64)
    assert judge.layer == 1
    assert (judge.same(foreign, WORDS) == SAME).float().mean() > 0.98


def test_a_single_pair_is_not_centred_away():
    judge, vectors = PairJudge.fit(pairs(0), SAME), pairs(1)[1]
    assert [judge.same(vectors[n : n + 2], ["bank"]).item() for n in (0, 2)] == [True, False]
