"""From a word as written to its lemma, by WordNet's rules and its lists of exceptions."""

from lmms_pl.inventory.inventory import Inventory

# An ending, and what takes its place.
_ENDINGS = {
    "verb": "s: ies:y es: ed:e ed: ing:e ing:",
    "noun": "s: ses:s xes:x zes:z ches:ch shes:sh men:man ies:y",
}

# Below this, what looks like an ending is part of a function word: his, its, as.
_SHORTEST_INFLECTED = 4


def lemma_of(word: str, inventory: Inventory) -> str:
    """The verb or else the noun of which a word is a form. Any other word stays as it is."""
    form = word.lower()
    for pos, endings in _ENDINGS.items():
        lemmas = list(inventory.irregular[pos].get(form, []))
        if len(form) >= _SHORTEST_INFLECTED and not inventory.candidates(form, pos):
            rules = (rule.split(":") for rule in endings.split())
            lemmas += [form.removesuffix(old) + new for old, new in rules if form.endswith(old)]
        for lemma in lemmas:
            if inventory.candidates(lemma, pos):
                return lemma
    return word
