"""Finding the words of scripts that have no spaces, by the longest that the inventory has."""

import re
from collections.abc import Callable

from lmms_pl.inventory.keys import UNSPACED
from lmms_pl.languages.passage import Passage

_RUN = re.compile(f"[{UNSPACED}]+")
_LONGEST_WORD = 16
_HIRAGANA = re.compile("[\u3041-\u309f]+")


def segmented(passage: Passage, is_word: Callable[[str], bool]) -> Passage:
    """With spaces around each word. Letters that make no word stay together.

    >>> segmented(Passage.of("我去了银行里", 0, 6), {"去", "银", "银行"}.__contains__).text
    '我 去 了 银行 里'
    """
    places: set[int] = set()
    for run in _RUN.finditer(passage.text):
        start = run.start()
        while start < run.end():
            ends = range(min(run.end(), start + _LONGEST_WORD), start, -1)
            end = next((end for end in ends if is_word(passage.text[start:end])), None)
            places.update((start, end) if end else ())
            start = end or start + 1
        places -= set(run.span())
    return passage.spaced(places)


def is_hiragana(word: str) -> bool:
    """Japanese writes its grammar in these letters, whose runs often spell a word by chance."""
    return bool(_HIRAGANA.fullmatch(word))
