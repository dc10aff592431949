"""The languages that can be tagged."""

from lmms_pl.errors import check_choice
from lmms_pl.inventory.inventory import Inventory
from lmms_pl.languages.english import English
from lmms_pl.languages.language import Language

LANGUAGES: dict[str, Language] = {"en": English()}


def language_of(inventory: Inventory) -> Language:
    check_choice("language", inventory.language, LANGUAGES)
    return LANGUAGES[inventory.language]
