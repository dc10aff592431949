"""Sentences, lemmas, parts of speech and dependencies, from spaCy."""

import logging
import re
import shlex
import sys
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from functools import cache
from itertools import pairwise
from typing import TYPE_CHECKING, Any

from lmms_pl.lexicon.keys import normal_word
from lmms_pl.storage.errors import DownloadError
from lmms_pl.storage.gc_pause import collector_paused
from lmms_pl.storage.threads import one_at_a_time, torch_threads
from lmms_pl.text.languages.cleaning import Passage
from lmms_pl.text.languages.language import Parsed, Token, batches

if TYPE_CHECKING:
    import spacy
    from spacy.tokens import Doc, Span

log = logging.getLogger(__name__)

_NON_COMMERCIAL = re.compile(r"\bNC\b|(?i:non-?commercial)")
_OPENING_MARKS = "¿¡—―"  # besides brackets and quotation marks
_LEMMAS_REMEMBERED = 20_000
_BATCH_CHARACTERS = 4_000  # more is no faster, and other threads wait meanwhile


@one_at_a_time()
@cache
@collector_paused()
def load(name: str, whole_words: tuple[str, ...] = ()) -> "spacy.language.Language":
    """An installed pipeline, loaded once in a process. It will not split `whole_words`."""
    import spacy  # slow to import

    from lmms_pl.text.languages.spacy_matmul import multiply_in_torch

    if not spacy.util.is_package(name):
        command = shlex.join([sys.executable, "-m", "spacy", "download", name])
        raise DownloadError(f"Plain text needs a spaCy pipeline. To install it, run: {command}")
    multiply_in_torch(nlp := spacy.load(name))
    tokenizer: Any = nlp.tokenizer
    if whole_words:
        tokenizer.rules = {
            w: rule for w, rule in tokenizer.rules.items() if w.lower() not in whole_words
        }
    return nlp


@cache
def installed_pipeline(language: str) -> str | None:
    """Return the smallest of a language's installed pipelines that anyone may use, if any."""
    import spacy  # slow to import

    names = (f"{language}_core_{text}_{n}" for n in ("sm", "md", "lg") for text in ("news", "web"))
    for name in filter(spacy.util.is_package, names):
        if not _NON_COMMERCIAL.search(credit := credit_for(name)):
            log.info("Text is analysed by %s", credit)
            return name
        log.info("Not using %s, which forbids commercial use.", credit)
    return None


def credit_for(pipeline: str) -> str:
    """Return an installed pipeline's name and licence."""
    import spacy  # slow to import

    meta = spacy.util.get_model_meta(spacy.util.get_package_path(pipeline))
    return f"spaCy's {pipeline}, licence: {meta.get('license') or 'none stated'}"


@one_at_a_time()
@cache
def tokenizer(language: str) -> "spacy.language.Language":
    """A pipeline that only finds words and sentences, by rules."""
    import spacy  # slow to import

    try:
        nlp = spacy.blank(language)
    except ImportError:  # spaCy has no rules for it, or they need another package
        nlp = spacy.blank("xx")
    nlp.add_pipe("sentencizer")
    return nlp


def analyse(
    texts: Iterable[str], nlp: "spacy.language.Language", clean: Callable[[str], Iterable[Passage]]
) -> Iterator[Parsed]:
    """Clean and analyse texts, and yield their sentences."""
    cleaned = ((passage, n, text) for n, text in enumerate(texts) for passage in clean(text))
    for batch in batches(cleaned, lambda item: len(item[0].text), _BATCH_CHARACTERS):
        with _in_bounded_memory(nlp):
            docs = _docs([passage.text for passage, _, _ in batch], nlp)
            found = [
                Parsed(document, [_noting_case(token, text) for token in tokens])
                for doc, (passage, document, text) in zip(docs, batch, strict=True)
                for tokens in sentences_of(doc, passage.starts, passage.ends)
            ]
        yield from found


@contextmanager
def _in_bounded_memory(nlp: "spacy.language.Language") -> Iterator[None]:
    """Keep a pipeline's vocabulary and its lemmatizer's cache from growing with the input."""
    with one_at_a_time(), torch_threads(1), nlp.memory_zone():
        yield
        for _, component in nlp.pipeline:
            if len(lemmas := getattr(component, "cache", {})) > _LEMMAS_REMEMBERED:
                lemmas.clear()


def _docs(texts: list[str], nlp: "spacy.language.Language") -> list["Doc"]:
    """Run the pipeline on texts, and find entities only in those that have a proper noun.

    Entities take two fifths of spaCy's time, and only those of proper nouns are ever read.
    """
    docs = list(nlp.pipe(texts, disable=["ner"]))
    if "ner" in nlp.pipe_names:
        named = (doc for doc in docs if any(token.pos_ == "PROPN" for token in doc))
        list(nlp.get_pipe("ner").pipe(named))  # type: ignore[attr-defined]
    return docs


def analyse_tokens(
    sentences: Sequence[Sequence[Token]], nlp: "spacy.language.Language"
) -> list[list[Token]]:
    """Analyse tokenized sentences, keeping their tokens and any given lemma or part of speech."""
    from spacy.tokens import Doc

    def as_doc(tokens: Sequence[Token]) -> Doc:
        firsts: list[bool | int | None] = [place == 0 for place in range(len(tokens))]
        return Doc(nlp.vocab, [token.text.strip() or "_" for token in tokens], sent_starts=firsts)

    with _in_bounded_memory(nlp):
        return [
            [
                given._replace(
                    lemma=given.lemma or normal_word(token.lemma_).lower(),
                    pos=given.pos or token.pos_,
                    tag=token.tag_,
                    dependency=token.dep_,
                    head=token.head.i,
                    entity=token.ent_type_,
                )
                for given, token in zip(tokens, doc, strict=True)
            ]
            for tokens, doc in zip(sentences, nlp.pipe(map(as_doc, sentences)), strict=True)
        ]


def _noting_case(token: Token, text: str) -> Token:
    return (
        token._replace(lowered=True)
        if token.text.islower() and text[token.start].isupper()
        else token
    )


def sentences_of(doc: "Doc", starts: Sequence[int], ends: Sequence[int]) -> Iterator[list[Token]]:
    """A document's sentences. `starts` and `ends` place its characters in the user's text."""
    for sentence in _sentences(doc):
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


def _sentences(doc: "Doc") -> Iterator["Span"]:
    """Yield the sentences. spaCy's rules leave a mark such as `¿` at the end of the one before."""
    firsts = [sentence.start for sentence in doc.sents]
    if not doc.has_annotation("DEP"):
        firsts[1:] = [_with_opening_marks(doc, first) for first in firsts[1:]]
    return (doc[start:end] for start, end in pairwise([*firsts, len(doc)]) if start < end)


def _with_opening_marks(doc: "Doc", first: int) -> int:
    """Return where a sentence starts, with any marks that touch its first word after a space."""
    for place in range(first - 1, 0, -1):
        mark = doc[place]
        if mark.whitespace_ or not (mark.is_left_punct or mark.text in _OPENING_MARKS):
            break
        if doc[place - 1].whitespace_:
            return place
    return first
