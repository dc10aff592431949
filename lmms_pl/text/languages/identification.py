"""Which sentences and quotations are not in the tagger's language."""

import re
from collections.abc import Callable, Sequence
from itertools import pairwise
from math import inf

from lmms_pl.lexicon.keys import UNSPACED
from lmms_pl.lexicon.language_codes import ENGLISH, KNOWN
from lmms_pl.text.languages.english_spelling import function_words
from lmms_pl.text.languages.language import Token

# A passage is foreign if this share of its words is unknown, and another language is likelier by
# this margin, in nats. The identifier goes by runs of letters, so a few borrowed words sway it:
# each known word raises the margin. `benchmarks.foreign` measures what these values let through.
_UNKNOWN_SHARE = 0.1
_MARGIN, _FOR_A_KNOWN_WORD, _FOR_ENGLISH_GRAMMAR = 12.0, 3.0, 10.0
_LEAST_WORDS = 2
_QUOTES = ('"', "«", "»", "„")
_SEVERAL_UNSPACED = re.compile(f"[{UNSPACED}]{{4}}")

# Languages that one sentence cannot tell apart, by langid's codes.
_KIN = [
    set(codes.split()) for codes in ("ar ary arz", "bs hr sr", "id ms", "nb nn no", "zh wuu yue")
]


def foreign_words(
    tokens: Sequence[Token], language: str, knows: Callable[[Token], bool]
) -> dict[int, str]:
    """Map the index of each foreign word of a sentence to the code of its language."""
    marks = [place for place, token in enumerate(tokens) if token.text in _QUOTES]
    parts = (range(start + 1, end) for start, end in pairwise([-1, *marks, len(tokens)]))
    found = ((part, _other(tokens[part.start : part.stop], language, knows)) for part in parts)
    return {place: other for part, other in found if other for place in part}


def advice(other: str, language: str) -> str:
    """What to tell a user whose text is in another language than the tagger's."""
    left = f"was left alone, as this tagger has language={language}"
    if other not in KNOWN:
        return f"Some text seems to be in another language. It {left}."
    return f"Some text seems to be in {KNOWN[other].name}. It {left}. For it, set language={other}."


def _other(tokens: Sequence[Token], language: str, knows: Callable[[Token], bool]) -> str | None:
    words = [token for token in tokens if token.text.isalpha() or _has_vowel_marks(token.text)]
    strange = [word for word in words if not knows(word)]
    # An unknown name says nothing of the language around it.
    unknown = sum(not word.text[0].isupper() for word in strange)
    enough = len(words) >= _LEAST_WORDS or any(_SEVERAL_UNSPACED.match(w.text) for w in words)
    if not enough or unknown < _UNKNOWN_SHARE * len(words):
        return None
    import py3langid  # slow to load, and seldom reached

    text = re.sub(f"(?<=[{UNSPACED}]) ", "", " ".join(token.text for token in tokens))
    likelihoods: dict[str, float] = dict(py3langid.rank(text))
    best = max(likelihoods, key=likelihoods.__getitem__)
    # The identifier lacks a few languages, and would take all their text for some other.
    expected_likelihood = max(
        map(likelihoods.__getitem__, _with_kin(language) & likelihoods.keys()), default=inf
    )
    margin = _MARGIN + _FOR_A_KNOWN_WORD * (len(words) - len(strange))
    if language == ENGLISH:  # unlike Spanish, it shares its function words with no close language
        margin += _FOR_ENGLISH_GRAMMAR * sum(w.text.lower() in function_words() for w in words)
    if likelihoods[best] - expected_likelihood <= margin:
        return None
    return best if best in KNOWN else min(_with_kin(best) & KNOWN.keys(), default=best)


def _has_vowel_marks(word: str) -> bool:
    """Whether a word may have vowel marks, as in Hindi or Thai, which `str.isalpha` rejects."""
    return word[:1].isalpha() and not any(map(str.isascii, word))


def _with_kin(language: str) -> set[str]:
    return next((kin for kin in _KIN if language in kin), {language})
