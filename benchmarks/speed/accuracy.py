"""What speed costs: F1 on ALL with the bundled table in each precision, and with NLTK's Lesk."""

from collections.abc import Sequence
from functools import partial

from nltk.wsd import lesk

from benchmarks.annotated import best_senses, standard_set
from benchmarks.speed import rivals
from benchmarks.speed.setting import Rows, Setting, timed
from lmms_pl import SenseModel, load
from lmms_pl.storage.downloads import fetch
from lmms_pl.storage.sources import SOURCES
from lmms_pl.text.languages.language import Token
from lmms_pl.text.mentions import Mention
from lmms_pl.text.sentences import Sentence

_NLTK_POS = {"noun": "n", "verb": "v", "adj": "a", "adv": "r"}


def measure(setting: Setting) -> Rows:
    """Time each system with its data loaded, given the words' lemmas and parts of speech."""
    models = {
        precision: load(precision=precision) for precision in rivals.precisions(setting.device)
    }
    text, inventory = standard_set(models["32"], "ALL"), models["32"].inventory
    sentences = [sentence for chunk in range(len(text)) for sentence in text.sentences(chunk)]
    targets = [target for sentence in sentences for target in sentence.targets]
    synset_of = [inventory.synset_names[synset] for synset in inventory.synset_of]
    gold = [{synset_of[inventory.ids[key]] for key in target.keys} for target in targets]

    ways = {"NLTK's Lesk": _lesk}
    ways |= {f"precision={name}": partial(_ours, model) for name, model in models.items()}
    for name, way in ways.items():
        way(sentences[:1])
        answers, seconds = timed(way, sentences)
        right = sum(answer in synsets for answer, synsets in zip(answers, gold, strict=True))
        yield f"ALL, {name}", f"F1 {100 * right / len(gold):.2f}, in {seconds:.1f} s"


def _ours(model: SenseModel, sentences: Sequence[Sentence]) -> list[str]:
    inventory, mentions = model.inventory, []
    for sentence in sentences:
        tokens = Token.bare(sentence.words)
        for target in sentence.targets:
            candidates = dict.fromkeys(inventory.candidates(target.lemma, target.pos), 0.0)
            mentions.append(Mention(tokens, target.start, target.end, candidates))
    senses = best_senses(model.rank(mentions))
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
