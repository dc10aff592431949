"""Sentences, lemmas, parts of speech and dependencies, from spaCy."""

import shlex
import sys
from collections.abc import Iterable, Iterator, Sequence
from functools import cache
from typing import TYPE_CHECKING

from lmms_pl.errors import DownloadError
from lmms_pl.inventory.keys import normal_word
from lmms_pl.languages.batches import batches
from lmms_pl.languages.cleaning import passages
from lmms_pl.languages.language import Parsed, Token
from lmms_pl.threads import one_at_a_time

if TYPE_CHECKING:
    import spacy
    from spacy.tokens import Doc

_BATCH_CHARACTERS = 40_000


@one_at_a_time()
@cache
def load(name: str) -> "spacy.language.Language":
    """An installed pipeline, loaded once in a process."""
    import spacy  # slow to import

    if not spacy.util.is_package(name):
        command = shlex.join([sys.executable, "-m", "spacy", "download", name])
        raise DownloadError(f"Plain text needs a spaCy pipeline. To install it, run: {command}")
    return spacy.load(name)


def analyse(texts: Iterable[str], name: str) -> Iterator[Parsed]:
    """The sentences of some texts, by the pipeline of this name."""
    nlp = load(name)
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
    """A document's sentences. `starts` and `ends` place its characters in the user's text."""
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
