"""What it costs `lmms-sp` that propagated senses share their vectors, in USM and in SID.

python -m benchmarks.shared_vectors bert-base-uncased

USM is scored on SemEval-2007. Glosses only reorder each word's nearest senses, so few are encoded.
"""

import argparse
from dataclasses import replace

import numpy as np
import torch

from benchmarks.annotated import cached_vectors, standard_set
from lmms_pl import TableSpec, build
from lmms_pl.builder.methods.lmms import Lmms
from lmms_pl.corpora.pairs import read_semeval2017
from lmms_pl.evaluate.metrics import pearson
from lmms_pl.storage.downloads import fetch
from lmms_pl.storage.sources import SOURCES
from lmms_pl.tables.matching import TIE
from lmms_pl.tables.rows import Origin

_NEAREST = 10
_SAME = 0.9999  # the cosine of one vector with itself, after rounding


def matching(no_glosses: TableSpec) -> None:
    model = build(no_glosses)
    chunks, table = standard_set(model, "semeval2007"), model.prepare()
    annotated = table.rows.origins(table.rows.all) == Origin.ANNOTATED
    batches = cached_vectors(model, chunks)
    queries = np.concatenate([table.space.queries(states.numpy()) for _, states in batches])
    gold = [[model.inventory.ids[key] for key in target.keys] for target in chunks.all_targets()]
    cosines = queries @ table.unit_vectors(table.rows.all).T
    cosines[:, annotated] += TIE
    nearest = torch.from_numpy(cosines).topk(_NEAREST).indices.numpy()

    merged = build(replace(no_glosses, method=Lmms())).prepare(nearest.flat)
    vectors = np.stack([merged.unit_vectors(merged.rows_of(senses)) for senses in nearest])
    scores = np.einsum("wd,wkd->wk", queries, vectors)
    choices = {
        "no glosses": np.zeros(len(gold), int),
        "glosses": scores.argmax(1),
        "glosses, annotated senses first": (scores + 2 * annotated[nearest]).argmax(1),
    }
    for name, choice in choices.items():
        answers = nearest[np.arange(len(gold)), choice]
        right = sum(answer in senses for answer, senses in zip(answers, gold, strict=True))
        propagated = (~annotated[answers]).mean()
        print(f"USM, {name}: F1 {right / len(gold):.1%}, {propagated:.1%} of answers propagated")


def similarity(no_glosses: TableSpec) -> None:
    table = build(replace(no_glosses, needs_synsets=True)).prepare()
    annotated = table.rows.origins(table.rows.all) == Origin.ANNOTATED
    ratings, of_all, of_annotated, shared = [], [], [], 0
    for pair in read_semeval2017(fetch(SOURCES["semeval2017"]), table.inventory):
        left, right = pair.synsets
        if annotated[left].any() and annotated[right].any():
            cosines = table.unit_vectors(left) @ table.unit_vectors(right).T
            ratings.append(pair.rating)
            of_all.append(cosines.max())
            of_annotated.append(cosines[annotated[left]][:, annotated[right]].max())
            shared += bool(cosines.max() > _SAME) and set(left).isdisjoint(right)
    print(f"SID: {shared} of {len(ratings)} observed pairs share a vector, but no synset")
    for name, best in (("all synsets", of_all), ("annotated synsets", of_annotated)):
        print(f"SID, {name}: Pearson {pearson(torch.tensor(best), torch.tensor(ratings)):.1%}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("model", help="a name, a Hugging Face id, or a folder")
    model, method = parser.parse_args().model, Lmms(glosses="none")
    no_glosses = TableSpec(model=model, method=method, purpose="usm", calibrated=False)
    similarity(no_glosses)
    matching(no_glosses)


if __name__ == "__main__":
    main()
