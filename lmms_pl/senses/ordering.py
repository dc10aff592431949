"""Whether a dictionary lists each word's commonest sense first, told without any annotation.

A word's other senses have grown from its commonest one, which therefore lies among them. So in
such a dictionary, the earlier a sense stands, the nearer it is to its word's other senses.
"""

from collections import defaultdict
from collections.abc import Sequence
from itertools import compress
from random import Random

import torch
from torch import Tensor
from torch.nn.functional import cosine_similarity

from lmms_pl.inventory.inventory import Inventory

_FEWEST_WORDS, _MOST_WORDS = 20, 100
_FEWEST_SENSES, _MOST_SENSES = 4, 8  # of a word; these tell the most for each definition

# In standard errors. One shuffled dictionary in 44 has so much by chance.
ENOUGH_EVIDENCE = 2.0


def senses_by_word(inventory: Inventory) -> list[list[int]]:
    """The senses of each lemma in each part of speech, in the inventory's order."""
    words, parts = defaultdict(list), inventory.pos_of[inventory.synset_of].tolist()
    for sense, word in enumerate(zip(map(str.lower, inventory.lemmas), parts, strict=True)):
        words[word].append(sense)
    return list(words.values())


def words_to_test(inventory: Inventory) -> list[list[int]]:
    """The first senses of a sample of words. It is empty if there are too few to tell by."""
    defined = (list(compress(own, inventory.defined[own])) for own in senses_by_word(inventory))
    words = [own[:_MOST_SENSES] for own in defined if len(own) >= _FEWEST_SENSES]
    if len(words) < _FEWEST_WORDS:
        return []
    return Random(0).sample(words, min(len(words), _MOST_WORDS))


def evidence_of_order(words: Sequence[Tensor]) -> float:
    """How much more central the early senses are, in standard errors of shuffled ones.

    Args:
        words: each one's sense vectors in order, `[senses, width]`, of unit length.
    """
    total = 0.0
    for vectors in words:
        central, early = vectors @ vectors.sum(dim=0), -torch.arange(1.0, len(vectors) + 1).log()
        correlation = cosine_similarity(central - central.mean(), early - early.mean(), dim=0)
        total += float(correlation) * (len(vectors) - 1) ** 0.5  # which then has a variance of 1
    return float(total / len(words) ** 0.5)
