"""Sentences, lemmas, parts of speech and dependencies, from spaCy."""

from collections.abc import Iterable, Iterator, Sequence
from functools import cache
from typing import TYPE_CHECKING, NamedTuple

from lmms_pl.errors import DownloadError
from lmms_pl.inventory.keys import normal_word
from lmms_pl.tagging.batches import batches
from lmms_pl.tagging.cleaning import passages
from lmms_pl.threads import one_at_a_time

if TYPE_CHECKING:
    from spacy.language import Language
    from spacy.tokens import Doc

PIPELINE = "en_core_web_sm"

_BATCH_CHARACTERS = 40_000


class Token(NamedTuple):
    text: str  # cleaned
    start: int  # in the text as it was given
    end: int
    lemma: str  # in lower case
    pos: str  # Universal
    tag: str  # Penn
    dependency: str
    head: int  # a place in its sentence
    entity: str


class Parsed(NamedTuple):
    """One sentence."""

    document: int  # the place of its text among those that were given
    tokens: list[Token]


@cache
def pipeline() -> "Language":
    import spacy  # slow to import

    if not spacy.util.is_package(PIPELINE):
        raise DownloadError(
            f"Plain text needs spaCy's English: python -m spacy download {PIPELINE}"
        )
    return spacy.load(PIPELINE)


def analyse(texts: Iterable[str]) -> Iterator[Parsed]:
    nlp = pipeline()
    cleaned = ((passage, n) for n, text in enumerate(texts) for passage in passages(text))
    for batch in batches(cleaned, lambda item: len(item[0].text), _BATCH_CHARACTERS):
        with one_at_a_time(), nlp.memory_zone():  # or else its vocabulary grows with the input
            docs = nlp.pipe(passage.text for passage, _ in batch)
            found = [
                Parsed(document, tokens)
                for doc, (passage, document) in zip(docs, batch, strict=True)
                for tokens in sentences_of(doc, passage.starts, passage.ends)
            ]
        yield from found


def sentences_of(doc: "Doc", starts: Sequence[int], ends: Sequence[int]) -> Iterator[list[Token]]:
    """`starts` and `ends` give the offsets that each character of the document stands for."""
    for sentence in doc.sents:
        kept = [token for token in sentence if not token.is_space]
        places = {token.i: place for place, token in enumerate(kept)}
        yield [
            Token(
                normal_word(token.text),
                starts[token.idx],
                ends[token.idx + len(token) - 1],
                normal_word(token.lemma_).lower(),
                token.pos_,
                token.tag_,
                token.dep_,
                places.get(token.head.i, place),
                token.ent_type_,
            )
            for place, token in enumerate(kept)
        ]
