"""CoarseWSD-20, brought in as a user's CSV files.

python -m benchmarks.own_senses bert-base-uncased

The glossary defines each sense by nothing but its Wikipedia title, such as `crane (bird)`.
With `--development` it scores a sample of the training sets, which are skewed as the test sets are.
"""

import argparse
import csv
import random
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from pathlib import Path
from tempfile import TemporaryDirectory

from benchmarks import lacking
from benchmarks.annotated import scanner_of
from lmms_pl import TableSpec, build
from lmms_pl.builder.methods.lmms import Lmms
from lmms_pl.builder.methods.smoothed import Smoothed
from lmms_pl.corpora.all_words import SemCor
from lmms_pl.corpora.coarsewsd import CoarseWsd
from lmms_pl.corpora.user import UserCorpus
from lmms_pl.evaluate.wsd import Wsd
from lmms_pl.lexicon.glossary import Glossary
from lmms_pl.storage.downloads import fetch
from lmms_pl.storage.sources import SOURCES

COLUMNS = "text", "target", "sense", "start"
DEVELOPMENT_SENTENCES = 2000


def rows(corpus: CoarseWsd) -> Iterator[tuple[str, str, str, int]]:
    for sentence in corpus:
        (target,) = sentence.targets
        start = sum(len(word) + 1 for word in sentence.words[: target.start])
        yield " ".join(sentence.words), target.lemma, target.keys[0], start


def written(path: Path, columns: Sequence[str], body: Iterable[Sequence[object]]) -> Path:
    with path.open("w", encoding="utf-8", newline="") as file:
        csv.writer(file).writerows([columns, *body])
    return path


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("model", help="a name, a Hugging Face id, or a folder")
    parser.add_argument("--development", action="store_true")
    options = parser.parse_args()
    shots = list(rows(CoarseWsd(sorted(fetch(SOURCES["coarsewsd20-nshot"]).glob("set1/*_10")))))
    firsts = {row[2]: row for row in reversed(shots)}
    titles = [(s, word, s.partition("_")[2].replace("_", " ")) for _, word, s, _ in firsts.values()]
    scored = list(rows(CoarseWsd(part="train" if options.development else "test")))
    if options.development:
        unseen = sorted(set(scored) - set(shots))
        scored = random.Random(0).sample(unseen, DEVELOPMENT_SENTENCES)

    with TemporaryDirectory() as temporary:
        folder = Path(temporary)
        test = written(folder / "test.csv", COLUMNS, scored)
        balanced = written(folder / "ten.csv", COLUMNS, shots)
        one = UserCorpus(written(folder / "one.csv", COLUMNS, firsts.values()))
        glossary = Glossary(written(folder / "g.csv", ("sense", "lemmas", "definition"), titles))
        cases = {
            "ten examples": (UserCorpus(balanced), None, test),
            "one example": (one, None, test),
            "one example and the glossary": (one, glossary, test),
            "the glossary alone": (SemCor(), glossary, test),
            "the same, scored on the ten examples": (SemCor(), glossary, balanced),
        }
        specs = {
            name: TableSpec(model=options.model, corpus=corpus, inventory=inventory)
            for name, (corpus, inventory, _) in cases.items()
        }
        print("Accuracy", "smoothed", "lmms-sp profile=sum-last4", sep="\t")
        for name, (*_, data) in cases.items():
            methods = Smoothed(), Lmms(profile="sum-last4")
            runs = (Wsd(replace(specs[name], method=method), data).run() for method in methods)
            scores = (run.metrics[f"wsd/{data.stem}/f1"] for run in runs)
            print(name, *(f"{score:.1f}" for score in scores), sep="\t", flush=True)
        for name in ("ten examples", "the glossary alone"):
            print(f"\nConfidence, from {name}")
            model = build(specs[name])
            lacking.report(model, scanner_of(model).test(UserCorpus(test, labelled=False)))


if __name__ == "__main__":
    main()
