"""What each step of method=smoothed adds, on the development data.

python -m benchmarks.smoothing google-bert/bert-base-uncased
python -m benchmarks.smoothing google-bert/bert-base-uncased shrinkage=0.3 own_share=0.7

With constants, it scores the whole method with each of them changed in turn.
"""

import argparse
from collections import defaultdict
from dataclasses import replace
from statistics import fmean

from lmms_pl.building.pipeline import Pipeline, Request
from lmms_pl.corpora.chunks import Chunks
from lmms_pl.corpora.masc import Masc
from lmms_pl.corpora.raganato import Raganato
from lmms_pl.encoding.model import Model
from lmms_pl.metrics.f1 import macro_f1
from lmms_pl.senses.lmms import Lmms
from lmms_pl.senses.method import Method
from lmms_pl.senses.smoothed import Smoothed
from lmms_pl.senses.smoothing_maps import Constants
from lmms_pl.senses.table import SenseTable
from lmms_pl.storage.downloads import fetch
from lmms_pl.storage.sources import SOURCES

# Otherwise `be` and a few other verbs would decide.
MOST_PER_WORD = 15

STEPS = ("blend", "whiten", "examples", "relatives", "ridge")


class Development:
    """The instances of a text on which a system can be right, and can be wrong."""

    def __init__(
        self, pipeline: Pipeline, chunks: Chunks, most: int | None = MOST_PER_WORD
    ) -> None:
        self.vectors, inventory = pipeline.store.vectors(chunks), pipeline.inventory
        self.candidates, self.gold = [], []
        places = defaultdict(list)
        for place, target in enumerate(chunks.all_targets()):
            senses = inventory.candidates(target.lemma, target.pos)
            self.candidates.append(senses)
            self.gold.append({sense for sense in senses if inventory.keys[sense] in target.keys})
            if 0 < len(self.gold[-1]) < len(senses):
                places[target.lemma, target.pos].append(place)
        steps = ((own, -(-len(own) // most) if most else 1) for own in places.values())
        self.scored = [place for own, step in steps for place in own[::step]]

    def accuracies(self, table: SenseTable) -> tuple[float, float, float]:
        """In percent: on all, where the gold is not the first sense, and macro F1."""
        chosen: list[int | None] = []
        for targets, states in self.vectors:
            words = self.candidates[len(chosen) : len(chosen) + len(targets)]
            chosen += table.disambiguate(states, words)
        right = {place: 100 * (chosen[place] in self.gold[place]) for place in self.scored}
        rare = (right[p] for p in self.scored if self.candidates[p][0] not in self.gold[p])
        macro = macro_f1([chosen[p] for p in self.scored], [self.gold[p] for p in self.scored])
        return fmean(right.values()), fmean(rare), 100 * macro


def development_sets(pipeline: Pipeline, names: list[str]) -> dict[str, Development]:
    scanner, framework = pipeline.scanner, fetch(SOURCES["wsd-framework"]) / "Evaluation_Datasets"
    semeval = Raganato(framework / "semeval2007/semeval2007.data.xml")
    sets = {
        "held-out SemCor": lambda: Development(pipeline, pipeline.validation.test(scanner)),
        "MASC": lambda: Development(pipeline, scanner.training(Masc()).held_out),
        "SemEval-2007": lambda: Development(pipeline, scanner.test(semeval), most=None),
    }
    return {name: sets[name]() for name in names}


def steps() -> dict[str, Method]:
    method = Smoothed(prior=0, **dict.fromkeys(STEPS, False))  # type: ignore[arg-type]
    methods: dict[str, Method] = {"lmms-sp": Lmms(), "glosses alone": method}
    for step in STEPS:
        methods[f"+ {step}"] = method = replace(method, **{step: True})  # type: ignore[arg-type]
    counts_alone = Smoothed(constants=Constants(order_prior=0))
    return methods | {"+ prior on counts": counts_alone, "+ prior on order": Smoothed()}


def changed(settings: list[str]) -> dict[str, Method]:
    methods: dict[str, Method] = {"smoothed": Smoothed()}
    for setting in settings:
        name, value = setting.split("=")
        methods[setting] = Smoothed(constants=Constants(**{name: float(value)}))
    return methods


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("model", help="a Hugging Face id, or a folder")
    parser.add_argument("constants", nargs="*", help="NAME=VALUE, from senses/smoothing_maps.py")
    options = parser.parse_args()

    pipeline = Pipeline(Model(options.model))
    sets = development_sets(pipeline, ["held-out SemCor", "MASC", "SemEval-2007"])
    wanted = {sense for own in sets.values() for senses in own.candidates for sense in senses}

    print("Accuracy, and in brackets that where the gold is not the first sense, and macro F1")
    print("", *(f"{name} ({len(own.scored):,})" for name, own in sets.items()), sep="\t")
    for name, method in (changed(options.constants) if options.constants else steps()).items():
        table = replace(pipeline, method=method).fit(Request(senses=wanted, for_validation=True))
        cells = ("{:.1f} ({:.1f}, {:.1f})".format(*own.accuracies(table)) for own in sets.values())
        print(name, *cells, sep="\t", flush=True)


if __name__ == "__main__":
    main()
