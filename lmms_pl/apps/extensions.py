"""Senses on a spaCy `Doc`.

They are kept as spaCy keeps any token's extension values: as plain data, under the token's offset.
So they survive serialising, and move with their tokens in `as_doc` and `from_docs`.
"""

from collections.abc import Iterable, Iterator
from dataclasses import asdict, fields
from typing import Any

from spacy.tokens import Doc, Span, SpanGroup, Token

from lmms_pl.lexicon.senses import Candidate, Word

_Stored = dict[str, Any]

# Where version 0.1.0 kept a list of all the words. Users have documents that were saved so.
_LIST_KEY = "lmms"


class JsonWord(Word, dict[str, Any]):
    """A `Word` that is a dictionary of its fields too, so that `Doc.to_json` can write it."""

    def __init__(self, *values: Any, **named: Any) -> None:
        Word.__init__(self, *values, **named)
        dict.__init__(self, asdict(self))

    def __eq__(self, other: object) -> bool:
        return vars(self) == vars(other) if isinstance(other, Word) else dict.__eq__(self, other)

    def __ne__(self, other: object) -> bool:
        return not self == other

    __hash__ = Word.__hash__  # type: ignore[assignment]


class _SenseSpans(SpanGroup):
    """The spans of a document's senses, rebuilt when merging tokens has changed their indices."""

    def __init__(self, doc: Doc) -> None:
        super().__init__(doc, name="senses", spans=list(_spans(doc)))
        self._tokens = len(doc)

    def _refresh(self) -> None:
        if getattr(self, "_tokens", len(self.doc)) != len(self.doc):
            self._tokens = len(self.doc)
            for place, span in zip(range(super().__len__()), _spans(self.doc), strict=False):
                self[place] = span  # type: ignore[index]

    def __len__(self) -> int:
        self._refresh()
        return super().__len__()

    def __getitem__(self, place: int) -> Span:
        self._refresh()
        return super().__getitem__(place)

    def __iter__(self) -> Iterator[Span]:
        return (self[place] for place in range(len(self)))

    def to_bytes(self) -> bytes:
        self._refresh()
        return super().to_bytes()


def register() -> None:
    Doc.set_extension("senses", getter=_words, setter=_set_words, force=True)
    Span.set_extension("sense", getter=_word_of_span, force=True)
    Token.set_extension("sense", getter=_word_of_token, force=True)


def annotate(doc: Doc, words: Iterable[Word]) -> None:
    """Give a document these senses, in place of any that it has."""
    _set_words(doc, [asdict(word) for word in words])
    doc.spans["senses"] = _SenseSpans(doc)


def _key(offset: int) -> Any:
    """The key of `Doc.user_data` for the extension `sense` of the token at an offset."""
    return "._.", "sense", offset, None


def _offsets(doc: Doc) -> list[int]:
    """Return the character offsets at which a word is stored, in order."""
    keys: Iterable[Any] = (
        key for key in doc.user_data if isinstance(key, tuple) and key[:2] == ("._.", "sense")
    )
    return sorted(key[2] for key in keys if key[3] is None)


def _set_words(doc: Doc, words: Iterable[Word | _Stored]) -> None:
    doc.user_data.pop(_LIST_KEY, None)
    for offset in _offsets(doc):
        del doc.user_data[_key(offset)]
    doc.user_data[_key(0)] = None  # `to_json` refuses an attribute that no token has
    for word in words:
        stored = asdict(word) if isinstance(word, Word) else dict(word)
        start, end = stored.pop("start"), stored.pop("end")
        for token in doc.char_span(start, end, alignment_mode="expand") or ():
            offset = max(start, token.idx)  # a merged token may have several words
            place = {"shift": start - offset, "depth": sum(1 for _ in token.ancestors)}
            doc.user_data[_key(offset)] = stored | place


def _migrate(doc: Doc) -> None:
    if _LIST_KEY in doc.user_data:
        _set_words(doc, doc.user_data[_LIST_KEY])


def _words_in(token: Token) -> Iterator[tuple[int, Word]]:
    """The words that a token is part of or holds, each with its depth in the parse."""
    doc = token.doc
    for offset in range(token.idx, token.idx + len(token)):
        if stored := doc.user_data.get(_key(offset)):
            start, text = offset + stored["shift"], stored["text"]
            end = start + len(text)
            # `as_doc` copies the values of all the document's tokens, and may cut through a word.
            whole = start >= 0 and end <= doc[-1].idx + len(doc[-1])
            here = zip(token.text[offset - token.idx :], text[offset - start :], strict=False)
            if whole and all(in_token == in_word for in_token, in_word in here):
                others = tuple(Candidate(**_fields(other, Candidate)) for other in stored["others"])
                word = JsonWord(
                    **_fields(stored, Word) | {"start": start, "end": end, "others": others}
                )
                yield stored["depth"], word


def _fields(stored: _Stored, kind: type[Candidate]) -> _Stored:
    """The fields that were stored, with tuples again where serialising has made lists."""
    values = {field.name: stored[field.name] for field in fields(kind) if field.name in stored}
    return {
        name: tuple(value) if isinstance(value, list) else value for name, value in values.items()
    }


def _words(doc: Doc) -> list[Word]:
    _migrate(doc)
    return list({word.start: word for token in doc for _, word in _words_in(token)}.values())


def _spans(doc: Doc) -> Iterator[Span]:
    for word in _words(doc):
        if span := doc.char_span(word.start, word.end, label=word.key, alignment_mode="expand"):
            yield span


def _word_of_token(token: Token) -> Word | None:
    """A token's `Word`. If several were merged into the token, it is the head, or else the last."""
    _migrate(token.doc)
    found = list(_words_in(token))
    return min(reversed(found), key=lambda pair: pair[0])[1] if found else None


def _word_of_span(span: Span) -> Word | None:
    """The `Word` of the span's root, such as `bank` in `the muddy bank`."""
    return _word_of_token(span.root) if len(span) else None
