"""Which words are English."""

from dataclasses import dataclass
from functools import cache

from lmms_pl.inventory.inventory import Inventory
from lmms_pl.inventory.morphology import lemmas_of
from lmms_pl.languages.language import Token


@dataclass(frozen=True)
class Vocabulary:
    """The words of an inventory, in any of their forms, and English's function words."""

    inventory: Inventory

    def has(self, word: str) -> bool:
        return word.lower() in _function_words() or bool(lemmas_of(word, self.inventory))

    def is_noun(self, word: str) -> bool:
        """Whether it is a noun as it stands, and so is not inflected."""
        return bool(self.inventory.candidates(word, "noun"))

    def is_common(self, word: str) -> bool:
        """Whether it is a word, and not only a name."""
        inventory = self.inventory
        senses = (s for lemma in lemmas_of(word, inventory) for s in inventory.candidates(lemma))
        return word.lower() in _function_words() or any(
            inventory.lemmas[s].islower() for s in senses
        )

    def knows(self, word: Token) -> bool:
        """As a word, and not only as a name: German's `mit` is no `MIT`."""
        return self.is_common(word.text) or self.is_common(word.lemma)


@cache
def _function_words() -> set[str]:
    from spacy.lang.en.stop_words import STOP_WORDS  # slow to import

    return STOP_WORDS | {"shall", "ought", "unto", "thee", "thy", "theirs", "oneself", "amid"}
