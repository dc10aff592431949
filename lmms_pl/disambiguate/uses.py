"""Finding what a user teaches in its sentence: corrections, and the examples of terms.

Parsing is slow, so what is found is cached, by offsets and digests alone.
"""

import json
import re
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from lmms_pl.disambiguate.model import SenseModel, sentence_of
from lmms_pl.lexicon.inventory import Inventory
from lmms_pl.lexicon.terms import Term, check_stamp, stamp_for
from lmms_pl.storage.cache import digest
from lmms_pl.storage.errors import ConfigError, DataError
from lmms_pl.storage.key_values import KeyValueCache
from lmms_pl.storage.records import Record, added_fields
from lmms_pl.storage.source_code import code_digest
from lmms_pl.storage.threads import cached_property
from lmms_pl.text.corrected_spans import Correction, Place
from lmms_pl.text.languages.language import Token
from lmms_pl.text.mentions import MentionFinder
from lmms_pl.text.sentences import Sentence, locate
from lmms_pl.text.spans import Context, context_in, senses_of_word

Sentences = Sequence[Sequence[Token]]


class Use(NamedTuple):
    """A word in a text, with the sense that it has there."""

    text: str
    start: int
    end: int
    sense: int
    vector_key: str  # a digest of its sentence's tokens, and of its place among them


class LocatedCorrection(NamedTuple):
    """A correction that has been checked, and found in its text."""

    correction: Correction
    use: Use
    # In its own sentence, and in all the text that was given, which a document may parse as one.
    places: Sequence[Place]
    added_fields: Mapping[str, object] = {}  # the user's own, from its saved row

    def saved_row(self, inventory: Inventory) -> dict[str, object]:
        return {**self.correction._asdict(), **self.added_fields, **stamp_for(inventory.root)}


class _Found(NamedTuple):
    """What the cache keeps of a use. Offsets count characters."""

    sense_key: str
    start: int
    end: int
    vector_key: str
    sentence_start: int
    sentence_end: int
    places: Sequence[Any]


@dataclass(frozen=True, eq=False)
class UseLocator:
    """Finds uses for one model. `finder` must find every word, and not only some lemmas."""

    model: SenseModel
    finder: MentionFinder
    parsed: dict[str, Sentence] = field(default_factory=dict)  # by vector key, until encoded

    def correction_at(self, text: str, span: tuple[int, int], sense: str) -> LocatedCorrection:
        """Check a new correction. It keeps only the span's own sentence, with whole tokens."""
        (sentences,) = self._parse([text])
        return self._located(text, self._find_correction(text, sentences, span, sense))

    def corrections(self, rows: Sequence[Record]) -> list[LocatedCorrection | DataError]:
        """Check rows of corrections. A row that does not suit the model gives its error."""

        def find(place: int, sentences: Sentences) -> _Found:
            row = rows[place]
            check_stamp(row, row.words("sense"), self.model.inventory.root)
            span = _target_in(row, self.model.inventory)
            try:
                return self._find_correction(row.text("text"), sentences, span, row.word("sense"))
            except ConfigError as error:
                raise row.error(str(error).removesuffix(".")) from None

        texts = [row.text("text") for row in rows]
        found = self._cached([digest(repr(row.fields)) for row in rows], texts, find)
        return [
            each
            if isinstance(each, DataError)
            else self._located(text, each, added_fields(row, Correction._fields))
            for row, text, each in zip(rows, texts, found, strict=True)
        ]

    def examples(self, terms: Sequence[Term]) -> Iterator[Use]:
        """Yield the use of a term in each of its examples."""
        pairs = [(term, text) for term in terms for text in term.examples]

        def find(place: int, sentences: Sentences) -> _Found:
            term, text = pairs[place]
            inventory, label = self.model.inventory, term.entry.label
            for mention in (m for tokens in sentences for m in self.finder.mentions(tokens)):
                for sense in mention.senses:
                    if sense in inventory.added_senses and inventory.label(sense) == label:
                        return self._found(Context(list(mention.tokens), *mention[1:3]), sense, ())
            word = term.entry.lemmas[0].replace("_", " ")
            raise term.row.error(f"the example {text[:60]!r} does not have {word!r}")

        texts = [text for _, text in pairs]
        keys = [digest([term.entry, text]) for term, text in pairs]
        for text, found in zip(texts, self._cached(keys, texts, find), strict=True):
            if isinstance(found, DataError):
                raise found
            yield self._use(text, found)

    def sentences(self, uses: Sequence[Use]) -> list[Sentence]:
        """Return each use as the encoder takes it. Those that the cache gave are parsed now."""
        unparsed = [use for use in uses if use.vector_key not in self.parsed]
        for use, sentences in zip(unparsed, self._parse([u.text for u in unparsed]), strict=True):
            context = context_in(sentences, use.start, use.end)
            self.parsed[use.vector_key] = sentence_of([context.mention({})])
        return [self.parsed[use.vector_key] for use in uses]

    def _cached(
        self, keys: list[str], texts: list[str], find: Callable[[int, Sentences], _Found]
    ) -> list[_Found | DataError]:
        if not keys:
            return []
        saved = self._cache.get(keys)
        kept = (_Found(*json.loads(value)) for value in saved.values())
        # The term that a sense belonged to may have gone since.
        known = {
            k: x
            for k, x in zip(saved, kept, strict=True)
            if x.sense_key in self.model.inventory.ids
        }
        results: dict[int, _Found | DataError] = {}
        missing = [place for place, key in enumerate(keys) if key not in known]
        for place, sentences in zip(missing, self._parse([texts[p] for p in missing]), strict=True):
            try:
                results[place] = find(place, sentences)
            except DataError as error:
                results[place] = error.with_traceback(None)
        new = {keys[p]: json.dumps(x).encode() for p, x in results.items() if isinstance(x, _Found)}
        self._cache.put(new)
        return [known.get(key) or results[place] for place, key in enumerate(keys)]

    @cached_property
    def _cache(self) -> KeyValueCache:
        root = self.model.inventory.root
        key = {
            "inventory": root.fingerprint,
            "language": root.language,
        }
        key["code"] = code_digest(UseLocator)
        return KeyValueCache("uses", key, f"where terms and corrections of {root.name} stand")

    def _parse(self, texts: Sequence[str]) -> list[Sentences]:
        sentences: list[list[list[Token]]] = [[] for _ in texts]
        if texts:
            for number, tokens in self.finder.language.analyse(texts, self.finder.inventory):
                sentences[number].append(tokens)
        return list(sentences)

    def _find_correction(
        self, text: str, sentences: Sentences, span: tuple[int, int], name: str
    ) -> _Found:
        tokens, first, last = context = context_in(sentences, *span)
        sense = self._sense_named(name, context, text[tokens[first].start : tokens[last - 1].end])
        whole = [token for sentence in sentences for token in sentence]
        before = sum(token.start < tokens[0].start for token in whole)
        places = Place.of(tokens, first, last), Place.of(whole, before + first, before + last)
        return self._found(context, sense, places)

    def _sense_named(self, name: str, context: Context, word: str) -> int:
        """Return the word's own sense in the synset that a name stands for."""
        synset_of, dictionary = self.model.inventory.synset_of, self.model.dictionary
        named = dictionary.senses(name)
        senses = [*self.finder.senses(*context), *senses_of_word(self.finder, word)]
        alike = [sense for sense in senses if synset_of[sense] == synset_of[named[0]]]
        if not alike:
            advice = (
                f"Its senses are:{dictionary.listed(senses)}" if senses else "Add it as a term."
            )
            raise ConfigError(f"{name} is not a sense of {word!r}. {advice}")
        return next((sense for sense in alike if sense in named), alike[0])

    def _found(self, context: Context, sense: int, places: Sequence[Place]) -> _Found:
        tokens, first, last = context
        sentence = sentence_of([context.mention({})])
        self.parsed[key := digest([sentence.words, first, last])] = sentence
        span, bounds = (
            (tokens[first].start, tokens[last - 1].end),
            (tokens[0].start, tokens[-1].end),
        )
        return _Found(self.model.inventory.keys[sense], *span, key, *bounds, places)

    def _use(self, text: str, found: _Found) -> Use:
        sense = self.model.inventory.ids[found.sense_key]
        return Use(text, found.start, found.end, sense, found.vector_key)

    def _located(
        self, text: str, found: _Found, added: Mapping[str, object] | None = None
    ) -> LocatedCorrection:
        use, offset = self._use(text, found), found.sentence_start
        sentence, target = text[offset : found.sentence_end], text[use.start : use.end]
        label = self.model.inventory.label(use.sense)
        correction = Correction(sentence, target, use.start - offset, label)
        places = [Place(*place) for place in found.places]
        return LocatedCorrection(correction, use, places, added or {})


def _target_in(row: Record, inventory: Inventory) -> tuple[int, int]:
    """Return the offsets of a row's target. With `start`, it may be part of a word, as in 10km."""
    target, start = row.word("target"), row.text("start").strip()
    if re.fullmatch("[0-9]{1,12}", start) and row.text("text").startswith(target, int(start)):
        return int(start), int(start) + len(target)
    found, *others = locate(row, inventory).offsets
    if others:
        raise row.error(
            f"{target[:40]!r} is in the text more than once. Give its offset in a column, start"
        )
    return found
