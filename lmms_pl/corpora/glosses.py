"""An inventory's glosses, as sentences to encode."""

from collections.abc import Iterable, Iterator
from itertools import groupby

from lmms_pl.corpora.sentence import Sentence, Target
from lmms_pl.corpora.targets import words_of
from lmms_pl.inventory.inventory import Inventory


def gloss_sentences(inventory: Inventory, senses: Iterable[int]) -> Iterator[Sentence]:
    """`lemma - lemma1 , lemma2 - definition` for each sense. A synset has no first lemma.

    Each has two targets: the whole gloss, and then the lemma at its head.
    """
    for sense in senses:
        synset = inventory.synset_of[sense]
        sentence = Sentence(inventory.keys[sense], 0)
        lemma, synonyms = inventory.lemmas[sense], inventory.synonyms[synset].split()
        listed = " , ".join(synonyms)
        sentence.add(f"{lemma} - {listed} -" if lemma else f"{listed} -")
        head = 0, len((lemma or synonyms[0]).replace("_", " ").split())
        sentence.words += _treebank_words(inventory.definitions[synset])
        sentence.targets = [Target(0, len(sentence.words)), Target(*head)]
        yield sentence


def shared_gloss_sentences(inventory: Inventory, senses: Iterable[int]) -> Iterator[Sentence]:
    """`lemma1 , lemma2 - definition`, once for each run of senses that have the same synset.

    Each sense has two targets: the whole gloss, and then its own lemma in the list.
    """
    for synset, own in groupby(senses, key=lambda sense: inventory.synset_of[sense]):
        sentence, spans = Sentence(inventory.synset_names[synset], 0), dict[str, tuple[int, int]]()
        for lemma in (synonyms := inventory.synonyms[synset].split()):
            spans.setdefault(lemma.lower(), sentence.add(lemma))
            sentence.add(",")
        sentence.words[-1:] = ["-", *words_of(inventory.definitions[synset])]
        for sense in own:
            head = spans[(inventory.lemmas[sense] or synonyms[0]).lower()]
            sentence.targets += [Target(0, len(sentence.words)), Target(*head)]
        yield sentence


def _treebank_words(definition: str) -> list[str]:
    from nltk import word_tokenize  # slow to import, and not needed once glosses are cached

    words: list[str] = word_tokenize(definition, preserve_line=True)
    return words
