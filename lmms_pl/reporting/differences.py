"""Which runs differ significantly, among those that were scored on the same instances."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from itertools import combinations
from typing import NamedTuple

from lmms_pl.metrics.significance import holm, paired_p
from lmms_pl.reporting.runs import Run

SIGNIFICANT = 0.05


class Standing(NamedTuple):
    run: Run
    score: float
    p_against_best: float | None  # corrected; None for the best itself
    beats: list[int]  # the ranks, from 1, of the runs that it is significantly better than


def standings(runs: Sequence[Run]) -> Iterator[tuple[str, list[Standing]]]:
    """For each score that two or more runs have on one test set, those runs from best to worst."""
    groups = defaultdict(list)
    for run in runs:
        for key, (test_set, _) in run.outcomes.items():
            groups[key, test_set].append(run)
    for (key, _), group in groups.items():
        if len(group) > 1:
            yield key, _ranked(sorted(group, key=lambda run: -run.metrics[key]), key)


def _ranked(runs: list[Run], key: str) -> list[Standing]:
    outcomes = [run.outcomes[key][1] for run in runs]
    pairs = list(combinations(range(len(runs)), 2))
    p = dict(zip(pairs, holm([paired_p(outcomes[a], outcomes[b]) for a, b in pairs]), strict=True))
    return [
        Standing(
            run,
            run.metrics[key],
            p.get((0, place)),
            [other + 1 for other in range(place + 1, len(runs)) if p[place, other] < SIGNIFICANT],
        )
        for place, run in enumerate(runs)
    ]
