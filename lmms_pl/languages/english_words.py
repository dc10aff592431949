"""Which words are English."""

from dataclasses import dataclass
from functools import cache

from lmms_pl.inventory.inventory import Inventory
from lmms_pl.inventory.keys import unaccented
from lmms_pl.inventory.morphology import lemmas_of
from lmms_pl.languages.language import Token


@dataclass(frozen=True)
class Vocabulary:
    """The words of an inventory, in any of their forms, and English's function words."""

    inventory: Inventory

    def has(self, word: str) -> bool:
        return word.lower() in function_words() or bool(lemmas_of(word, self.inventory))

    def is_noun(self, word: str) -> bool:
        """Whether it is a noun as it stands, and so is not inflected."""
        return bool(self.inventory.candidates(word, "noun"))

    def is_common(self, word: str) -> bool:
        """Whether it is a word, and not only a name."""
        return self._is_listed(word) or any(map(self._is_listed, lemmas_of(word, self.inventory)))

    def knows(self, word: Token) -> bool:
        """As a word, and not only as a name: German's `mit` is no `MIT`."""
        spellings = word.text, word.lemma, unaccented(word.text)
        return self._is_listed(word.lemma) or any(map(self.is_common, spellings))

    def _is_listed(self, word: str) -> bool:
        """Whether it is a common word as it stands, which is quick to tell."""
        inventory = self.inventory
        return word.lower() in function_words() or any(
            inventory.lemmas[sense].islower() for sense in inventory.candidates(word)
        )


@cache
def function_words() -> set[str]:
    from spacy.lang.en.stop_words import STOP_WORDS  # slow to import

    return STOP_WORDS | {"shall", "ought", "unto", "thee", "thy", "theirs", "oneself", "amid"}
