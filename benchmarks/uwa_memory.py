"""The peak memory of `corpus=semcor-uwa10`, on a generated corpus of its format and size.

    python -m benchmarks.uwa_memory

It needs WordNet, SemCor and the standard test sets, and runs on Linux. The model is tiny and
random, so the figure is that of all but a real model's weights and sums.
"""

import os
import random
import resource
import subprocess
import sys
from pathlib import Path
from tempfile import TemporaryDirectory
from xml.sax.saxutils import escape, quoteattr

from lmms_pl.lexicon.inventory import Inventory
from lmms_pl.lexicon.keys import PARTS_OF_SPEECH
from lmms_pl.lexicon.wordnet import WordNet
from lmms_pl.storage.cache import Cache
from tests.miniature.models import WORDS, write_model

ANNOTATIONS, SENSES = 867_000, 98_000
SENTENCES_PER_TEXT, WORDS_PER_SENTENCE = 100, 20


def write_corpus(folder: Path, inventory: Inventory) -> Path:
    """Write a random corpus in UWA's format, with one annotation in each sentence."""
    draw = random.Random(0)
    senses = draw.sample(range(len(inventory.keys)), SENSES)
    fillers = [f'<wf lemma="{word}" pos="X">{word}</wf>\n' for word in WORDS]
    path = folder / "semcor+uwa10.data.xml"
    with path.open("w") as data, (folder / "semcor+uwa10.gold.key.txt").open("w") as gold:
        data.write('<corpus lang="en">\n')
        for first in range(0, ANNOTATIONS, SENTENCES_PER_TEXT):
            data.write(f'<text id="d{first}">\n')
            for number in range(first, first + SENTENCES_PER_TEXT):
                sense = senses[number * SENSES // ANNOTATIONS]
                lemma = inventory.lemmas[sense]
                pos = PARTS_OF_SPEECH[inventory.pos_of[inventory.synset_of[sense]]].upper()
                attributes = f'id="s{number}.t0" lemma={quoteattr(lemma)} pos="{pos}"'
                tokens = draw.choices(fillers, k=WORDS_PER_SENTENCE - 1)
                tokens.insert(5, f"<instance {attributes}>{escape(lemma)}</instance>\n")
                data.write(f'<sentence id="s{number}">\n{"".join(tokens)}</sentence>\n')
                gold.write(f"s{number}.t0 {inventory.keys[sense]}\n")
            data.write("</text>\n")
        data.write("</corpus>\n")
    return path


def main() -> None:
    with TemporaryDirectory() as name:
        folder = Path(name)
        corpus = write_corpus(folder, WordNet().load(Cache()))
        options = [
            "corpus=semcor-uwa10",
            f"corpus.path='{corpus}'",
            f"model.name='{write_model(folder / 'tiny-bert')}'",
            "validation.corpus.lemmas=[bank,line,play]",
            "method.glosses=none",
            "trainer.precision=32",
            "trainer.batch_subwords=8192",
            "logger=none",
            f"hydra.run.dir='{folder / 'run'}'",
        ]
        environment = os.environ | {"LMMS_CACHE": str(folder / "cache")}
        subprocess.run([sys.executable, "-m", "lmms_pl", *options], env=environment, check=True)
    peak = resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss * 1024 / 1e9
    print(f"{ANNOTATIONS:,} annotations of {SENSES:,} senses: a peak of {peak:.2f} GB")


if __name__ == "__main__":
    main()
