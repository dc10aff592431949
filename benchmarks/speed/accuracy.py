"""What speed costs: F1 on ALL with the bundled table in each precision, and with NLTK's Lesk."""

from collections.abc import Sequence
from dataclasses import replace

from nltk.wsd import lesk

from benchmarks.annotated import bundled, standard_set
from benchmarks.speed import rivals
from benchmarks.speed.setting import Rows, Setting, timed
from lmms_pl.building.pipeline import Pipeline, Request
from lmms_pl.corpora.sentence import Sentence
from lmms_pl.lightning.runner import Runner
from lmms_pl.storage.downloads import fetch
from lmms_pl.storage.sources import SOURCES

_NLTK_POS = {"noun": "n", "verb": "v", "adj": "a", "adv": "r"}


def measure(setting: Setting) -> Rows:
    """Each gets the words' lemmas and parts of speech, and has loaded its data."""
    pipeline = bundled()
    text, inventory = standard_set(pipeline, "ALL"), pipeline.inventory
    sentences = [sentence for chunk in range(len(text)) for sentence in text.sentences(chunk)]
    targets = [target for sentence in sentences for target in sentence.targets]
    synset_of = [inventory.synset_names[synset] for synset in inventory.synset_of]
    gold = [{synset_of[inventory.ids[key]] for key in target.keys} for target in targets]

    ways = {"NLTK's Lesk": _lesk}
    for precision in rivals.precisions(Runner().device):
        own = replace(pipeline, runner=Runner(precision=precision))
        ways[f"precision={precision}"] = lambda text, own=own: _ours(own, text)
    for name, way in ways.items():
        way(sentences[:1])
        answers, seconds = timed(way, sentences)
        right = sum(answer in own for answer, own in zip(answers, gold, strict=True))
        yield f"ALL, {name}", f"F1 {100 * right / len(gold):.2f}, in {seconds:.1f} s"


def _ours(pipeline: Pipeline, sentences: Sequence[Sentence]) -> list[str]:
    inventory = pipeline.inventory
    candidates = [inventory.candidates(t.lemma, t.pos) for s in sentences for t in s.targets]
    senses = pipeline.fit(Request()).disambiguate(pipeline.encoder.encode(sentences), candidates)
    return [inventory.synset_names[inventory.synset_of[sense]] for sense in senses]


def _lesk(sentences: Sequence[Sentence]) -> list[str]:
    import nltk
    from nltk.corpus import wordnet

    nltk.data.path.append(str(fetch(SOURCES["wordnet"]).resolve().parents[1]))
    return [
        lesk(sentence.words, t.lemma, synsets=wordnet.synsets(t.lemma, _NLTK_POS[t.pos])).name()
        for sentence in sentences
        for t in sentence.targets
    ]
