"""The Python API."""

import re
from collections.abc import Iterable, Iterator
from os import PathLike

import numpy as np
from numpy.typing import NDArray
from torch import Tensor
from torch.nn.functional import normalize

from lmms_pl.errors import ConfigError, check_count
from lmms_pl.inventory.keys import PARTS_OF_SPEECH, normal_word
from lmms_pl.languages.language import Token
from lmms_pl.senses.matching import most_similar
from lmms_pl.senses.table import SenseTable, as_table
from lmms_pl.tagging.finding import Mention
from lmms_pl.tagging.opening import open_annotator
from lmms_pl.tagging.settings import Settings
from lmms_pl.tagging.words import Neighbour, Sense, Word
from lmms_pl.threads import one_at_a_time

# Character offsets, or else the words themselves, where they first stand.
Span = tuple[int, int] | str


class SenseTagger:
    """Gives the words of plain English text their senses.

    By default it uses the bundled table, which is for `bert-base-uncased`. The first use of another
    model, corpus or inventory builds a table, and keeps it in the cache.
    Threads may share a tagger. Pickled, it holds only its arguments, and opens its files anew.

    Args:
        model: a name such as `roberta-base`, a Hugging Face id or a folder; or a table.
        table: a folder from `task=embed`, a zip file of one or its web address, `hf://owner/name`,
            or `bundled`. `model` is then needed only if its model has moved.
        corpus: your own annotations, as CSV or JSON Lines, in place of SemCor.
        with_semcor: learn from SemCor as well as from `corpus`.
        inventory: your own senses, as CSV or JSON Lines, or another wordnet's folder.
        device: `auto` takes a GPU if there is one; or `cpu`, `cuda`, `mps`.
        min_confidence: `tag` and `tag_many` leave out the words that have less, from 0 to 1.
    """

    def __init__(
        self,
        model: str | PathLike[str] | None = None,
        *,
        table: str | PathLike[str] | None = None,
        corpus: str | PathLike[str] | None = None,
        with_semcor: bool = False,
        inventory: str | PathLike[str] | None = None,
        device: str = "auto",
        min_confidence: float = 0.0,
    ) -> None:
        self.__setstate__(
            Settings.of(model, table, corpus, with_semcor, inventory, device, min_confidence)
        )

    def __getstate__(self) -> Settings:
        return self._settings

    @one_at_a_time()
    def __setstate__(self, settings: Settings) -> None:
        self._settings, self._annotator = settings, open_annotator(settings)
        self._inventory, self._language = self._annotator.inventory, self._annotator.language
        self._dictionary = self._annotator.dictionary

    def tag(self, text: str) -> list[Word]:
        """The words that have a sense, in order. They never overlap."""
        return next(self.tag_many([text]))

    def tag_many(self, texts: Iterable[str]) -> Iterator[list[Word]]:
        """The words of each text. It works in batches, and holds only one of them in memory."""
        if isinstance(texts, str):
            raise TypeError("tag_many takes several texts. For one, use tag.")
        return self._annotator.tag(map(_checked, texts))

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
        start, end = _offsets(_checked(text), span)
        tokens, first, last = self._context(text, start, end)
        inventory, senses = self._inventory, {}
        if lemma is None and (tokens[first].start, tokens[last - 1].end) == (start, end):
            senses = self._annotator.finder.senses(tokens, first, last)
        if not senses:
            lemmas = (
                [lemma] if lemma else self._language.lemmas(normal_word(text[start:end]), inventory)
            )
            senses = {sense: 0.0 for word in lemmas for sense in inventory.candidates(word)}
        parts = {sense: inventory.pos(inventory.synset_of[sense]) for sense in senses}
        senses = {s: penalty for s, penalty in senses.items() if not pos or parts[s] in (pos, None)}
        if not senses:
            return None
        (ranking,) = self._annotator.rank([(tokens, [Mention(first, last, senses, first)])])
        return self._annotator.word(text, start, end, ranking)

    @one_at_a_time()
    def match(self, text: str, span: Span, k: int = 5) -> list[Neighbour]:
        """The senses nearest to a span in the whole inventory, whatever its words are."""
        check_count("k", k)
        states = self._states(text, span)
        return self._nearest(self._table().queries(states)[0], k)

    @one_at_a_time()
    def embed(self, text: str, span: Span) -> NDArray[np.float32]:
        """A span's vector in its context, of unit length, in the space of the senses' vectors."""
        states = self._states(text, span)
        return normalize(self._table([]).queries(states))[0].numpy()

    def senses(self, word: str, pos: str | None = None) -> list[Sense]:
        """The senses of a word or a phrase, which may be inflected, in the inventory's order."""
        _check_pos(pos)
        inventory = self._inventory
        lemmas = self._language.lemmas(normal_word(_checked(word)).strip() or "_", inventory)
        found = (sense for lemma in lemmas for sense in inventory.candidates(lemma, pos))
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
        self._table()
        return self._nearest(self._vector(senses), k, senses)

    def _table(self, senses: list[int] | None = None) -> SenseTable:
        """A table that has the vectors of these senses, or of all."""
        return as_table(self._annotator.scorer.covering(senses))

    def _states(self, text: str, span: Span) -> Tensor:
        tokens, first, last = self._context(text, *_offsets(_checked(text), span))
        return self._annotator.states([(tokens, [Mention(first, last, {}, first)])])

    def _context(self, text: str, start: int, end: int) -> tuple[list[Token], int, int]:
        """The tokens of the sentences that a span touches, and its own among them."""
        tokens: list[Token] = []
        for _, own in self._language.analyse([text], self._inventory):
            if own and own[0].start < end and start < own[-1].end:
                tokens += [token._replace(head=token.head + len(tokens)) for token in own]
        places = [place for place, t in enumerate(tokens) if t.start < end and start < t.end]
        if not places:
            raise ConfigError(f"The span {(start, end)} has no word.")
        return tokens, places[0], places[-1] + 1

    def _vector(self, senses: list[int]) -> Tensor:
        table = self._table(senses)
        return normalize(table.unit_vectors(table.rows(senses)).sum(dim=0), dim=0)

    def _nearest(self, vector: Tensor, k: int, besides: Iterable[int] = ()) -> list[Neighbour]:
        table, found = self._table(), dict[str, Neighbour]()
        for sense, cosine in most_similar(table, vector, set(table.rows([*besides]))):
            neighbour = Neighbour(**self._dictionary.described(sense), similarity=cosine)
            found.setdefault(neighbour.key, neighbour)  # a label may have several lemmas
            if len(found) == k:
                break
        return list(found.values())


def _checked(text: object) -> str:
    if not isinstance(text, str):
        raise TypeError(f"A text must be a str, not {type(text).__name__}.")
    return text


def _offsets(text: str, span: Span) -> tuple[int, int]:
    if isinstance(span, str):
        for flags in (re.NOFLAG, re.IGNORECASE):
            if span and (found := re.search(rf"(?<!\w){re.escape(span)}(?!\w)", text, flags)):
                return found.span()
        raise ConfigError(f"{span!r} is not a word of the text.")
    start, end = span
    if not 0 <= start < end <= len(text):
        raise ConfigError(f"{span} is not a span of a text of {len(text):,} characters.")
    return start, end


def _check_pos(pos: str | None) -> None:
    if pos is not None and pos not in PARTS_OF_SPEECH:
        raise ConfigError(f"pos={pos!r} is not one of {', '.join(PARTS_OF_SPEECH)}.")
