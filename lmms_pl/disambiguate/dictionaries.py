"""A table for any dictionary, whose vectors are made from its definitions as words need them.

Some dictionaries list each word's commonest sense first, which can be told without annotations.
A word's other senses have grown from that one, so it lies among them: the earlier a sense stands,
the nearer it is to its word's other senses.
"""

import logging
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace
from itertools import compress
from random import Random

import numpy as np

from lmms_pl.disambiguate.definitions import DefinitionEmbedder, predicted_rows
from lmms_pl.lexicon.inventory import Ids, Inventory
from lmms_pl.tables.rows import Floats, LazyRows, NewRows, normalised
from lmms_pl.tables.table import Provenance, SenseTable

log = logging.getLogger(__name__)

# Both were chosen on the Spanish and Dutch parts of ELEXIS.
_DEFINITION_SHARE = 0.45  # of what a definition adds to the word at its head
_ORDER_PRIOR = 0.5  # in logits, times the logarithm of a sense's number

_FEWEST_WORDS, _MOST_WORDS = 20, 100
_FEWEST_SENSES, _MOST_SENSES = 4, 8  # of a word; these tell the most for each definition

# In standard errors. One shuffled dictionary in 44 has so much by chance.
ENOUGH_EVIDENCE = 2.0


def dictionary_table(inventory: Inventory, embedder: DefinitionEmbedder) -> SenseTable:
    """Return a table of a dictionary's senses, in the space of the embedder's table."""
    table = embedder.table

    def vectors(senses: Sequence[int]) -> Floats:
        """The map leans on the word at a gloss's head, which all of a word's senses share."""
        glosses = embedder.glosses.get(inventory, senses)
        whole, head = (normalised(table.space.project(part)) for part in glosses)
        return normalised(embedder.embed(glosses) + _DEFINITION_SHARE * (whole - head))

    numbers = np.ones(len(inventory.keys), np.float32)
    if words := words_to_test(inventory):
        found = vectors([sense for word in words for sense in word])
        by_word = np.split(found, np.cumsum(list(map(len, words)))[:-1])
        if evidence_of_order(by_word) >= ENOUGH_EVIDENCE:
            log.info("%s puts common senses first, so they are favoured.", inventory.name)
            for senses in senses_by_word(inventory):
                numbers[senses] = np.arange(1, len(senses) + 1)
    prior = np.log(numbers) * np.float32(-_ORDER_PRIOR * table.temperature)

    def make(rows: Ids) -> NewRows:
        return predicted_rows(rows, vectors(rows.tolist()), prior[rows])

    options = {**table.provenance.options, "language": inventory.language}
    provenance = Provenance(options | {"inventory": inventory.name}, annotated=[])
    rows = LazyRows(len(inventory.keys), table.space.width, make)
    return replace(table, inventory=inventory, level="sensekey", rows=rows, provenance=provenance)


def senses_by_word(inventory: Inventory) -> list[list[int]]:
    """Return the senses of each lemma in each part of speech, in the inventory's order."""
    words, parts = defaultdict(list), inventory.pos_of[inventory.synset_of].tolist()
    for sense, word in enumerate(zip(map(str.lower, inventory.lemmas), parts, strict=True)):
        words[word].append(sense)
    return list(words.values())


def words_to_test(inventory: Inventory) -> list[list[int]]:
    """Return the first senses of a sample of words, or none if there are too few to tell by."""
    defined = (list(compress(word, inventory.defined[word])) for word in senses_by_word(inventory))
    words = [senses[:_MOST_SENSES] for senses in defined if len(senses) >= _FEWEST_SENSES]
    if len(words) < _FEWEST_WORDS:
        return []
    return Random(0).sample(words, min(len(words), _MOST_WORDS))


def evidence_of_order(words: Sequence[Floats]) -> float:
    """Score how much more central the early senses are, in standard errors of shuffled ones.

    Args:
        words: each one's sense vectors in order, `[senses, width]`, of unit length.
    """
    total = 0.0
    for vectors in words:
        central, early = vectors @ vectors.sum(axis=0), -np.log(np.arange(1, len(vectors) + 1))
        correlation = normalised(central - central.mean()) @ normalised(early - early.mean())
        total += float(correlation) * (len(vectors) - 1) ** 0.5  # which then has a variance of 1
    return float(total / len(words) ** 0.5)
