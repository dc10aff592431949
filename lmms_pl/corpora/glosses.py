"""An inventory's glosses, as sentences to encode."""

from collections.abc import Iterable, Iterator

from lmms_pl.corpora.sentence import Sentence, Target
from lmms_pl.inventory.inventory import Inventory


def gloss_sentences(inventory: Inventory, senses: Iterable[int]) -> Iterator[Sentence]:
    """`lemma - lemma1 , lemma2 - definition` for each sense. A synset has no first lemma.

    Each has two targets: the whole gloss, and then the lemma at its head.
    """
    from nltk import word_tokenize  # slow to import, and not needed once glosses are cached

    for sense in senses:
        synset = inventory.synset_of[sense]
        sentence = Sentence(inventory.keys[sense], 0)
        lemma, synonyms = inventory.lemmas[sense], inventory.synonyms[synset].split()
        listed = " , ".join(synonyms)
        sentence.add(f"{lemma} - {listed} -" if lemma else f"{listed} -")
        head = 0, len((lemma or synonyms[0]).replace("_", " ").split())
        sentence.words += word_tokenize(inventory.definitions[synset], preserve_line=True)
        sentence.targets = [Target(0, len(sentence.words)), Target(*head)]
        yield sentence
