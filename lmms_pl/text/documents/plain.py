"""Plain text, whose wrapped lines are joined into paragraphs."""

import re
import sys
from collections.abc import Iterable, Iterator, Sequence
from itertools import chain, islice, pairwise
from typing import NamedTuple

from lmms_pl.storage.errors import DataError
from lmms_pl.storage.text import LONGEST
from lmms_pl.text.documents.document import Document, Reading

UNITS = ("auto", "line", "paragraph", "file")

_WINDOW = 300  # lines that are judged together

_STOP = r"[.!?…:]['\"\u2019\u201d)\]*_]*(?:\[\w{1,3}\])*"
_ENDS_A_SENTENCE = re.compile(rf"{_STOP}$")
_HAS_A_SENTENCE = re.compile(rf"\w{_STOP}(?:$| +[A-Z'\"\u2018\u201c])")
_ASKS_FOR_MORE = re.compile(r"(?:[,;]|\w-|\b(?:an?|the|of|and|or|to|in|by|with|for|from|at))$")
_FIRST_LETTER = re.compile(r"[\W_]*(\w)")
_LIST_ITEM = re.compile(r"\s*(?:[-*•]|\d{1,2}[.)])\s")

_NARROWEST = 25  # characters; shorter lines are items
_NEARLY = 0.8  # the share of the width that fills a line, as printed letters vary in width


class _Break(NamedTuple):
    in_sentence: bool  # the line before it ends no sentence
    runs_on: bool  # and the next starts in lower case, or this ends in a word such as `the`
    reach: int  # how long the line would be with the next one's first word


def read_text(file: Reading) -> Iterator[Document]:
    lines = (line.removesuffix("\n") for line in file.lines())
    if file.unit == "line" or (file.unit == "auto" and file.path is None and sys.stdin.isatty()):
        yield from (Document(line, n, verbatim=True) for n, line in enumerate(lines, 1))
        return
    marked = continuing(lines)
    if file.unit != "auto":
        pairs = pairwise(chain([""], lines))
        marked = ((b, file.unit == "file" or bool(a.strip() and b.strip())) for a, b in pairs)
    held, first, length = list[str](), 1, 0
    for number, (line, continues) in enumerate(marked, 1):
        if not continues:
            yield Document("\n".join(held), first, verbatim=True)
            held, first, length = [], number, 0
        held.append(line)
        if (length := length + len(line) + 1) > LONGEST + 1:
            raise DataError(
                f"{file.name}, line {first}: the document that starts here is over {LONGEST:,} "
                f"characters. Part it with blank lines, or set {file.group}.unit=line."
            )
    yield Document("\n".join(held), first, verbatim=True)


def continuing(lines: Iterable[str], printed: bool = False) -> Iterator[tuple[str, bool]]:
    r"""Each line, and whether it continues the one before.

    Args:
        printed: the lines are those of a page, and so are known to be wrapped.

    >>> prose = ["We walked for an hour along the", "bank. It was raining."]
    >>> [continues for _, continues in continuing(prose)]
    [False, True]
    >>> [continues for _, continues in continuing(["river bank", "bank loan"])]
    [False, False]
    """
    lines, behind = iter(lines), list[str]()
    while window := list(islice(lines, _WINDOW)):
        # The last window may be too short to judge alone.
        behind = behind[-max(1, _WINDOW - len(window)) :]
        joins = [False, *_joins([line.rstrip() for line in behind + window], printed)]
        yield from zip(window, joins[len(behind) :], strict=True)
        behind = window


def _joins(lines: Sequence[str], printed: bool) -> list[bool]:
    """For each line but the first, whether it continues the one before."""
    breaks = [_between(*pair) for pair in pairwise(lines)]
    lengths = sorted(len(line) for line in lines if line)
    width = lengths[len(lengths) * 9 // 10] if lengths else 0  # a long address may stick out
    inner = [b for b in breaks if b and b.in_sentence]
    if not (printed or _is_wrapped(lines, inner, width)):
        return [False] * len(breaks)
    # With one sentence to a line, of which the long ones are wrapped, a stop still ends an item.
    stops = [b for b in breaks if b and not b.in_sentence]
    flowing = printed or len(stops) <= len(inner) + 1

    def joins(b: _Break) -> bool:
        return b.runs_on or (b.reach > _NEARLY * width and (b.in_sentence or flowing))

    return [b is not None and joins(b) for b in breaks]


def _between(line: str, following: str) -> _Break | None:
    """Describe the break between two lines, or return None if it is certainly intended."""
    if not (line and following) or "\t" in following.strip():
        return None
    ending, letter = line[-40:], _FIRST_LETTER.match(following[:40])
    in_sentence, asks = not _ENDS_A_SENTENCE.search(ending), bool(_ASKS_FOR_MORE.search(ending))
    if _LIST_ITEM.match(following) and not asks:
        return None
    runs_on = in_sentence and (asks or bool(letter and letter[1].islower()))
    return _Break(in_sentence, runs_on, len(line) + 1 + len(following.split(maxsplit=1)[0]))


def _is_wrapped(lines: Sequence[str], inner: Sequence[_Break], width: int) -> bool:
    """Whether the breaks inside sentences come from wrapping, and not from items with no stop."""
    if not inner or width < _NARROWEST:
        return False
    full = sum(b.reach > _NEARLY * width for b in inner) / len(inner)
    running = sum(b.runs_on for b in inner) / len(inner)
    if not any(_HAS_A_SENTENCE.search(line[:1000]) for line in lines):  # such as a transcript
        return len(inner) > 2 and width > 2 * _NARROWEST and all(b.reach > width for b in inner)
    starts = (after for before, after in pairwise(["", *lines]) if after and not before)
    # Lines that were broken by hand are ragged, but their paragraphs start with a capital.
    by_hand = running == 1 and not any(start.lstrip()[0].islower() for start in starts)
    return by_hand or (full >= 2 / 3 and running >= 1 / 2)
