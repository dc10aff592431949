"""Of tagged documents, only the sentences that use some senses."""

from collections.abc import Container, Iterator
from dataclasses import replace

from lmms_pl.documents.document import Document
from lmms_pl.tagging.words import TaggedSentence
from lmms_pl.writing.tagged import Tagged


def passages(
    tagged: Tagged, keys: Container[str]
) -> Iterator[tuple[Document, Iterator[TaggedSentence]]]:
    """Each such sentence as a document of its own, with only the words that have those senses."""
    for document, sentences in tagged:
        line, counted = document.line, 0
        for tokens, words in sentences:
            if not (words := [word for word in words if word.key in keys]):
                continue
            start, end = tokens[0].start, tokens[-1].end
            if line and document.verbatim:
                line, counted = line + document.text.count("\n", counted, start), start
            shifted = TaggedSentence(
                [
                    token._replace(start=token.start - start, end=token.end - start)
                    for token in tokens
                ],
                [replace(word, start=word.start - start, end=word.end - start) for word in words],
            )
            yield replace(document.excerpt(start, end), line=line), iter([shifted])
