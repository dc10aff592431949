"""An inventory's glosses, as sentences to encode."""

from collections.abc import Callable, Iterable, Iterator

from lmms_pl.corpora.sentence import Sentence, Target
from lmms_pl.inventory.inventory import Inventory


def gloss_sentences(
    inventory: Inventory, senses: Iterable[int], split: Callable[[str], list[str]] | None = None
) -> Iterator[Sentence]:
    """`lemma - lemma1 , lemma2 - definition` for each sense. A synset has no first lemma.

    Each has two targets: the whole gloss, and then the lemma at its head.

    Args:
        split: gives a definition's words. By default it is NLTK's tokenizer, as in the paper.
    """
    for sense in senses:
        synset = inventory.synset_of[sense]
        sentence = Sentence(inventory.keys[sense], 0)
        lemma, synonyms = inventory.lemmas[sense], inventory.synonyms[synset].split()
        listed = " , ".join(synonyms)
        sentence.add(f"{lemma} - {listed} -" if lemma else f"{listed} -")
        head = 0, len((lemma or synonyms[0]).replace("_", " ").split())
        sentence.words += (split or _treebank_words)(inventory.definitions[synset])
        sentence.targets = [Target(0, len(sentence.words)), Target(*head)]
        yield sentence


def _treebank_words(definition: str) -> list[str]:
    from nltk import word_tokenize  # slow to import, and not needed once glosses are cached

    words: list[str] = word_tokenize(definition, preserve_line=True)
    return words
