"""Teaching an annotator: the examples of its terms, and corrections."""

import re
from collections.abc import Collection, Iterable, Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

from torch import Tensor

from lmms_pl.corpora.targets import locate
from lmms_pl.errors import ConfigError
from lmms_pl.inventory.inventory import Inventory
from lmms_pl.inventory.terms import read_terms
from lmms_pl.languages.language import Token
from lmms_pl.senses.stored import CORRECTIONS, TERMS, lessons_in
from lmms_pl.storage.files import existing_file
from lmms_pl.storage.records import Record, records
from lmms_pl.storage.text import text_lines
from lmms_pl.tagging.annotator import Annotator, SenseSource
from lmms_pl.tagging.finding import Finder
from lmms_pl.tagging.pins import Pin, spelled
from lmms_pl.tagging.spans import Context, context_in, senses_of_word

_USES_AT_ONCE = 256


class Correction(NamedTuple):
    """A row of a file of corrections, which is also a row of a corpus."""

    text: str
    target: str
    start: int
    sense: str


class _Use(NamedTuple):
    context: Context
    sense: int


class _Lesson(NamedTuple):
    correction: Correction
    use: _Use
    sentences: Sequence[Sequence[Token]]  # of the text that was given


class _Learned(NamedTuple):
    correction: Correction
    place: Pin  # in the characters that `spelled` gives
    query: Tensor


class Teacher:
    """Makes an annotator with a source's saved lessons and with those of some files.

    A bad row stops it before any vector is made. The other arguments are `Annotator`'s.
    """

    def __init__(
        self,
        source: SenseSource,
        terms: Path | str | None = None,
        corrections: Path | str | None = None,
        lemmas: Collection[str] | None = None,
        min_confidence: float = 0,
    ) -> None:
        self.lessons_read = lessons_in(source.folder) if source.folder else {}
        read = read_terms(self._files(source, TERMS, terms), source.inventory)
        self.annotator = Annotator(source, lemmas, min_confidence, read)
        self._finder = self.annotator.finder
        self._learned: dict[str, list[_Learned]] = {}  # by sentence

        examples = list(self._examples())
        files = self._files(source, CORRECTIONS, corrections)
        self._take(list(self._checked([row for file in files for row in _rows(file)])))
        for use, query in zip(examples, self._queries(examples), strict=True):
            self.annotator.scorer.add_use(use.sense, query)
        if read:
            _ = self.annotator.scorer

    @property
    def corrections(self) -> list[Correction]:
        return [own.correction for learned in self._learned.values() for own in learned]

    def learn(self, text: str, start: int, end: int, sense: str) -> None:
        (sentences,) = _parsed(self._finder, [text])
        self._take([self._lesson(text, sentences, start, end, sense)])

    def relearn(self, corrections: Iterable[Correction]) -> None:
        fields = (own._asdict() | {"start": str(own.start)} for own in corrections)
        rows = [Record("The corrections", line, own) for line, own in enumerate(fields, 1)]
        self._take(list(self._checked(rows)))

    def _files(self, source: SenseSource, saved: str, given: Path | str | None) -> list[Path]:
        """The source's own file of this name, unless it is blank, and then the given one."""
        has_own = source.folder and self.lessons_read.get(saved, b"").strip()
        files = [source.folder / saved] if source.folder and has_own else []
        return files if given is None else [*files, existing_file(given)]

    def _checked(self, rows: Sequence[Record]) -> Iterator[_Lesson]:
        texts = [row.text("text") for row in rows]
        for row, text, sentences in zip(rows, texts, _parsed(self._finder, texts), strict=True):
            start, end = _target_in(row, self.annotator.inventory)
            try:
                yield self._lesson(text, sentences, start, end, row.word("sense"))
            except ConfigError as error:
                raise row.error(str(error).removesuffix(".")) from None

    def _lesson(
        self, text: str, sentences: Sequence[Sequence[Token]], start: int, end: int, name: str
    ) -> _Lesson:
        """Its correction has only the span's own sentence, and whole tokens as its target."""
        tokens, first, last = context = context_in(sentences, start, end)
        start, end, offset = tokens[first].start, tokens[last - 1].end, tokens[0].start
        sense = self._sense(context, text[start:end], name)
        sentence, label = text[offset : tokens[-1].end], self.annotator.inventory.label(sense)
        correction = Correction(sentence, text[start:end], start - offset, label)
        return _Lesson(correction, _Use(context, sense), sentences)

    def _sense(self, context: Context, word: str, name: str) -> int:
        """The word's own sense in the synset that a name stands for."""
        inventory, dictionary = self.annotator.inventory, self.annotator.dictionary
        named = dictionary.senses(name)
        own = [*self._finder.senses(*context), *senses_of_word(self._finder, word)]
        alike = [s for s in own if inventory.synset_of[s] == inventory.synset_of[named[0]]]
        if not alike:
            advice = f"Its senses are:{dictionary.listed(own)}" if own else "Add it as a term."
            raise ConfigError(f"{name} is not a sense of {word!r}. {advice}")
        return next((sense for sense in alike if sense in named), alike[0])

    def _take(self, lessons: Sequence[_Lesson]) -> None:
        """A correction replaces any that it overlaps."""
        queries = list(self._queries([lesson.use for lesson in lessons]))
        for (correction, use, sentences), query in zip(lessons, queries, strict=True):
            scorer, (tokens, first, last) = self.annotator.scorer, use.context
            sentence, bounds = spelled(tokens)
            place, earlier = (
                Pin(bounds[first], bounds[last], use.sense),
                self._learned.get(sentence, []),
            )
            for replaced in (own for own in earlier if own.place.overlaps(place)):
                scorer.remove_use(replaced.place.sense, replaced.query)
            kept = [own for own in earlier if not own.place.overlaps(place)]
            self._learned[sentence] = [*kept, _Learned(correction, place, query)]
            scorer.add_use(use.sense, query)
            self._finder.pins.add(tokens, Pin(first, last, use.sense))
            # What is parsed as several sentences here may be one within a document.
            whole = [token for own in sentences for token in own]
            before = sum(token.start < tokens[0].start for token in whole)
            self._finder.pins.add(whole, Pin(before + first, before + last, use.sense))

    def _examples(self) -> Iterator[_Use]:
        inventory, finder = self.annotator.inventory, self._finder
        pairs = [(term, text) for term in self.annotator.terms for text in term.examples]
        parsed = _parsed(finder, [text for _, text in pairs])
        everywhere = Finder(inventory, finder.language, terms=finder.terms)
        for (term, text), sentences in zip(pairs, parsed, strict=True):
            uses = (
                _Use(Context(tokens, mention.start, mention.end), sense)
                for tokens in sentences
                for mention in everywhere.mentions(tokens)
                for sense in mention.senses
                if sense in finder.terms and inventory.label(sense) == term.entry.label
            )
            if (use := next(uses, None)) is None:
                word = term.entry.lemmas[0].replace("_", " ")
                raise term.row.error(f"the example {text[:60]!r} does not have {word!r}")
            yield use

    def _queries(self, uses: Sequence[_Use]) -> Iterator[Tensor]:
        for start in range(0, len(uses), _USES_AT_ONCE):
            found = [use.context.with_senses({}) for use in uses[start : start + _USES_AT_ONCE]]
            yield from self.annotator.scorer.queries(self.annotator.states(found))


def _target_in(row: Record, inventory: Inventory) -> tuple[int, int]:
    """The offsets of a row's target. With `start`, it may be part of a word, as `km` of `10km`."""
    target, start = row.word("target"), row.text("start").strip()
    if re.fullmatch("[0-9]{1,12}", start) and row.text("text").startswith(target, int(start)):
        return int(start), int(start) + len(target)
    found, *others = locate(row, inventory).offsets
    if others:
        raise row.error(
            f"{target[:40]!r} is in the text more than once. Give its offset in a column, start"
        )
    return found


def _rows(file: Path) -> Iterator[Record]:
    return records(text_lines(file), file, ("text", "target", "sense"))


def _parsed(finder: Finder, texts: Sequence[str]) -> list[list[list[Token]]]:
    """Each text's sentences."""
    sentences: list[list[list[Token]]] = [[] for _ in texts]
    for number, tokens in finder.language.analyse(texts, finder.inventory) if texts else ():
        sentences[number].append(tokens)
    return sentences
