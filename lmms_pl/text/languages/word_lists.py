"""Lemmas and stop words, for the languages that have no spaCy pipeline."""

import re
from functools import cache
from importlib import import_module

from lmms_pl.text.languages.cleaning import is_hiragana

# simplemma gives a form only one lemma, so `ratones` is a verb's and not the plural of `ratón`.
# These give the others: by part of speech, an ending and what takes its place.
_ENDINGS = {
    "de": {"noun": "e: en: n: s: er:", "verb": "e:en t:en"},
    "es": {
        "noun": "s: es: ones:ón ces:z",
        "adj": "a:o as:o s: es:",
        "verb": "a:ar an:ar e:er e:ir ado:ar ada:ar ados:ar adas:ar ido:er ido:ir",
    },
    "fr": {
        "noun": "s: x: aux:al",
        "adj": "s: e: es:",
        "verb": "e:er ent:er é:er ée:er és:er i:ir ie:ir du:dre due:dre dus:dre",
    },
    "it": {
        "noun": "i:o i:e e:a chi:co che:ca",
        "adj": "a:o e:o i:o i:e",
        "verb": "a:are e:ere ato:are ata:are",
    },
    "nl": {"noun": "s: en: llen:l tten:t kken:k", "adj": "e:", "verb": "t:en"},
    "pt": {
        "noun": "s: es: ões:ão ais:al",
        "adj": "a:o as:o s:",
        "verb": "a:ar am:ar e:er e:ir ado:ar ada:ar ido:er ido:ir",
    },
    # Japanese has no other lemmatiser. These are the ends of stems, which its grammar follows.
    "ja": {
        "verb": """わ:う い:う っ:う か:く き:く い:く っ:く が:ぐ ぎ:ぐ い:ぐ さ:す し:す
            た:つ ち:つ っ:つ に:ぬ ん:ぬ ば:ぶ び:ぶ ん:ぶ ま:む み:む ん:む ら:る り:る っ:る""",
        "adj": "く:い かっ:い",
    },
}
# Articles, prepositions and particles that are written as part of a word.
_JOINED_GRAMMAR = {
    "ar": "^و?(?:[بك]?ال|لل)",
    "ko": "(?:에서|에게|으로|까지|부터|[은는이가을를의에와과도로만])$",
}
_SIMPLEMMA_CODES = dict.fromkeys(("bs", "hr", "sr"), "hbs")

# spaCy's lists of stop words have some plain nouns, verbs and adjectives, which have these lemmas.
_WITH_SENSES = {
    "de": """beispiel bekannt besser dasein ehrlich ende gehen gross groß gut hoch jahr klein kommen
        kurz lang leicht machen mann mensch mittel möglich natürlich nehmen neu recht richtig sagen
        satt schlecht tag teil uhr wahr weit zeit""",
    "es": """acuerdo afirmar agregar anterior asegurar añadir breve bueno claro comentar conocer
        conseguir considerar creer cuenta dar decir dejar diferente día encontrar estado existir
        explicar expresar final gran grande hablar hacer hecho indicar informar lado largo llegar
        llevar manera manifestar mayor medio mejor mencionar modo nuevo parecer parte pasado peor
        poner posible propio próximo quedar querer realizar saber seguir señalar siguiente tarde
        temprano total tratar usar ver verdad verdadero último""",
    "fr": """antérieur différent dire direct effet façon gens juste laisser nombreux nouveau ouvert
        ouvrir parler penser permettre possible proche rendre reste rester retour savoir semblable
        sembler spécifique suffire suivant suivre tenir""",
    "it": """anno attesa bravo casa caso cima città conclusione consiglio cortesia cosa dire
        diventare esempio fare fatto favore fine forza futuro generale giorno governo grande gruppo
        lasciare lato lavoro lontano lungo luogo mancanza mese mezzo ministro modo momento mondo
        nazionale nuovo paese parte peccato persona piede pieno possedere posto presa recente
        registrazione scopo sembrare tempo titolo trovare ultimo uomo vita volta""",
    "nl": "eigen geven klaar lang mogelijk vrij",
    "pl": "cały kierunek możliwy rok sposób",
    "pt": """apoiar apoio apontar baixo breve caminho certeza coisa comprido conhecido conselho
        corrente direita dizer estado exemplo falta favor fazer final forma geral grande grupo
        iniciar lado ligar local lugar maior maioria meio menor mês momento máximo novo nível número
        parecer parte pegar ponto posição possível povo próximo querer questão quieto relação saber
        sistema tarde tempo tentar tipo usar valor área último""",
}


def usual_lemma(word: str, language: str) -> str:
    """A word's likeliest lemma, in lower case.

    >>> usual_lemma("opgericht", "nl"), usual_lemma("Guri", "so")
    ('oprichten', 'guri')
    """
    import simplemma  # slow to import

    is_listed = word and _has_word_list(code := _SIMPLEMMA_CODES.get(language, language))
    lemma = simplemma.lemmatize(word, code) if is_listed else word
    return lemma.lower().replace("_", "")  # `_` separates a Dutch verb from its particle


def base_forms(word: str, pos: str, language: str) -> list[str]:
    """Return every form that a word may be an inflection of, real or not, likeliest first.

    >>> base_forms("ratones", "noun", "es")[-1], base_forms("食べ", "verb", "ja")[-1]
    ('ratón', '食べる')
    """
    form, rules = word.lower(), _rules(language, pos)
    found = [form.removesuffix(old) + new for old, new in rules if form[1:].endswith(old)]
    if (language, pos) == ("ja", "verb") and is_hiragana(form[-1:]):
        found.append(f"{form}る")
    if language in _JOINED_GRAMMAR:
        found.append(re.sub(_JOINED_GRAMMAR[language], "", form) or form)
    return [usual_lemma(word, language), *found]


def is_stop_word(form: str, lemma: str, language: str) -> bool:
    """Whether a word is a stop word that has no senses. `form` and `lemma` are in lower case.

    >>> is_stop_word("della", "di", "it"), is_stop_word("giorni", "giorno", "it")
    (True, False)
    """
    stop_words, exceptions = _lists(language)
    return form in stop_words and exceptions.isdisjoint((form, lemma))


@cache
def _has_word_list(code: str) -> bool:
    from simplemma.strategies.dictionaries.dictionary_factory import SUPPORTED_LANGUAGES

    return code in SUPPORTED_LANGUAGES


@cache
def _rules(language: str, pos: str) -> list[list[str]]:
    return [rule.split(":") for rule in _ENDINGS.get(language, {}).get(pos, "").split()]


@cache
def _lists(language: str) -> tuple[set[str], set[str]]:
    try:
        stop_words = import_module(f"spacy.lang.{language}.stop_words").STOP_WORDS
    except ModuleNotFoundError:
        stop_words = ()
    return set(stop_words), set(_WITH_SENSES.get(language, "").split())
