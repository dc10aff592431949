"""The confidence of words whose sense the inventory lacks: ALL, with the gold senses hidden.

python -m benchmarks.lacking
"""

import math
from collections.abc import Sequence
from dataclasses import replace
from statistics import fmean

from sklearn.metrics import roc_auc_score

from benchmarks.annotated import Annotated, annotated, bundled, standard_set, states_of
from lmms_pl.building.pipeline import Pipeline, Request
from lmms_pl.corpora.chunks import Chunks
from lmms_pl.senses.scorer import Scorer
from lmms_pl.senses.table import as_table
from lmms_pl.tagging.annotator import Annotator, Ranking
from lmms_pl.tagging.finding import Mention

_CONFIDENT = (0.7, 0.9)


def ranked(
    annotator: Annotator, scorer: Scorer, words: Sequence[Annotated], hide: bool
) -> list[Ranking]:
    senses = ({s: 0.0 for s in word.candidates if not (hide and s in word.gold)} for word in words)
    mentions = [Mention(0, 1, own, 0) for own in senses]
    return list(annotator.rank_states(scorer, states_of(words), mentions))


def accuracy(found: Sequence[Ranking], words: Sequence[Annotated], least: float) -> float:
    pairs = zip(found, words, strict=True)
    sure = [100 * (r.senses[0] in word.gold) for r, word in pairs if r.confidences[0] >= least]
    return fmean(sure) if sure else math.nan


def report(pipeline: Pipeline, text: Chunks) -> None:
    annotator, table = Annotator(pipeline), as_table(pipeline.fit(Request(calibrated=True)))
    words = annotated(pipeline, text)
    words = [word for word in words if len(word.gold) < len(word.candidates)]
    print(f"% of {len(words):,} words", "gold", *(f"at {x} or more" for x in _CONFIDENT), sep="\t")
    scorers = {"among candidates": replace(table, fitness=None), "with none_fits": table}
    for name, scorer in scorers.items():
        fits = []
        for hide in (False, True):
            found = ranked(annotator, scorer, words, hide)
            sure = (fmean(100 * (own.confidences[0] >= x) for own in found) for x in _CONFIDENT)
            print(name, "hidden" if hide else "kept", *(f"{x:.1f}" for x in sure), sep="\t")
            if not hide:
                right = (f"{accuracy(found, words, least):.1f}" for least in _CONFIDENT)
                print(name, "of those, right", *right, sep="\t")
            fits += [sum(own.confidences) for own in found]
    area = roc_auc_score([True] * len(words) + [False] * len(words), fits)
    print(f"none_fits tells the two apart with an area under the ROC curve of {area:.3f}.")


if __name__ == "__main__":
    report(pipeline := bundled(), standard_set(pipeline, "ALL"))
