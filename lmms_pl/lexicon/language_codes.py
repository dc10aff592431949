"""The languages of the multilingual model, by the codes that `language=` takes."""

from typing import NamedTuple

from lmms_pl.storage.errors import ConfigError

ENGLISH = "en"

# Each language's ISO 639-1 code and name; and its code in the Open Multilingual Wordnet, if that
# has 1,500 of its words or more.
_LISTED = """
af Afrikaans afr, am Amharic, ar Arabic arb, as Assamese, az Azerbaijani aze, be Belarusian bel,
bg Bulgarian bul, bn Bengali ben, br Breton, bs Bosnian hbs, ca Catalan cat, cs Czech ces,
cy Welsh cym, da Danish dan, de German deu, el Greek ell, en English eng, eo Esperanto epo,
es Spanish spa, et Estonian est, eu Basque eus, fa Persian fas, fi Finnish fin, fr French fra,
fy Frisian, ga Irish gle, gd Gaelic gla, gl Galician glg, gu Gujarati, ha Hausa, he Hebrew heb,
hi Hindi hin, hr Croatian hrv, hu Hungarian hun, hy Armenian hye, id Indonesian ind,
is Icelandic isl, it Italian ita, ja Japanese jpn, jv Javanese, ka Georgian kat, kk Kazakh,
km Khmer khm, kn Kannada, ko Korean kor, ku Kurdish kur, ky Kyrgyz, la Latin lat, lo Lao,
lt Lithuanian lit, lv Latvian lav, mg Malagasy, mk Macedonian mkd, ml Malayalam, mn Mongolian,
mr Marathi, ms Malay zsm, my Burmese, nb Norwegian nob, ne Nepali, nl Dutch nld, om Oromo, or Odia,
pa Punjabi, pl Polish pol, ps Pashto, pt Portuguese por, ro Romanian ron, ru Russian rus,
sa Sanskrit, sd Sindhi, si Sinhala, sk Slovak slk, sl Slovene slv, so Somali, sq Albanian als,
sr Serbian hbs, su Sundanese, sv Swedish swe, sw Swahili swa, ta Tamil, te Telugu tel, th Thai tha,
tl Tagalog tgl, tr Turkish tur, ug Uyghur, uk Ukrainian ukr, ur Urdu urd, uz Uzbek,
vi Vietnamese vie, xh Xhosa, yi Yiddish, zh Chinese cmn
"""


class KnownLanguage(NamedTuple):
    code: str
    name: str
    omw_code: str | None = None


KNOWN = {row.split()[0]: KnownLanguage(*row.split()) for row in _LISTED.split(",")}


def known_language(typed: object) -> KnownLanguage:
    """The language with this code, which may have a region or capitals, or with this name.

    >>> [known_language(typed).code for typed in ("es", "pt-BR", "Dutch", "deu", "no")]
    ['es', 'pt', 'nl', 'de', 'nb']
    """
    code = str(typed).strip().lower().replace("_", "-").split("-")[0]
    if code in ("no", "false"):  # YAML reads a bare `no` as false
        return KNOWN["nb"]
    for language in KNOWN.values():
        if code in (language.code, language.name.lower(), language.omw_code):
            return language
    listed = ", ".join(f"{language.code} ({language.name})" for language in KNOWN.values())
    raise ConfigError(f"language={typed} is not one of: {listed}.")
