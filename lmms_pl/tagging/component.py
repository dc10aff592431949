"""The spaCy component `lmms`.

spaCy imports this module whenever it makes any pipeline, so it must stay quick to import.
"""

from bisect import bisect_right
from collections.abc import Iterable, Iterator
from dataclasses import asdict, replace
from operator import itemgetter
from typing import TYPE_CHECKING, Any

from spacy.language import Language
from spacy.tokens import Doc, Span, Token
from spacy.util import minibatch

from lmms_pl.tagging.analysis import Parsed, analyse, sentences_of
from lmms_pl.tagging.words import Candidate, Word

if TYPE_CHECKING:
    from lmms_pl.tagging.annotator import Annotator

_KEY = "lmms"  # in `Doc.user_data`, as plain values, so that a document can be serialised


class SenseComponent:
    """Sets `token._.sense`, `span._.sense`, `doc._.senses` and `doc.spans["senses"]`."""

    def __init__(self, annotator: "Annotator") -> None:
        self._annotator = annotator

    def __call__(self, doc: Doc) -> Doc:
        return next(self.pipe([doc]))

    def pipe(self, docs: Iterable[Doc], batch_size: int = 256) -> Iterator[Doc]:
        for batch in minibatch(docs, batch_size):
            found = self._annotator.words([doc.text for doc in batch], _sentences(batch))
            for doc, words in zip(batch, found, strict=True):
                _annotate(doc, words)
                yield doc


@Language.factory("lmms")
def make_component(
    nlp: Language,
    name: str,
    model: str | None = None,
    table: str | None = None,
    corpus: str | None = None,
    with_semcor: bool = False,
    inventory: str | None = None,
    device: str = "auto",
) -> SenseComponent:
    """Its settings are the arguments of `SenseTagger`."""
    from lmms_pl.tagging.annotator import Annotator
    from lmms_pl.tagging.opening import builder_for

    Doc.set_extension("senses", getter=_senses, force=True)
    Span.set_extension("sense", getter=_sense_of_span, force=True)
    Token.set_extension("sense", getter=_sense_of_token, force=True)
    builder = builder_for(model, table, corpus, with_semcor, inventory, device)
    return SenseComponent(Annotator(builder))


def _sentences(docs: list[Doc]) -> Iterator[Parsed]:
    """By the pipeline's own tags and parse, where it has them."""
    bare = []
    for number, doc in enumerate(docs):
        if all(map(doc.has_annotation, ("POS", "TAG", "LEMMA", "DEP"))):
            offsets = range(len(doc.text) + 1)
            yield from (Parsed(number, own) for own in sentences_of(doc, offsets, offsets[1:]))
        else:
            bare.append(number)
    for place, tokens in analyse(docs[number].text for number in bare) if bare else ():
        yield Parsed(bare[place], tokens)


def _annotate(doc: Doc, words: list[Word]) -> None:
    spans = [doc.char_span(w.start, w.end, label=w.key, alignment_mode="expand") for w in words]
    doc.spans["senses"] = [span for span in spans if span is not None]
    doc.user_data[_KEY] = [asdict(word) for word in words]


def _word(fields: dict[str, Any]) -> Word:
    return replace(Word(**fields), others=tuple(Candidate(**other) for other in fields["others"]))


def _senses(doc: Doc) -> list[Word]:
    return [_word(fields) for fields in doc.user_data.get(_KEY, ())]


def _overlapping(doc: Doc, start: int, end: int) -> Word | None:
    """The first word that has any of these characters."""
    words = doc.user_data.get(_KEY, ())
    place = bisect_right(words, start, key=itemgetter("end"))
    return _word(words[place]) if place < len(words) and words[place]["start"] < end else None


def _sense_of_token(token: Token) -> Word | None:
    return _overlapping(token.doc, token.idx, token.idx + len(token))


def _sense_of_span(span: Span) -> Word | None:
    """That of the span's root, such as `bank` in `the muddy bank`."""
    return _sense_of_token(span.root) if len(span) else None
