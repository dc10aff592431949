"""The questions that a tagger answers, in Python and over HTTP."""

import heapq
from collections.abc import Iterable, Iterator, Sequence

import numpy as np
from numpy.typing import NDArray
from torch import Tensor
from torch.nn.functional import normalize

from lmms_pl.errors import ConfigError, check_count
from lmms_pl.inventory.keys import PARTS_OF_SPEECH
from lmms_pl.senses.matching import most_similar
from lmms_pl.tagging.annotator import Annotator
from lmms_pl.tagging.spans import Span, context_of, offsets, senses_of_word
from lmms_pl.tagging.words import Neighbour, Sense, Word
from lmms_pl.threads import one_at_a_time


class Answerer:
    def __init__(self, annotator: Annotator) -> None:
        self._annotator, self._inventory = annotator, annotator.inventory
        self._finder, self._dictionary = annotator.finder, annotator.dictionary

    def tag(self, text: str) -> list[Word]:
        """The words that have a sense, in order. They never overlap."""
        return next(self.tag_many([text]))

    def tag_many(self, texts: Iterable[str]) -> Iterator[list[Word]]:
        """The words of each text. It works in batches, and holds only one of them in memory."""
        if isinstance(texts, str):
            raise TypeError("tag_many takes several texts. For one, use tag.")
        return self._annotator.tag(map(checked_text, texts))

    @one_at_a_time()
    def disambiguate(
        self, text: str, span: Span, lemma: str | None = None, pos: str | None = None
    ) -> Word | None:
        """The sense of one span, or None if the inventory lacks the word.

        Args:
            span: `(start, end)` in characters, or a word or phrase of the text.
            lemma, pos: if you know them. `pos` is `noun`, `verb`, `adj` or `adv`.
        """
        _check_pos(pos)
        start, end = offsets(checked_text(text), span)
        finder, inventory, senses = self._finder, self._inventory, {}
        tokens, first, last = context = context_of(finder, text, start, end)
        if lemma is None and (tokens[first].start, tokens[last - 1].end) == (start, end):
            senses = finder.senses(*context)
        if not senses:
            own = (
                inventory.senses_of_typed(lemma)
                if lemma
                else senses_of_word(finder, text[start:end])
            )
            senses = dict.fromkeys(
                own if lemma else finder.as_spelled(tokens[first:last], own), 0.0
            )
        senses = {sense: senses[sense] for sense in self._of_pos(senses, pos)}
        if not senses:
            return None
        _, mentions = context.with_senses(senses)
        for pin in finder.pins.of(tokens):
            if (pin.start, pin.end) == (first, last) and (
                pin.sense in senses or not (lemma or pos)
            ):
                mentions = [finder.corrected(tokens, pin)]
        (ranking,) = self._annotator.rank([(tokens, mentions)])
        return self._annotator.word(text, start, end, ranking)

    @one_at_a_time()
    def match(self, text: str, span: Span, k: int = 5) -> list[Neighbour]:
        """The senses nearest to a span in the whole inventory, whatever its words are."""
        check_count("k", k)
        return self._nearest(self._query(text, span), k)

    @one_at_a_time()
    def embed(self, text: str, span: Span) -> NDArray[np.float32]:
        """A span's vector in its context, of unit length, in the space of the senses' vectors."""
        return self._query(text, span).numpy()

    def senses(self, word: str, pos: str | None = None) -> list[Sense]:
        """The senses of a word or a phrase, which may be inflected, in the inventory's order."""
        _check_pos(pos)
        found = self._of_pos(senses_of_word(self._finder, checked_text(word)), pos)
        return [Sense(**self._dictionary.described(sense)) for sense in found]

    @one_at_a_time()
    def vector(self, sense: str) -> NDArray[np.float32]:
        """A sense's vector, of unit length. `sense` is a key, a synset's name or your label."""
        return self._vector(self._dictionary.senses(sense)).numpy()

    @one_at_a_time()
    def neighbours(self, sense: str, k: int = 10) -> list[Neighbour]:
        """The other senses nearest to a sense."""
        check_count("k", k)
        senses = self._dictionary.senses(sense)
        return self._nearest(self._vector(senses), k, senses)

    def _of_pos(self, senses: Iterable[int], pos: str | None) -> list[int]:
        inventory = self._inventory
        return [
            s for s in senses if not pos or inventory.pos(inventory.synset_of[s]) in (pos, None)
        ]

    def _query(self, text: str, span: Span) -> Tensor:
        context = context_of(self._finder, text, *offsets(checked_text(text), span))
        return self._annotator.scorer.queries(self._annotator.states([context.with_senses({})]))[0]

    def _vector(self, senses: list[int]) -> Tensor:
        """The mean of some senses of one synset."""
        table = self._annotator.scorer.holder(senses)
        return normalize(table.unit_vectors(table.rows(senses)).sum(dim=0), dim=0)

    def _nearest(self, vector: Tensor, k: int, besides: Sequence[int] = ()) -> list[Neighbour]:
        scorer, found = self._annotator.scorer, dict[str, Neighbour]()
        tables, theirs = scorer.tables(), scorer.holder(besides)
        rankings = (
            most_similar(table, vector, set(table.rows(besides)) if table is theirs else ())
            for table in tables
        )
        for sense, cosine in heapq.merge(*rankings, key=lambda pair: -pair[1]):
            neighbour = Neighbour(**self._dictionary.described(sense), similarity=cosine)
            found.setdefault(neighbour.key, neighbour)  # a label may have several lemmas
            if len(found) == k:
                break
        return list(found.values())


def checked_text(text: object) -> str:
    if not isinstance(text, str):
        raise TypeError(f"A text must be a str, not {type(text).__name__}.")
    return text


def _check_pos(pos: str | None) -> None:
    if pos is not None and pos not in PARTS_OF_SPEECH:
        raise ConfigError(f"pos={pos!r} is not one of {', '.join(PARTS_OF_SPEECH)}.")
