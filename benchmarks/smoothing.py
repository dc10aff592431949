"""What each step of method=smoothed adds, on the development data.

python -m benchmarks.smoothing google-bert/bert-base-uncased
python -m benchmarks.smoothing google-bert/bert-base-uncased shrinkage=0.3 centroid_share=0.7

With constants, it scores the whole method with each of them changed in turn.
"""

import argparse
from collections import defaultdict
from dataclasses import replace
from statistics import fmean

from benchmarks.annotated import (
    bare_mentions,
    best_senses,
    cached_vectors,
    masc,
    scanner_of,
    standard_set,
)
from lmms_pl import Method, SenseModel, TableSpec, build
from lmms_pl.builder.methods.lmms import Lmms
from lmms_pl.builder.methods.smoothed import Smoothed
from lmms_pl.builder.methods.smoothing_maps import Constants
from lmms_pl.builder.validation import Validation
from lmms_pl.corpora.chunks import Chunks
from lmms_pl.evaluate.metrics import macro_f1

# Otherwise `be` and a few other verbs would decide.
MOST_PER_WORD = 15

STEPS = ("blend", "whiten", "examples", "relatives", "ridge")


class Development:
    """A development set. Only instances with both a right and a wrong candidate are scored."""

    def __init__(self, model: SenseModel, chunks: Chunks, most: int | None = MOST_PER_WORD) -> None:
        self.vectors, inventory = cached_vectors(model, chunks), model.inventory
        self.candidates, self.gold = [], []
        places = defaultdict(list)
        for place, target in enumerate(chunks.all_targets()):
            senses = inventory.candidates(target.lemma, target.pos)
            self.candidates.append(senses)
            self.gold.append({sense for sense in senses if inventory.keys[sense] in target.keys})
            if 0 < len(self.gold[-1]) < len(senses):
                places[target.lemma, target.pos].append(place)
        steps = ((of_word, -(-len(of_word) // most) if most else 1) for of_word in places.values())
        self.scored = [place for of_word, step in steps for place in of_word[::step]]

    def accuracies(self, model: SenseModel) -> tuple[float, float, float]:
        """Return three percentages: accuracy, accuracy on senses but the first, and macro F1."""
        chosen: list[int | None] = []
        for targets, states in self.vectors:
            candidates = self.candidates[len(chosen) : len(chosen) + len(targets)]
            chosen += best_senses(model.rank(bare_mentions(candidates), states.numpy()))
        right = {place: 100 * (chosen[place] in self.gold[place]) for place in self.scored}
        rare = (right[p] for p in self.scored if self.candidates[p][0] not in self.gold[p])
        macro = macro_f1([chosen[p] for p in self.scored], [self.gold[p] for p in self.scored])
        return fmean(right.values()), fmean(rare), 100 * macro


def development_spec(model: str, method: Method | None = None) -> TableSpec:
    """Describe an uncalibrated table that learns nothing from held-out SemCor."""
    return TableSpec(model=model, method=method, calibrated=False, for_validation=True)


def development_sets(model: SenseModel, names: list[str]) -> dict[str, Development]:
    sets = {
        "held-out SemCor": lambda: Development(model, Validation().test(scanner_of(model))),
        "MASC": lambda: Development(model, masc(model, development=True)),
        "SemEval-2007": lambda: Development(model, standard_set(model, "semeval2007"), most=None),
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
    parser.add_argument("constants", nargs="*", help="NAME=VALUE, of smoothing_maps.Constants")
    options = parser.parse_args()

    names = ["held-out SemCor", "MASC", "SemEval-2007"]
    sets = development_sets(build(development_spec(options.model)), names)
    wanted = {sense for data in sets.values() for senses in data.candidates for sense in senses}

    print("Accuracy, and in brackets that where the gold is not the first sense, and macro F1")
    print("", *(f"{name} ({len(data.scored):,})" for name, data in sets.items()), sep="\t")
    for name, method in (changed(options.constants) if options.constants else steps()).items():
        model = build(development_spec(options.model, method))
        model.prepare(wanted)
        scores = (data.accuracies(model) for data in sets.values())
        cells = ("{:.1f} ({:.1f}, {:.1f})".format(*three) for three in scores)
        print(name, *cells, sep="\t", flush=True)


if __name__ == "__main__":
    main()
