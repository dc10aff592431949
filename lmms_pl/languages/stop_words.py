"""The words that are taken for grammar, where no pipeline gives parts of speech."""

from functools import cache
from importlib import import_module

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


def is_stop_word(form: str, lemma: str, language: str) -> bool:
    """`form` and `lemma` are in lower case.

    >>> is_stop_word("della", "di", "it"), is_stop_word("giorni", "giorno", "it")
    (True, False)
    """
    stop_words, exceptions = _lists(language)
    return form in stop_words and exceptions.isdisjoint((form, lemma))


@cache
def _lists(language: str) -> tuple[set[str], set[str]]:
    try:
        stop_words = import_module(f"spacy.lang.{language}.stop_words").STOP_WORDS
    except ModuleNotFoundError:
        stop_words = ()
    return set(stop_words), set(_WITH_SENSES.get(language, "").split())
