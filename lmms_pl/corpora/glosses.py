"""An inventory's glosses, as sentences to encode."""

from collections.abc import Iterable, Iterator

from lmms_pl.corpora.sentence import Sentence, Target
from lmms_pl.inventory.inventory import Inventory


def gloss_sentences(inventory: Inventory, senses: Iterable[int]) -> Iterator[Sentence]:
    """`lemma - lemma1 , lemma2 - definition` for each sense.

    Each has two targets: the whole gloss, and then the lemma at its head.
    """
    from nltk import word_tokenize  # slow to import, and not needed once glosses are cached

    for sense in senses:
        synset = inventory.synset_of[sense]
        sentence = Sentence(inventory.keys[sense], 0)
        head = sentence.add(inventory.lemmas[sense])
        synonyms = " , ".join(inventory.synonyms[synset].split())
        sentence.add(f"- {synonyms} -")
        sentence.words += word_tokenize(inventory.definitions[synset], preserve_line=True)
        sentence.targets = [Target(0, len(sentence.words)), Target(*head)]
        yield sentence
