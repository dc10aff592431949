"""An inventory as users consult it: senses by any of their names, and what is known of each."""

from collections.abc import Iterable
from typing import Any

import numpy as np

from lmms_pl.lexicon.inventory import Ids, Inventory
from lmms_pl.lexicon.keys import PARTS_OF_SPEECH, SUPERSENSES, normal_key, supersense_of
from lmms_pl.lexicon.language_codes import ENGLISH
from lmms_pl.storage.errors import ConfigError

# The Collaborative Interlingual Index numbers the synsets of this wordnet from 1: by part of speech
# in this order, and then by offset.
_ILI_WORDNET = "WordNet 3.0", 117_659
_ILI_ORDER = ("adj", "adv", "verb", "noun")

_LEXNAMES = sorted(SUPERSENSES)  # as WordNet 3.0 numbers them in `lexname_of`

_SENSES_REMEMBERED = 2**14


class Dictionary:
    def __init__(self, inventory: Inventory) -> None:
        self.inventory = inventory
        self._ilis = _ili_numbers(inventory.root)
        self._described: dict[int, dict[str, Any]] = {}

    def described(self, sense: int) -> dict[str, Any]:
        """Return the fields of a `Sense`."""
        if (found := self._described.get(sense)) is None:
            if len(self._described) >= _SENSES_REMEMBERED:
                self._described.clear()
            found = self._described[sense] = self._describe(sense)
        return found

    def senses(self, name: str) -> list[int]:
        """The senses with this key or label, or of the synset with this name, offset or ILI."""
        inventory, name = self.inventory, str(name).strip()
        if (synset := inventory.synset(name)) is not None:
            return inventory.senses_in([synset])
        if (sense := inventory.ids.get(normal_key(name))) is not None:
            return [sense]
        if name[:1] == "i" and name[1:].isdecimal() and int(name[1:]) in self._ilis:
            return inventory.senses_in(np.flatnonzero(self._ilis == int(name[1:])))
        listed = self.listed(inventory.senses_of_typed(name.split("%")[0].split(".")[0]))
        hint = f" That word's senses are:{listed}" if listed else ""
        raise ConfigError(f"{inventory.name} has no sense {name!r}.{hint}")

    def first_sense(self, name: str) -> int:
        """Return the sense with this name. For a synset, that is the sense of its first word.

        The first word is the one that gives the synset its name.
        """
        inventory, senses = self.inventory, self.senses(name)
        first, *_ = inventory.synonyms[inventory.synset_of[senses[0]]].split()
        return next((sense for sense in senses if inventory.lemmas[sense] == first), senses[0])

    def listed(self, senses: Iterable[int]) -> str:
        """Format senses for a message, each on a new line."""
        descriptions = map(self.described, dict.fromkeys(senses))
        return "".join(f"\n  {s['key']}  {s['synset']}  {s['gloss']}" for s in descriptions)

    def meaning(self, name: str, below: bool) -> list[int]:
        """Return the senses of a supersense, or of a sense's synset and, if `below`, hyponyms."""
        inventory = self.inventory
        if name in SUPERSENSES and inventory.is_wordnet:
            return [s for s in range(len(inventory.keys)) if self._supersense(s) == name]
        synsets = newest = inventory.synset_of[self.senses(name)]
        lower, upper = inventory.hypernyms
        while below and len(newest := np.setdiff1d(lower[np.isin(upper, newest)], synsets)):
            synsets = np.union1d(synsets, newest)
        return inventory.senses_in(synsets)

    def _describe(self, sense: int) -> dict[str, Any]:
        inventory = self.inventory
        synset, lemma = int(inventory.synset_of[sense]), inventory.lemmas[sense].lower()
        offset, synonyms = inventory.offsets[synset], inventory.synonyms[synset].split()
        lemma = lemma or synonyms[0].lower()  # in English, where the language has no word for it
        return {
            "key": inventory.label(sense),
            "synset": inventory.synset_names[synset],
            "lemma": lemma,
            "pos": inventory.pos(synset),
            "gloss": inventory.gloss(synset),
            "offset": f"{offset[:-1]}-{offset[-1]}" if offset else None,
            "ili": f"i{self._ilis[synset]}" if synset < len(self._ilis) else None,
            "supersense": self._supersense(sense),
            "synonyms": tuple(w for w in synonyms if w.lower() != lemma),
            "hypernyms": tuple(
                inventory.synset_names[parent] for parent in inventory.parents(synset)
            ),
            "examples": tuple(inventory.examples[synset]),
        }

    def _supersense(self, sense: int) -> str | None:
        """Return a sense's supersense. A user's term has that of its first parent."""
        inventory = self.inventory
        if inventory.offsets[synset := int(inventory.synset_of[sense])]:
            if inventory.language == ENGLISH:
                return supersense_of(inventory.keys[sense])
            return _LEXNAMES[int(inventory.lexname_of[synset])]
        above = inventory.parents(synset)[:1] if inventory.is_wordnet else []
        return self._supersense(inventory.senses_in(above)[0]) if above else None


def _ili_numbers(inventory: Inventory) -> Ids:
    """Return each synset's number in the interlingual index. Only WordNet 3.0 has any."""
    if (inventory.name.partition(" in ")[0], len(inventory.offsets)) != _ILI_WORDNET:
        return np.zeros(0, dtype=np.int64)
    order = np.array([_ILI_ORDER.index(pos) for pos in PARTS_OF_SPEECH], np.uint8)
    numbers = np.empty_like(inventory.pos_of)
    numbers[order[inventory.pos_of].argsort(kind="stable")] = np.arange(1, len(numbers) + 1)
    return numbers
