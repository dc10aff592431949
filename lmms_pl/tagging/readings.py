"""The senses that a single word may have, and the words that are left alone."""

import unicodedata
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from lmms_pl.inventory.inventory import Inventory
from lmms_pl.inventory.keys import PARTS_OF_SPEECH, pos_of_tag
from lmms_pl.inventory.morphology import base_forms
from lmms_pl.tagging.analysis import Token

# Each sense that a word may have, and the log of the odds against it before the model is heard.
Doubts = dict[int, float]

_FUNCTION_CLASSES = ("ADP", "CCONJ", "DET", "PART", "PRON", "PUNCT", "SCONJ")
_NO_SENSE_IN_WORDNET = ("INTJ", "NUM", "SYM")
_INFLECTED = ("NNS", "NNPS", "VBD", "VBG", "VBN", "VBZ", "JJR", "JJS", "RBR", "RBS")
_PARTICIPLES = ("VBG", "VBN")
_BEFORE_AN_INFINITIVE = ("have", "has", "had", "having", "going")


@dataclass(frozen=True)
class Odds:
    """In logits. Chosen on development data, which `benchmarks.plain_text` scores."""

    other_lemma: float = 1.5  # against a lemma that is not spaCy's
    other_pos: float = 2.0
    participle: float = 1.0  # in place of that, between a participle and an adjective
    capitals: float = 3.0  # against a name, for a word in lower case
    parted: float = 3.0  # against a verb alone, if with its distant particle it is a lemma
    expression: float = 1.0  # for an expression, against its head word alone
    compound: float = 2.0  # in place of that, for a noun, or a verb with its particle
    scattered: float = 2.0  # against either, if spaCy does not parse it as one phrase


def left_alone(tokens: Sequence[Token], place: int, inventory: Inventory) -> bool:
    """WordNet has `a` for ampere and `may` for a month, which they almost never are."""
    token = tokens[place]
    if not inventory.is_wordnet:
        spellings = (inventory.lemmas[sense] for sense in inventory.candidates(token.text))
        if token.text.isupper() and token.text in spellings:  # such as IT
            return False
    elif token.pos in _NO_SENSE_IN_WORDNET or len(token.text) == 1 or is_person(token):
        return True
    return is_function_word(tokens, place)


def is_function_word(tokens: Sequence[Token], place: int) -> bool:
    token, following = tokens[place], [token.tag for token in tokens[place + 1 : place + 2]]
    return (
        token.pos in _FUNCTION_CLASSES
        or token.tag == "MD"
        or (token.pos in ("AUX", "VERB") and token.dependency in ("aux", "auxpass"))
        or (token.text.lower() in _BEFORE_AN_INFINITIVE and following == ["TO"])
    )


def is_person(token: Token) -> bool:
    return token.pos == "PROPN" and token.entity == "PERSON" and not token.text.islower()


def word_senses(tokens: Sequence[Token], place: int, inventory: Inventory, odds: Odds) -> Doubts:
    """In every part of speech and under every lemma, since spaCy may be wrong about both."""
    token = tokens[place]
    readings = list(_readings(token, inventory, odds))
    particles = (t.text for t in tokens[place:] if t.head == place and t.dependency == "prt")
    phrasal = f"{token.lemma}_{next(particles, '')}"
    if tokens[place + 1 :] and tokens[place + 1].dependency != "prt":
        readings.append((phrasal, "verb", -odds.parted))

    doubts: Doubts = {}
    for lemma, pos, doubt in sorted(readings, key=lambda reading: reading[2]):
        for sense in inventory.candidates(lemma, pos):
            doubts.setdefault(
                sense, doubt + odds.capitals * lacks_capitals([token], sense, inventory)
            )
    return doubts


def lacks_capitals(tokens: Sequence[Token], sense: int, inventory: Inventory) -> bool:
    lemma = inventory.lemmas[sense]
    return lemma != lemma.lower() and "".join(token.text for token in tokens).islower()


def _readings(token: Token, inventory: Inventory, odds: Odds) -> Iterator[tuple[str, str, float]]:
    tagged, form, lemma = pos_of_tag(token.pos), token.text.lower(), token.lemma
    if not (inventory.candidates(form) or inventory.candidates(lemma)):
        form, lemma = unaccented(form), unaccented(lemma)
    for pos in PARTS_OF_SPEECH:
        bases, doubt = base_forms(form, pos, inventory), odds.other_pos * (pos != tagged)
        if (pos == "adj" and token.tag in _PARTICIPLES) or (pos, tagged) == ("verb", "adj"):
            doubt = odds.other_pos if inventory.candidates(form, "verb") else odds.participle
        # `boss` is no plural of `bos`.
        inflected = pos == tagged and token.tag in _INFLECTED
        likeliest = [lemma] * (pos == tagged) + ([*bases, form] if inflected else [form, *bases])
        known = [word for word in dict.fromkeys(likeliest) if inventory.candidates(word, pos)]
        for rank, word in enumerate(known):
            further = odds.other_lemma if inflected or word == form else odds.other_pos
            yield word, pos, doubt + bool(rank) * further


def unaccented(word: str) -> str:
    """
    >>> unaccented("naïve café")
    'naive cafe'
    """
    return "".join(c for c in unicodedata.normalize("NFD", word) if not unicodedata.combining(c))
