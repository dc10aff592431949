"""The `Language` that reads the text for an inventory."""

from lmms_pl.inventory.inventory import Inventory
from lmms_pl.inventory.language_codes import known_language
from lmms_pl.languages.english import English
from lmms_pl.languages.general import GeneralLanguage
from lmms_pl.languages.language import Language

# Those that have rules of their own.
LANGUAGES: dict[str, Language] = {"en": English()}


def language_of(inventory: Inventory) -> Language:
    code = inventory.language
    return LANGUAGES.get(code) or GeneralLanguage(known_language(code).code)
