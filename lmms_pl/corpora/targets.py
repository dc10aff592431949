"""Where the target of a user's row stands in its text."""

import re
from typing import NamedTuple

from lmms_pl.inventory.inventory import Inventory
from lmms_pl.inventory.keys import PARTS_OF_SPEECH, UNSPACED, normal_word
from lmms_pl.inventory.morphology import base_forms
from lmms_pl.storage.records import Record

# Words, with their combining accents; and clitics apart from them, as SemCor has them.
_MARKS = r"\u00ad\u0300-\u036f\u05b0-\u05bd\u064b-\u065f\u0900-\u0963\u0966-\u0dff"
_LETTER = rf"(?:[^\W_{UNSPACED}]|[{_MARKS}])"
_TOKEN = re.compile(
    rf"{_LETTER}+?(?=n['\u2019]t\b)|n['\u2019]t\b|['\u2019](?:s|re|ve|ll|d|m)\b|{_LETTER}+|[^\s_]",
    re.IGNORECASE,
)
# Where no spaces show the words, a few letters stand for one, or a stop would outweigh them.
_WORD = re.compile(rf"[{UNSPACED}]{{1,6}}|{_TOKEN.pattern}", re.IGNORECASE)
# A target, and the punctuation of its sentence that was copied with it. `C++`, `.NET`, `401(k)`
# and `U.S.` keep theirs.
_PUNCTUATED = re.compile(r"""(["'(\[]*)(.+?(?:\.\w\.|\(\w+\))?)[.,;:!?"')\]]*""", re.DOTALL)


class Located(NamedTuple):
    words: list[str]  # of the text
    spans: list[tuple[int, int]]  # of words, that may be the target
    offsets: list[tuple[int, int]]  # the same spans, in characters


def words_of(text: str) -> list[str]:
    return list(map(normal_word, _WORD.findall(text)))


def locate(row: Record, inventory: Inventory) -> Located:
    """Find `target` in `text`, as written or else inflected, and at `start` if that is given."""
    text, offset = row.text("text"), row.text("start").strip()
    opening, target = unpunctuated(row.word("target"), inventory)
    tokens = list(_TOKEN.finditer(text))
    words = [normal_word(token[0]) for token in tokens]
    wanted = [normal_word(word).lower() for word in _TOKEN.findall(target)]
    starts = list(range(len(words) - len(wanted) + 1)) if wanted else []
    if offset:
        if not re.fullmatch(r"\d{1,12}(\.0+)?", offset):
            raise row.error(f"start must be a number of characters, not {offset[:40]!r}")
        places = int(float(offset)), int(float(offset)) + len(opening)
        starts = [start for start in starts if tokens[start].start() in places]

    for spellings in (lambda word: {word.lower()}, lambda word: forms_of(word, inventory)):
        fits = ((s, (w in spellings(words[i]) for i, w in enumerate(wanted, s))) for s in starts)
        if found := [start for start, each in fits if all(each)]:
            spans = [(start, start + len(wanted)) for start in found]
            return Located(
                words, spans, [(tokens[a].start(), tokens[b - 1].end()) for a, b in spans]
            )
    place = f"at character {offset} of" if offset else "a word of"
    raise row.error(f"the target {target[:40]!r} is not {place} the text")


def forms_of(word: str, inventory: Inventory) -> set[str]:
    """A word, and all that it may be an inflection of."""
    bases = (base for pos in PARTS_OF_SPEECH for base in base_forms(word, pos, inventory))
    return {word.lower(), *bases}


def unpunctuated(typed: str, inventory: Inventory) -> tuple[str, str]:
    """The punctuation before a word, and the word. One such as `Dr.` stays, if it is a lemma."""
    word = normal_word(typed)
    found = None if inventory.candidates(word) else _PUNCTUATED.fullmatch(word)
    return (found[1], found[2]) if found else ("", word)
