"""Which words are English, and which passages are not."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cache
from itertools import pairwise

from lmms_pl.inventory.inventory import Inventory
from lmms_pl.inventory.morphology import lemmas_of
from lmms_pl.languages.language import Token

# A passage is foreign if so many of its words are unknown, and another language is so much
# likelier, in nats. `benchmarks.foreign` measures what these let through.
_UNKNOWN_SHARE = 0.1
_MARGIN = 12.0
_LEAST_WORDS = 2
_QUOTES = ('"', "«", "»", "„")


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

    def foreign(self, tokens: Sequence[Token]) -> Iterator[int]:
        """The places of a sentence that is in another language, or of its quotations that are."""
        marks = [place for place, token in enumerate(tokens) if token.text in _QUOTES]
        parts = [range(start + 1, end) for start, end in pairwise([-1, *marks, len(tokens)])]
        found = [part for part in parts if self._is_foreign(tokens[part.start : part.stop])]
        yield from (place for part in found for place in part)

    def _is_foreign(self, tokens: Sequence[Token]) -> bool:
        words = [token for token in tokens if token.text.isalpha()]
        # An unknown name says nothing of the language around it.
        unknown = sum(not word.text[0].isupper() and not self._knows(word) for word in words)
        if len(words) < _LEAST_WORDS or unknown < _UNKNOWN_SHARE * len(words):
            return False
        import py3langid  # slow to load, and seldom reached

        likelihoods = dict(py3langid.rank(" ".join(token.text for token in tokens)))
        return bool(max(likelihoods.values()) - likelihoods["en"] > _MARGIN)

    def _knows(self, word: Token) -> bool:
        """As a word, and not only as a name: German's `mit` is no `MIT`."""
        return self.is_common(word.text) or self.is_common(word.lemma)


@cache
def _function_words() -> set[str]:
    from spacy.lang.en.stop_words import STOP_WORDS  # slow to import

    return STOP_WORDS | {"shall", "ought", "unto", "thee", "thy", "theirs", "oneself", "amid"}
