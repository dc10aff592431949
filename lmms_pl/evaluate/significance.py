"""How sure a score is, and whether two systems really differ.

Both work on outcomes: a letter for each instance, `+` if it is right, `-` if it is wrong, and `?`
if it has no answer.
"""

from collections.abc import Collection, Hashable, Iterable, Sequence

import numpy as np

_RESAMPLES = 10_000


def outcomes(answers: Iterable[Collection[Hashable]], gold: Iterable[Collection[Hashable]]) -> str:
    """The outcome of each instance, given its one answer or none.

    >>> outcomes([["a"], ["b"], []], [["a", "b"], ["a"], ["a"]])
    '+-?'
    """
    pairs = zip(answers, gold, strict=True)
    return "".join(
        "?" if not answer else "+" if set(answer) <= set(right) else "-" for answer, right in pairs
    )


def f1_interval(found: str) -> tuple[float, float]:
    """The 95 % percentile interval of F1, over a seeded bootstrap of the instances."""
    shares = np.array([found.count(letter) for letter in "+-?"]) / len(found)
    # F1 depends only on how many of each outcome a resample has, and those are multinomial.
    right, wrong, _ = np.random.default_rng(0).multinomial(len(found), shares, _RESAMPLES).T
    low, high = np.quantile(2 * right / (right + wrong + len(found)), [0.025, 0.975])
    return float(low), float(high)


def paired_p(one: str, other: str) -> float:
    """The two-sided p-value of McNemar's exact test, on the outcomes of the same instances.

    >>> paired_p("+++++-", "-----?")
    0.0625
    """
    from scipy.stats import binomtest  # slow to import

    first, second = (np.frombuffer(text.encode(), np.uint8) == ord("+") for text in (one, other))
    wins, losses = int((first & ~second).sum()), int((second & ~first).sum())
    return float(binomtest(wins, wins + losses).pvalue) if wins + losses else 1.0


def holm(p_values: Sequence[float]) -> list[float]:
    """P-values corrected for their number, by Holm's method.

    >>> holm([0.04, 0.01, 0.5])
    [0.08, 0.03, 0.5]
    """
    corrected, least = [1.0] * len(p_values), 0.0
    for rank, place in enumerate(np.argsort(p_values, kind="stable").tolist()):
        corrected[place] = least = min(1.0, max(least, (len(p_values) - rank) * p_values[place]))
    return corrected
