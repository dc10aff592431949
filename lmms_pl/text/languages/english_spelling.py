"""Which words are English, and the standard spelling of headlines and informal words."""

import re
from dataclasses import dataclass
from functools import cache, partial

from lmms_pl.lexicon.inventory import Inventory
from lmms_pl.lexicon.keys import unaccented
from lmms_pl.lexicon.morphology import lemmas_of
from lmms_pl.text.languages.cleaning import IsWord, Passage
from lmms_pl.text.languages.language import Token

# Real words that spaCy takes for contractions without their apostrophes.
ALSO_WORDS = ("cant", "id", "wed", "wont")

_SPOKEN = {
    **{"gonna": "going to", "gotta": "have to", "hafta": "have to", "wanna": "want to"},
    **{"kinda": "kind of", "sorta": "sort of", "outta": "out of", "lotta": "lot of"},
    **{"coulda": "could have", "shoulda": "should have", "woulda": "would have"},
    **{"lemme": "let me", "gimme": "give me", "dunno": "don't know", "y'all": "you all"},
    **{"'cause": "because", "cuz": "because", "'em": "them", "'til": "until", "'bout": "about"},
    **{"'tis": "it is", "'twas": "it was", "c'mon": "come on", "ol'": "old", "'n'": "and"},
}
_SPOKEN_FORM = re.compile(rf"(?<![\w'])(?:{'|'.join(_SPOKEN)})(?![\w'])", re.IGNORECASE)
_NO_APOSTROPHE = re.compile(
    r"\b(?:(?:cant|wont)\b(?! (?:to|of)\b)"
    r"|(?:id|wed)(?= (?:be|better|have|just|like|love|never|rather|say|recommend)\b))",
    re.IGNORECASE,
)
_BEFORE_A_NOUN = re.compile(
    r"\b(?:an?|the|such|my|your|his|her|its|our|their|user) $", re.IGNORECASE
)
_DROPPED_G = re.compile(r"\b(?P<source>[A-Za-z]{2,30}in)(?:'(?!\w)|\b(?!'))")
_OPEN_QUOTE = re.compile(r"(?<!\w)'\w[^']*(?:\w'\w[^']*)*$")

_WORD = re.compile(r"[^\W\d_]+(?:['.][^\W\d_]+)*")
_LONGEST_HEADLINE = 200  # characters
_LEAST_CAPITALS = 3
# The words that Title Case may leave in lower case.
_SMALL_WORDS = [
    "a",
    "an",
    "and",
    "as",
    "at",
    "but",
    "by",
    "for",
    "from",
    "in",
    "into",
    "nor",
    "of",
    "off",
    "on",
    "or",
    "out",
    "over",
    "the",
    "to",
    "up",
    "vs",
    "with",
]
_TITLES = ("Mr", "Mrs", "Ms", "Miss", "Dr", "Sir")


@dataclass(frozen=True)
class Vocabulary:
    """The words of an inventory, in any of their forms, and English's function words."""

    inventory: Inventory

    def has(self, word: str) -> bool:
        return word.lower() in function_words() or bool(lemmas_of(word, self.inventory))

    def is_noun(self, word: str) -> bool:
        """Whether a word is a noun as written, and so is not inflected."""
        return bool(self.inventory.candidates(word, "noun"))

    def is_common(self, word: str) -> bool:
        """Whether a word, or one of its lemmas, is a common word and not only a name."""
        return self._is_listed(word) or any(map(self._is_listed, lemmas_of(word, self.inventory)))

    def knows(self, word: Token) -> bool:
        """Whether a token is a common word and not only a name: German's `mit` is not `MIT`."""
        spellings = word.text, word.lemma, unaccented(word.text)
        return self._is_listed(word.lemma) or any(map(self.is_common, spellings))

    def _is_listed(self, word: str) -> bool:
        """Whether a word is a common word as written. This is quicker than `is_common`."""
        inventory = self.inventory
        return word.lower() in function_words() or any(
            inventory.lemmas[sense].islower() for sense in inventory.candidates(word)
        )


@cache
def function_words() -> set[str]:
    from spacy.lang.en.stop_words import STOP_WORDS  # slow to import

    return STOP_WORDS | {"shall", "ought", "unto", "thee", "thy", "theirs", "oneself", "amid"}


def respelled(passage: Passage, is_word: IsWord) -> Passage:
    """Return a passage with informal spellings such as `wanna`, `fishin'` and `cant` in full."""
    passage = passage.rewritten(_SPOKEN_FORM, lambda found: _SPOKEN.get(found[0].lower()))
    passage = passage.rewritten(_NO_APOSTROPHE, _with_apostrophe)
    return passage.rewritten(_DROPPED_G, partial(_with_g, is_word))


def in_sentence_case(text: str, vocabulary: Vocabulary) -> str:
    """Lower the case of a text's common words, if it or its first line is in Title Case.

    spaCy would take them for names. The text keeps its length.
    """
    headlines = (_as_headline(part, vocabulary) for part in (text, text.partition("\n")[0]))
    words, letters = next(filter(None, headlines), []), list(text)
    stems = ["", *(word[0].removesuffix("'s") for word in words), ""]
    for word, before, stem, after in zip(words, stems, stems[1:], stems[2:], strict=False):
        # In `Bill Kowalski` the unknown name shows that the first word is one too.
        first_name = after.istitle() and not vocabulary.has(after) and vocabulary.is_noun(stem)
        named = before in _TITLES or first_name or not vocabulary.is_common(stem)
        if before and stem.istitle() and stem.isascii() and not named:
            letters[word.start()] = stem[0].lower()
    return "".join(letters)


def _as_headline(text: str, vocabulary: Vocabulary) -> list[re.Match[str]]:
    """The words of a text that is in Title Case, and otherwise none."""
    if len(text) > _LONGEST_HEADLINE or text.endswith(","):
        return []
    words = list(_WORD.finditer(text))
    lower = [word[0] for word in words if word[0].islower()]
    small = all(word in _SMALL_WORDS for word in lower)
    return words if small and len(words) - len(lower) >= _LEAST_CAPITALS else []


def _with_apostrophe(found: re.Match[str]) -> str | None:
    if _BEFORE_A_NOUN.search(found.string[max(0, found.start() - 8) : found.start()]):
        return None
    return f"{found[0][:-1]}'{found[0][-1]}"


def _with_g(is_word: IsWord, found: re.Match[str]) -> str | None:
    word, marked = found["source"], found[0].endswith("'")
    if marked and is_word(word):  # the mark may close a quotation
        dropped = not _OPEN_QUOTE.search(
            found.string[max(0, found.start() - 200) : found.end() - 1]
        )
    else:
        dropped = marked or (word.islower() and not is_word(word))
    return f"{word}g" if dropped and is_word(f"{word}g") else None
