"""The tagger that Python, the command line, spaCy and the server all use."""

from collections.abc import Collection, Iterable, Iterator, Sequence
from copy import copy
from dataclasses import replace
from os import PathLike
from pathlib import Path
from typing import Self

import numpy as np
from numpy.typing import NDArray

from lmms_pl.apps.saving import save_tagger
from lmms_pl.apps.settings import Settings
from lmms_pl.disambiguate.corrections import Corrections
from lmms_pl.disambiguate.model import SenseModel
from lmms_pl.disambiguate.store import CorrectionStore, TaughtRows, row_of
from lmms_pl.disambiguate.tagging import Text, TextTagger
from lmms_pl.disambiguate.uses import LocatedCorrection
from lmms_pl.lexicon.keys import PARTS_OF_SPEECH
from lmms_pl.lexicon.senses import Neighbour, Sense, Word
from lmms_pl.lexicon.terms import Term, terms_in
from lmms_pl.storage.errors import ConfigError, DataError, check_count
from lmms_pl.storage.folders import user_path
from lmms_pl.storage.gc_pause import collector_paused
from lmms_pl.storage.records import Record
from lmms_pl.storage.threads import one_at_a_time
from lmms_pl.tables.matching import most_similar
from lmms_pl.tables.rows import Floats, normalised
from lmms_pl.text.corrected_spans import Correction
from lmms_pl.text.mentions import MentionFinder, language_of
from lmms_pl.text.spans import Span, context_of, mention_at, offsets, senses_of_word


class SenseTagger:
    """Gives the words of plain text their senses.

    By default it uses a bundled table, which is for `bert-base-uncased`, or in another language
    for `xlm-roberta-base`. The first use of another model, corpus or inventory builds a table, and
    keeps it in the cache.

    Threads may share a tagger. Pickled, it holds only its arguments and its corrections, and
    opens its files anew.

    Args:
        model: a name such as `roberta-base`, a Hugging Face id or a folder; a table; or a
            `SenseModel` from `load` or `build`.
        language: of the text, such as `es`. With it, an `inventory` is a dictionary whose senses
            come from their definitions alone, and nothing is built.
        table: a folder from `task=embed`, a zip file of one or its web address, `hf://owner/name`,
            `bundled` or `build`. `model` is then needed only if its model has moved. Several in a
            list score together, and a model in that list stands for the table that is built for it.
        corpus: your own annotations, as CSV or JSON Lines, in place of SemCor.
        with_semcor: learn from SemCor as well as from `corpus`.
        inventory: your own senses, as CSV or JSON Lines, or another wordnet's folder.
        terms: your own senses on top of the inventory's, as CSV or JSON Lines.
        corrections: words with their right senses, as CSV or JSON Lines.
        device: `auto` takes a GPU if there is one; or `cpu`, `cuda`, `mps`.
        precision: of the model's weights: `32`, `bf16` or `int8`. `auto` is the fastest that is
            known to keep the model's answers.
        min_confidence: from 0 to 1. `tag` and `tag_many` leave out words with a lower confidence.
    """

    def __init__(
        self,
        model: str | PathLike[str] | SenseModel | None = None,
        *,
        language: str | None = None,
        table: str | PathLike[str] | Sequence[str | PathLike[str]] | None = None,
        corpus: str | PathLike[str] | None = None,
        with_semcor: bool = False,
        inventory: str | PathLike[str] | None = None,
        terms: str | PathLike[str] | None = None,
        corrections: str | PathLike[str] | None = None,
        device: str = "auto",
        precision: int | str = "auto",
        min_confidence: float = 0.0,
    ) -> None:
        settings = Settings.of(
            model=None if isinstance(model, SenseModel) else model,
            language=language,
            table=table,
            corpus=corpus,
            with_semcor=with_semcor,
            inventory=inventory,
            terms=terms,
            corrections=corrections,
            device=device,
            precision=precision,
            min_confidence=min_confidence,
        )
        self._open(settings, model if isinstance(model, SenseModel) else None)

    def tag(self, text: str) -> list[Word]:
        """Return the words that have a sense, in order. They never overlap."""
        return next(self.tag_many([text]))

    def tag_many(self, texts: Iterable[str]) -> Iterator[list[Word]]:
        """Yield the words of each text. It works in batches, and holds only one in memory."""
        if isinstance(texts, str):
            raise TypeError("tag_many takes several texts. For one, use tag.")
        tagged = self.text_tagger.tag_texts(Text(_checked(text)) for text in texts)
        return ([word for sentence in sentences for word in sentence.words] for sentences in tagged)

    @one_at_a_time()
    def disambiguate(
        self, text: str, span: Span, lemma: str | None = None, pos: str | None = None
    ) -> Word | None:
        """Return the sense of one span, or None if the inventory lacks the word.

        Args:
            span: `(start, end)` in characters, or a word or phrase of the text.
            lemma, pos: if you know them. `pos` is `noun`, `verb`, `adj` or `adv`.
        """
        _check_pos(pos)
        start, end = offsets(_checked(text), span)
        if (mention := mention_at(self.finder, text, start, end, lemma, pos)) is None:
            return None
        return self.text_tagger.word(text, start, end, *self.model.rank([mention]))

    @one_at_a_time()
    def match(self, text: str, span: Span, k: int = 5) -> list[Neighbour]:
        """Return the senses nearest to a span in the whole inventory, whatever its words are."""
        check_count("k", k)
        return self._nearest(self.embed(text, span), k)

    @one_at_a_time()
    def embed(self, text: str, span: Span) -> NDArray[np.float32]:
        """Return a span's vector in its context, of unit length, in the space of the senses."""
        context = context_of(self.finder, text, *offsets(_checked(text), span))
        (query,) = self.model.table.space.queries(self.model.encode([context.mention({})]))
        return np.asarray(query)

    def senses(self, word: str, pos: str | None = None) -> list[Sense]:
        """Return the senses of a word or a phrase, which may be inflected, most frequent first."""
        _check_pos(pos)
        senses = self.model.inventory.in_pos(senses_of_word(self.finder, _checked(word)), pos)
        return [Sense(**self.model.dictionary.described(sense)) for sense in senses]

    @one_at_a_time()
    def vector(self, sense: str) -> NDArray[np.float32]:
        """Return a sense's vector, of unit length. `sense` is a key, a synset or your label."""
        table = self.model.prepare(senses := self.model.dictionary.senses(sense))
        return normalised(table.unit_vectors(table.rows_of(senses)).sum(axis=0))

    @one_at_a_time()
    def neighbours(self, sense: str, k: int = 10) -> list[Neighbour]:
        """Return the other senses nearest to a sense."""
        check_count("k", k)
        return self._nearest(self.vector(sense), k, self.model.dictionary.senses(sense))

    @one_at_a_time()
    def learn(self, text: str, span: Span, sense: str | Sense) -> None:
        """Correct a word's sense in this sentence, and raise that sense's score in similar uses.

        Args:
            span: `(start, end)` in characters, or a word or phrase of the text.
            sense: one of the word's senses: a key, a synset's name, your label, or a `Sense`.
        """
        name = sense.key if isinstance(sense, Sense) else sense
        place = offsets(_checked(text), span)
        self.corrections.add([self.corrections.locator.correction_at(text, place, name)])

    @one_at_a_time()
    def save(self, folder: str | PathLike[str]) -> None:
        """Write a copy of the table, with the terms and corrections. Open it as `table`.

        With several tables, it writes only the two files that `terms` and `corrections` take.
        """
        path, inventory = user_path(folder).resolve(), self._untaught.inventory
        terms = [term.saved_row(inventory) for term in self.terms]
        corrections = [located.saved_row(inventory) for located in self.corrections.in_force]
        store = save_tagger(self._untaught, path, self._stores.get(path), terms, corrections)
        self._stores[path] = store

    @property
    def credits(self) -> list[str]:
        """The names and licences of the language's wordnets and of its spaCy pipeline, if any."""
        return [*self.model.inventory.credits, *self.finder.language.credits]

    # The command line and the server use what follows, and the docs do not show it.

    @property
    def model(self) -> SenseModel:
        """The model, with the terms and corrections."""
        return self.text_tagger.model

    @property
    def finder(self) -> MentionFinder:
        return self.text_tagger.finder

    def only(self, lemmas: Collection[str] | None) -> Self:
        """Return a tagger that tags only some words, or else all."""
        inventory, other = self.model.inventory, copy(self)
        if unknown := [word for word in lemmas or () if not inventory.senses_of_typed(word)]:
            raise ConfigError(f"task.lemmas: {inventory.name} lacks {', '.join(unknown)}.")
        other.text_tagger = replace(self.text_tagger, finder=replace(self.finder, lemmas=lemmas))
        return other

    @one_at_a_time()
    def with_terms(self, terms: Sequence[Term]) -> Self:
        """Return a tagger with these terms in place of its own. Nothing is encoded twice."""
        other = copy(self)
        other._teach(terms, _rows_of(located.correction for located in self.corrections.in_force))
        return other.only(self.finder.lemmas)

    def __copy__(self) -> Self:
        other = object.__new__(type(self))
        vars(other).update(vars(self))
        return other

    @one_at_a_time()
    def __getstate__(self) -> tuple[Settings, list[Correction]]:
        if self._was_given_a_model:
            raise TypeError("A tagger of a SenseModel cannot be pickled. Make it in each process.")
        return self._settings, [located.correction for located in self.corrections.in_force]

    def __setstate__(self, state: tuple[Settings, list[Correction]]) -> None:
        settings, corrections = state
        self._open(settings, None, corrections)

    @one_at_a_time()
    @collector_paused()
    def _open(
        self, settings: Settings, model: SenseModel | None, learned: Sequence[Correction] = ()
    ) -> None:
        self._settings, self._was_given_a_model = settings, model is not None
        self._untaught, self._stores = settings.sense_model(model), dict[Path, CorrectionStore]()
        rows = TaughtRows.read(settings.terms, settings.corrections)
        if folder := self._untaught.folder:
            store = self._stores[folder.resolve()] = CorrectionStore(folder.resolve())
            rows = store.read().followed_by(rows)
        self._teach(terms_in(rows.terms, self._untaught.inventory), rows.corrections)
        known = {located.correction for located in self.corrections.in_force}
        self.corrections.add(self._located(_rows_of(c for c in learned if c not in known)))

    def _teach(self, terms: Sequence[Term], corrections: Sequence[Record]) -> None:
        """Apply these terms and corrections to the base model. Rows are checked before encoding."""
        entries, examples = [term.entry for term in terms], [term.examples for term in terms]
        model = self._untaught.extended(entries, examples)
        finder = MentionFinder(model.inventory, language_of(model.inventory))
        self.terms, self.corrections = terms, Corrections(model, finder)
        self.text_tagger = TextTagger(
            model.with_stage(self.corrections),
            replace(finder, corrected_spans=self.corrections.spans),
            self._settings.min_confidence,
        )
        uses = list(self.corrections.locator.examples(terms))
        self.corrections.add(self._located(corrections))
        self.corrections.add_examples(uses)

    def _located(self, rows: Sequence[Record]) -> list[LocatedCorrection]:
        located = []
        for found in self.corrections.locator.corrections(rows):
            if isinstance(found, DataError):
                raise found
            located.append(found)
        return located

    def _nearest(self, vector: Floats, k: int, besides: Sequence[int] = ()) -> list[Neighbour]:
        table, found = self.model.prepare(), dict[str, Neighbour]()
        for sense, cosine in most_similar(table, vector, set(table.rows_of(besides).tolist())):
            neighbour = Neighbour(**self.model.dictionary.described(sense), similarity=cosine)
            found.setdefault(neighbour.key, neighbour)  # a label may have several lemmas
            if len(found) == k:
                break
        return list(found.values())


def _rows_of(corrections: Iterable[Correction]) -> list[Record]:
    return [row_of(correction, line) for line, correction in enumerate(corrections, 1)]


def _checked(text: object) -> str:
    if not isinstance(text, str):
        raise TypeError(f"A text must be a str, not {type(text).__name__}.")
    return text


def _check_pos(pos: str | None) -> None:
    if pos is not None and pos not in PARTS_OF_SPEECH:
        raise ConfigError(f"pos={pos!r} is not one of {', '.join(PARTS_OF_SPEECH)}.")
