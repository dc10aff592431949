"""From a word as written to its lemma, by WordNet's rules and its lists of exceptions."""

from lmms_pl.lexicon.inventory import Inventory
from lmms_pl.lexicon.keys import PARTS_OF_SPEECH, normal_lemma

# An ending, and what takes its place.
_ENDINGS = {
    "verb": "s: ies:y es: ed:e ed: ing:e ing:",
    "noun": "s: ses:s xes:x zes:z ches:ch shes:sh men:man ies:y",
    "adj": "er: est: er:e est:e",
    "adv": "",
}
_RULES = {pos: [rule.split(":") for rule in rules.split()] for pos, rules in _ENDINGS.items()}

# In a shorter word, what looks like an ending is part of a function word: his, its, as.
_SHORTEST_INFLECTED = 4


def base_forms(word: str, pos: str, inventory: Inventory) -> list[str]:
    """Return every form that a word may be an inflection of, real or not, irregular ones first."""
    form = word.lower()
    regular = [form.removesuffix(old) + new for old, new in _RULES[pos] if form.endswith(old)]
    return [*inventory.irregular[pos].get(form, []), *regular]


def lemmas_of(word: str, inventory: Inventory) -> list[str]:
    """The inventory's lemmas of which a word may be a form, itself first.

    In a phrase, the first or the last word may be inflected.
    """
    form = normal_lemma(word)
    (first, *rest), (*others, last) = form.split("_"), form.split("_")
    found = [form] if inventory.candidates(form) else []
    for pos in PARTS_OF_SPEECH:
        bases = ["_".join([*others, base]) for base in base_forms(last, pos, inventory)]
        bases += ["_".join([base, *rest]) for base in base_forms(first, pos, inventory)]
        found += [base for base in bases if inventory.candidates(base, pos)]
    return list(dict.fromkeys(found))


def lemma_of(word: str, inventory: Inventory) -> str:
    """The verb or else the noun of which a word is a form. Any other word stays as it is."""
    form = word.lower()
    for pos in ("verb", "noun"):
        lemmas = inventory.irregular[pos].get(form, [])
        if len(form) >= _SHORTEST_INFLECTED and not inventory.candidates(form, pos):
            lemmas = base_forms(form, pos, inventory)
        for lemma in lemmas:
            if inventory.candidates(lemma, pos):
                return lemma
    return word
