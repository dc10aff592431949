"""An inventory made of the user's own senses."""

import logging
import re
from abc import ABC, abstractmethod
from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from lmms_pl.errors import DataError
from lmms_pl.inventory.inventory import ANY_POS, NO_LEXNAME, Inventory
from lmms_pl.inventory.keys import PARTS_OF_SPEECH
from lmms_pl.inventory.language_codes import ENGLISH
from lmms_pl.inventory.relations import Relations, as_links
from lmms_pl.inventory.wordnet import WordNet
from lmms_pl.storage.cache import Cache, digest

log = logging.getLogger(__name__)


class OwnSynset(NamedTuple):
    """One of the user's labels, with the words that can have it."""

    label: str
    lemmas: list[str]  # with underscores for spaces
    definition: str = ""
    parents: Sequence[str] = ()
    pos: str | None = None


class OwnInventory(ABC):
    """An inventory of the user's own senses, with WordNet's lists of irregular forms."""

    @property
    @abstractmethod
    def name(self) -> str: ...

    @abstractmethod
    def entries(self, wordnet: Inventory) -> list[OwnSynset]: ...

    def in_language(self, code: str, wordnet: Inventory) -> Inventory:
        """Its senses as those of a language, for which English's irregular forms may be no use."""
        inventory = _inventory(self.name, self.entries(wordnet), wordnet)
        if code == ENGLISH:
            return inventory
        return replace(inventory, language=code, irregular={pos: {} for pos in PARTS_OF_SPEECH})

    @property
    def at_hand(self) -> bool:
        return WordNet().at_hand

    def load(self, cache: Cache) -> Inventory:
        return self.in_language(ENGLISH, WordNet().load(cache))

    def relations(self, cache: Cache) -> Relations:
        return Relations("none", [], as_links([]), as_links([]))


def _inventory(name: str, entries: list[OwnSynset], wordnet: Inventory) -> Inventory:
    """Each lemma of an entry is a sense, as in WordNet."""
    if not entries:
        raise DataError(f"{name} has no senses.")
    ids = {entry.label: synset for synset, entry in enumerate(entries)}
    pairs = ((lemma, entry) for entry in entries for lemma in entry.lemmas)
    senses = sorted(pairs, key=lambda pair: pair[0].lower())
    keys = [_key(lemma, entry) for lemma, entry in senses]
    if twice := [key for key, count in Counter(keys).items() if count > 1]:
        raise DataError(f"{name} has two senses spelled as {twice[0]}, but for spaces. Rename one.")
    _warn_of_like_labels(name, entries)
    words = {word for lemma, _ in senses for word in lemma.lower().split("_")}
    return Inventory(
        name=name,
        fingerprint=digest(entries),
        keys=keys,
        lemmas=[lemma for lemma, _ in senses],
        synset_of=np.array([ids[entry.label] for _, entry in senses]),
        synset_names=list(ids),
        offsets=[""] * len(entries),
        synonyms=[" ".join(entry.lemmas) for entry in entries],
        definitions=[entry.definition for entry in entries],
        pos_of=np.array([PARTS_OF_SPEECH.index(e.pos) if e.pos else ANY_POS for e in entries]),
        lexname_of=np.full(len(entries), NO_LEXNAME),
        hypernyms=as_links((ids[e.label], ids[parent]) for e in entries for parent in e.parents),
        irregular={
            pos: {form: bases for form, bases in forms.items() if words.intersection(bases)}
            for pos, forms in wordnet.irregular.items()
        },
    )


def _warn_of_like_labels(name: str, entries: list[OwnSynset]) -> None:
    """`Money` beside `money` is more often a slip than a second sense, but it may be meant."""
    spellings = defaultdict(list)
    for entry in entries:
        plain = re.sub(r"[\s_-]+", " ", entry.label.casefold())
        spellings[plain, *entry.lemmas[:1]].append(repr(entry.label))
    if alike := [" and ".join(labels) for labels in spellings.values() if len(labels) > 1]:
        log.warning(
            "In %s, these count as different senses: %s. If they are one, spell them the same.",
            name, "; ".join(alike[:20]),
        )  # fmt: skip


def _key(lemma: str, entry: OwnSynset) -> str:
    """Without spaces, which part the fields of key files and of vector files."""
    label = "_".join(entry.label.split())
    return label if len(entry.lemmas) == 1 else f"{lemma.lower()}%{label}"
