"""The confidence of words whose sense the inventory lacks: ALL, with the gold senses hidden.

python -m benchmarks.lacking
"""

import math
from collections.abc import Sequence
from dataclasses import replace
from statistics import fmean

from sklearn.metrics import roc_auc_score

from benchmarks.annotated import Annotated, annotated, rankings, standard_set, with_table
from lmms_pl import SenseModel, load
from lmms_pl.corpora.chunks import Chunks
from lmms_pl.disambiguate.model import Ranking

_CONFIDENT = (0.7, 0.9)


def ranked(model: SenseModel, words: Sequence[Annotated], hide_gold: bool) -> list[Ranking]:
    candidates = [[s for s in w.candidates if not (hide_gold and s in w.gold)] for w in words]
    return rankings(model, words, candidates)


def accuracy(found: Sequence[Ranking], words: Sequence[Annotated], least: float) -> float:
    pairs = zip(found, words, strict=True)
    sure = [100 * (r.senses[0] in word.gold) for r, word in pairs if r.confidences[0] >= least]
    return fmean(sure) if sure else math.nan


def report(model: SenseModel, text: Chunks) -> None:
    words = [word for word in annotated(model, text) if len(word.gold) < len(word.candidates)]
    table = model.prepare(sense for word in words for sense in word.candidates)
    always_fits = replace(table, calibration=table.calibration._replace(none_fits_weights=None))
    print(f"% of {len(words):,} words", "gold", *(f"at {x} or more" for x in _CONFIDENT), sep="\t")
    models = {"among candidates": with_table(model, always_fits), "with none_fits": model}
    for name, variant in models.items():
        fits = []
        for hide in (False, True):
            found = ranked(variant, words, hide)
            sure = (fmean(100 * (r.confidences[0] >= x) for r in found) for x in _CONFIDENT)
            print(name, "hidden" if hide else "kept", *(f"{x:.1f}" for x in sure), sep="\t")
            if not hide:
                right = (f"{accuracy(found, words, least):.1f}" for least in _CONFIDENT)
                print(name, "of those, right", *right, sep="\t")
            fits += [sum(ranking.confidences) for ranking in found]
    area = roc_auc_score([True] * len(words) + [False] * len(words), fits)
    print(f"none_fits tells the two apart with an area under the ROC curve of {area:.3f}.")


if __name__ == "__main__":
    report(bundled := load(), standard_set(bundled, "ALL"))
