"""Sentences with target words, and finding the target that a user's row names."""

import re
from dataclasses import dataclass, field
from typing import NamedTuple

from lmms_pl.lexicon.inventory import Inventory
from lmms_pl.lexicon.keys import PARTS_OF_SPEECH, UNSPACED, normal_word
from lmms_pl.lexicon.morphology import base_forms
from lmms_pl.storage.records import Record

# Words, with their combining accents; and clitics apart from them, as SemCor has them.
_MARKS = r"\u00ad\u0300-\u036f\u05b0-\u05bd\u064b-\u065f\u0900-\u0963\u0966-\u0dff"
_LETTER = rf"(?:[^\W_{UNSPACED}]|[{_MARKS}])"
_TOKEN = re.compile(
    rf"{_LETTER}+?(?=n['\u2019]t\b)|n['\u2019]t\b|['\u2019](?:s|re|ve|ll|d|m)\b|{_LETTER}+|[^\s_]",
    re.IGNORECASE,
)
# In scripts without spaces, a few letters count as one word, or else a stop would outweigh them.
_WORD = re.compile(rf"[{UNSPACED}]{{1,6}}|{_TOKEN.pattern}", re.IGNORECASE)
# A target, and the punctuation of its sentence that was copied with it. `C++`, `.NET`, `401(k)`
# and `U.S.` keep theirs.
_PUNCTUATED = re.compile(r"""(["'(\[]*)(.+?(?:\.\w\.|\(\w+\))?)[.,;:!?"')\]]*""", re.DOTALL)


class Target(NamedTuple):
    """The words `start` to `end` (exclusive) of a sentence, which need a vector."""

    start: int
    end: int
    id: str = ""
    lemma: str = ""
    pos: str | None = None
    keys: tuple[str, ...] = ()  # the right senses, where they are known


@dataclass
class Sentence:
    document: str
    position: int  # among the sentences of its document
    words: list[str] = field(default_factory=list)
    targets: list[Target] = field(default_factory=list)

    def add(self, token: str) -> tuple[int, int]:
        """Append a token's words, and return their span. Spaces and underscores separate words.

        >>> sentence = Sentence("a01", 0, ["It"])
        >>> sentence.add("took_place"), sentence.words
        ((1, 3), ['It', 'took', 'place'])
        """
        start = len(self.words)
        self.words += token.replace("_", " ").split() or [token.strip()]
        return start, len(self.words)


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
    """Return a word in lower case, and every form that it may be an inflection of."""
    bases = (base for pos in PARTS_OF_SPEECH for base in base_forms(word, pos, inventory))
    return {word.lower(), *bases}


def unpunctuated(typed: str, inventory: Inventory) -> tuple[str, str]:
    """Strip a word's punctuation, and return the leading punctuation and the bare word.

    A word such as `Dr.` stays whole if it is a lemma.
    """
    word = normal_word(typed)
    found = None if inventory.candidates(word) else _PUNCTUATED.fullmatch(word)
    return (found[1], found[2]) if found else ("", word)
