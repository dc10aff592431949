"""Words that are only exclaimed, as in `Oh dear!`, where none of their senses is meant."""

from collections.abc import Iterable, Sequence
from itertools import takewhile

from lmms_pl.languages.language import Token

_INTERJECTIONS = {"ah", "aw", "o", "oh", "ooh"}
_OATHS = {"christ", "crap", "damn", "dear", "god", "golly", "goodness", "gosh", "gracious"}
_OATHS |= {"heavens", "hell", "jesus", "shit"}
_EVERYDAY_NOUNS = {"boy", "brother", "lord", "man"}  # which take more to be an exclamation
_BESIDE = {"good", "great", "holy", "me", "my", "no", "well"}
_ALL = _INTERJECTIONS | _OATHS | _EVERYDAY_NOUNS | _BESIDE


def is_exclaimed(tokens: Sequence[Token], place: int) -> bool:
    """Whether a word stands in a clause that has only the words of exclamations."""
    if tokens[place].text.lower() not in _ALL:
        return False
    before, after = _words(reversed(tokens[:place])), _words(tokens[place:])
    clause, start, end = {*before, *after}, place - len(before), place + len(after)
    if not (clause <= _ALL and clause & (_OATHS | _EVERYDAY_NOUNS)):
        return False
    lead = {token.text.lower() for token in tokens[max(0, start - 2) : start]}
    if (clause | lead) & _INTERJECTIONS:
        return True
    mark, following, *_ = [*tokens[end : end + 2], None, None]
    if mark is None or any(word[:1].isalnum() for word in lead):
        return False
    opens_a_clause = following is not None and following.pos in ("PRON", "AUX")
    if clause & _OATHS:
        return mark.text == "!" or (mark.text == "," and (opens_a_clause or len(clause) > 1))
    return len(clause) == 1 and (mark.text == "!" or (mark.text == "," and opens_a_clause))


def _words(tokens: Iterable[Token]) -> list[str]:
    """The words as far as the first mark of punctuation."""
    return list(takewhile(lambda word: word[:1].isalnum(), (t.text.lower() for t in tokens)))
