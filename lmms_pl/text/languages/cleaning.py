"""A clean copy of a text for the model to read, with each character's offset in the original."""

import html
import re
import unicodedata
from collections.abc import Callable, Collection, Iterator
from functools import partial
from itertools import groupby
from typing import NamedTuple

from lmms_pl.lexicon.keys import UNSPACED, normal_word

Replacement = str | Callable[[re.Match[str]], str | None]
IsWord = Callable[[str], bool]

_PARAGRAPH = re.compile(r"\S.*?(?=\n\s*\n|\Z)", re.DOTALL)
# spaCy needs memory and time in proportion to a text, so a long one is cut. The best place is
# after a stop that is no abbreviation's, and then after any stop or any space.
_PASSAGE = re.compile(
    r".{1,4000}(?:\Z|(?<=[a-z]{4})[.!?]\s)|.{1,4000}(?:[.!?]\s|。)|.{1,4000}\s|.{1,4000}",
    re.DOTALL,
)
_RUN = re.compile(rf"[<>|]|[{UNSPACED}]{{1,200}}|[^\s<>|\x00-\x1f\u200b\ud800-\udfff{UNSPACED}]+")

_LONGEST_RUN = 200  # a longer one is data, on which spaCy's tokenizer can take minutes
_LONGEST_ENDING = 4  # letters of a broken name, such as Kowal-ski, that may be a word by chance
_SHOUTED_RUNS = 3  # fewer in capitals are acronyms

_INLINE_TAGS = "a|abbr|b|big|del|em|font|i|ins|mark|s|small|span|strong|sub|u"
_OTHER_TAGS = "blockquote|body|br|center|code|div|h[1-6r]|head|html|li|[ou]l|p|pre|sup|table|t[dhr]"
_ATTRIBUTES = r"""\s[^<>=]{1,200}=(?:"[^"<]*"|'[^'<]*'|[^<>])*+"""
_NOTE = r"\^?\d{1,3}(?:[-,\u2013] ?\d{1,3})*|note \d+|\w+ needed|edit"

# Patterns of markup that is no part of any sentence, each with its replacement.
_MARKUP = {
    r"\x1b\[[\d;]*[a-z]": "",  # a terminal's colours
    r"<(script|style)\b[^<>]*>[^<]*(?:<(?!/?\1)[^<]*)*</\1>|<!--(?:(?!<!--).)*?-->": " ",
    rf"</?(?:{_INLINE_TAGS})(?:{_ATTRIBUTES})?>": "",
    rf"</?(?:{_OTHER_TAGS})\s*/?>|</[a-z][\w:-]*>|<[a-z][\w:-]*{_ATTRIBUTES}>": " ",
    # Markdown's links, and the margin of quoted mail.
    r"!?\[(?=[^\[\]]{1,200}\]\([^()\s]+\))|\]\([^()\s]+\)": "",
    r"(?<![^\n])(?:> ?)+": " ",
    # Footnote marks: in brackets, in superscript, and as plain digits after punctuation.
    rf"\[(?:{_NOTE})\]|(?<=[\w.,;])\[[a-z]\](?![a-z])": " ",
    r"[⁰¹²³⁴-⁹†‡]+": "",
    r"(?<=[a-z]{3}[.,;])\d{1,2}(?=\s|$)": "",
    # Emphasis, and dashes that touch their words.
    r"(?<!\w)_{1,3}(?=[^\s_])|(?<=[^\s_])_{1,3}(?!\w)": "",
    r"(?<![\w*])\*{1,3}(?=[^\W\d])|(?<=[^\W\d])\*{1,3}(?![\w*])": "",
    r"(?<!-)-{2,4}(?!-)|\u2014": " -- ",
}
_ENTITY = re.compile(r"&(?:amp;)?(#\d{1,7}|#[xX][\da-fA-F]{1,6}|[a-zA-Z]\w{1,30});")
_HYPHENATED = re.compile(r"(?P<source>[-\u00ad\u2010](?<=\w.)\s+)(?=(?P<after>\w{1,50}))")
_LAST_WORD = re.compile(r"\w+$")
_AFTER_A_SUSPENDED_HYPHEN = ("and", "or", "to", "nor")  # as in `pre- and post-war`

# Unicode's categories of emoji: symbols, characters too new for this Python, and private ones.
_PICTURES = ("So", "Sk", "Cn", "Co")

_UNSPACED_RUN = re.compile(f"[{UNSPACED}]+")
_LONGEST_WORD = 16
_HIRAGANA = re.compile("[\u3041-\u309f]+")


class Passage(NamedTuple):
    """Some text, and where each of its characters starts and ends in the original."""

    text: str
    starts: list[int]
    ends: list[int]

    @classmethod
    def of(cls, text: str, start: int, end: int) -> "Passage":
        return cls(text[start:end], [*range(start, end)], [*range(start + 1, end + 1)])

    def rewritten(self, pattern: re.Pattern[str], replacement: Replacement) -> "Passage":
        """Return a copy with each match replaced, unless `replacement` returns None for it.

        Each new character stands for all of the match, or for its group `source` if it has one.

        >>> Passage.of("a &amp; b", 0, 9).rewritten(re.compile("&amp;"), "&")
        Passage(text='a & b', starts=[0, 1, 2, 7, 8], ends=[1, 2, 7, 8, 9])
        """
        texts, starts, ends, done = list[str](), list[int](), list[int](), 0
        for match in pattern.finditer(self.text):
            if (new := replacement if isinstance(replacement, str) else replacement(match)) is None:
                continue
            first, last = match.span("source" if "source" in pattern.groupindex else 0)
            kept, done = slice(done, match.start()), match.end()
            texts += self.text[kept], new
            starts += self.starts[kept] + [self.starts[first]] * len(new)
            ends += self.ends[kept] + [self.ends[last - 1]] * len(new)
        if not texts:
            return self
        rest = slice(done, None)
        return Passage(
            "".join(texts) + self.text[rest], starts + self.starts[rest], ends + self.ends[rest]
        )

    def spaced(self, places: Collection[int]) -> "Passage":
        """Return a copy with a space before the character at each of these places.

        >>> Passage.of("abc", 0, 3).spaced({1})
        Passage(text='a bc', starts=[0, 1, 1, 2], ends=[1, 2, 2, 3])
        """
        sources = [n for n in range(len(self.text)) for _ in range(2 if n in places else 1)]
        text = "".join(f" {c}" if n in places else c for n, c in enumerate(self.text))
        return Passage(text, [self.starts[n] for n in sources], [self.ends[n] for n in sources])


def passages(text: str, is_word: IsWord) -> Iterator[Passage]:
    r"""Yield each paragraph, cleaned. Its words are separated by one space or a line break.

    >>> (passage,) = passages("A\tcafe\u0301\U0001f642", bool)
    >>> passage.text[:7], passage.starts[5], passage.ends[5]
    ('A café ', 5, 7)
    """
    for paragraph in _PARAGRAPH.finditer(text):
        for part in _PASSAGE.finditer(text, *paragraph.span()):
            passage = Passage.of(text, *part.span()).rewritten(_ENTITY, _character)
            for pattern, replacement in _MARKUP.items():
                passage = passage.rewritten(re.compile(pattern, re.I | re.S), replacement)
            passage = passage.rewritten(_HYPHENATED, partial(_hyphen, is_word))
            if (passage := _normalised(passage)).text:
                yield passage


def segmented(passage: Passage, is_word: IsWord) -> Passage:
    """Put spaces around the words of unspaced scripts. Letters that make no word stay together.

    >>> segmented(Passage.of("我去了银行里", 0, 6), {"去", "银", "银行"}.__contains__).text
    '我 去 了 银行 里'
    """
    places: set[int] = set()
    for run in _UNSPACED_RUN.finditer(passage.text):
        start = run.start()
        while start < run.end():
            ends = range(min(run.end(), start + _LONGEST_WORD), start, -1)
            end = next((end for end in ends if is_word(passage.text[start:end])), None)
            places.update((start, end) if end else ())
            start = end or start + 1
        places -= set(run.span())
    return passage.spaced(places)


def is_hiragana(word: str) -> bool:
    """Whether a word is all hiragana.

    Japanese writes its grammar in these letters, whose runs often spell a word by chance.
    """
    return bool(_HIRAGANA.fullmatch(word))


def _character(entity: re.Match[str]) -> str | None:
    typed = f"&{entity[1]};"
    return character if len(character := html.unescape(typed)) <= 2 else None


def _hyphen(is_word: IsWord, found: re.Match[str]) -> str | None:
    """Return the replacement for a hyphen before a space, or None to leave both as they are.

    The replacement is empty if the hyphen only broke a word at the end of a line.
    """
    before = _LAST_WORD.findall(found.string[max(0, found.start() - 50) : found.start()])[0]
    after, at_line_end = found["after"], "\n" in found[0]
    if after in _AFTER_A_SUSPENDED_HYPHEN and not is_word(before + after):
        return None
    if found[0][0] == "\u00ad" or (is_word(before + after) and not is_word(f"{before}-{after}")):
        return "" if at_line_end or not (is_word(before) and is_word(after)) else None
    if not at_line_end:
        return None
    ends_a_name = before.istitle() and not is_word(before) and len(after) <= _LONGEST_ENDING
    in_parts = (is_word(after) and not ends_a_name) or not (before.isalpha() and after.islower())
    return "-" if in_parts or is_word(f"{before}-{after}") else ""


def _normalised(passage: Passage) -> Passage:
    """Return a passage with its letters and spaces normalised, and shouting in lower case."""
    runs = [run for run in _RUN.finditer(passage.text) if len(run[0]) <= _LONGEST_RUN]
    characters: list[str] = []
    starts: list[int] = []
    ends: list[int] = []
    for upper, group in groupby(runs, key=lambda run: run[0].isupper()):
        neighbours = list(group)
        shouted = upper and len(neighbours) >= min(_SHOUTED_RUNS, len(runs))
        for run in neighbours:
            space = (
                "\n"
                if "\n" in passage.text[run.end() : run.end() + 3]
                and passage.text[run.end()].isspace()
                else " "
            )
            letters = [(run.end() - 1, run.end(), space)]
            if run[0].isascii() and run[0].isprintable():  # as most are, and need no change
                characters += run[0].lower() if shouted else run[0]
                starts += passage.starts[run.start() : run.end()]
                ends += passage.ends[run.start() : run.end()]
            else:
                letters[:0] = _letters(run)
            for start, end, spelled in letters:
                for character in spelled.lower() if shouted else spelled:
                    if not character.isspace() or (characters and not characters[-1].isspace()):
                        characters.append(character)
                        starts.append(passage.starts[start])
                        ends.append(passage.ends[end - 1])
    return Passage("".join(characters).rstrip(), starts, ends)


def _letters(run: re.Match[str]) -> Iterator[tuple[int, int, str]]:
    """Yield the start, end and normal form of each character, together with its accents.

    An emoji gets spaces around it, to separate it from the word that it touches.
    """
    text = run[0]
    bases = [i for i, c in enumerate(text) if not (i and unicodedata.category(c).startswith("M"))]
    for start, end in zip(bases, [*bases[1:], len(text)], strict=True):
        spelled = normal_word(text[start:end])
        apart = not text[start].isascii() and unicodedata.category(text[start]) in _PICTURES
        yield run.start() + start, run.start() + end, f" {spelled} " if apart else spelled
