"""What it costs `lmms-sp` that propagated senses share their vectors, in USM and in SID.

python -m benchmarks.shared_vectors bert-base-uncased

So that few glosses are encoded, they only reorder each word's nearest senses, on SemEval-2007.
"""

import argparse
from dataclasses import replace

import torch
from torch.nn.functional import normalize

from lmms_pl.building.pipeline import Pipeline, Request
from lmms_pl.corpora.raganato import Raganato
from lmms_pl.corpora.sid import read_semeval2017
from lmms_pl.encoding.model import Model
from lmms_pl.metrics.correlation import pearson
from lmms_pl.senses.lmms import Lmms
from lmms_pl.senses.propagation import Origin
from lmms_pl.storage.downloads import fetch
from lmms_pl.storage.sources import SOURCES

_NEAREST = 10
_SAME = 0.9999  # the cosine of one vector with itself, after rounding


def matching(bare: Pipeline) -> None:
    folder = fetch(SOURCES["wsd-framework"]) / "Evaluation_Datasets/semeval2007"
    chunks = bare.scanner.test(Raganato(folder / "semeval2007.data.xml"))
    table = bare.fit(Request("usm"))
    annotated = table.origins == Origin.ANNOTATED
    queries = normalize(bare.store.vectors(chunks).pooled(table.weights[None]))
    gold = [[bare.inventory.ids[key] for key in target.keys] for target in chunks.all_targets()]
    cosines = queries @ table.unit_vectors(table.ids).T
    nearest = (cosines + 1e-6 * annotated).topk(_NEAREST).indices

    merged = replace(bare, method=Lmms()).fit(Request("usm", nearest.flatten().tolist()))
    rows = [merged.unit_vectors(merged.rows(senses)) for senses in nearest.tolist()]
    scores = torch.einsum("wd,wkd->wk", queries, torch.stack(rows))
    choices = {
        "no glosses": torch.zeros(len(gold), dtype=torch.long),
        "glosses": scores.argmax(1),
        "glosses, annotated senses first": (scores + 2 * annotated[nearest]).argmax(1),
    }
    for name, choice in choices.items():
        answers = nearest.gather(1, choice[:, None]).flatten()
        right = sum(answer in own for answer, own in zip(answers.tolist(), gold, strict=True))
        propagated = (~annotated[answers]).float().mean()
        print(f"USM, {name}: F1 {right / len(gold):.1%}, {propagated:.1%} of answers propagated")


def similarity(bare: Pipeline) -> None:
    table = bare.fit(Request("usm", synsets=True))
    annotated = table.origins == Origin.ANNOTATED
    ratings, of_all, of_annotated, shared = [], [], [], 0
    for pair in read_semeval2017(fetch(SOURCES["semeval2017"]), bare.inventory):
        left, right = pair.synsets
        if annotated[left].any() and annotated[right].any():
            cosines = table.unit_vectors(left) @ table.unit_vectors(right).T
            ratings.append(pair.rating)
            of_all.append(cosines.max())
            of_annotated.append(cosines[annotated[left]][:, annotated[right]].max())
            shared += bool(cosines.max() > _SAME) and set(left).isdisjoint(right)
    print(f"SID: {shared} of {len(ratings)} observed pairs share a vector, but no synset")
    for name, best in (("all synsets", of_all), ("annotated synsets", of_annotated)):
        print(f"SID, {name}: Pearson {pearson(torch.stack(best), torch.tensor(ratings)):.1%}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("model", help="a name, a Hugging Face id, or a folder")
    bare = Pipeline(Model(parser.parse_args().model), method=Lmms(glosses="none"))
    similarity(bare)
    matching(bare)


if __name__ == "__main__":
    main()
