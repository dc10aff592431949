"""Teaching an annotator: the examples of its terms, and corrections."""

from collections.abc import Collection, Iterable, Sequence
from copy import copy
from pathlib import Path
from typing import Self

from torch import Tensor

from lmms_pl.inventory.terms import Term, read_terms
from lmms_pl.senses.stored import CORRECTIONS, TERMS, lessons_in
from lmms_pl.storage.files import existing_file
from lmms_pl.storage.records import Record
from lmms_pl.storage.text import numbered_lines
from lmms_pl.tables.source import SenseSource
from lmms_pl.tagging import lessons
from lmms_pl.tagging.annotator import Annotator
from lmms_pl.tagging.lessons import Lesson, Use
from lmms_pl.tagging.pins import Correction, standing

_USES_AT_ONCE = 256

_UseKey = tuple[tuple[str, ...], int, int]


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
        self._queries: dict[_UseKey, Tensor] = {}
        read = read_terms(self._files(source, TERMS, terms), source.inventory)
        files = self._files(source, CORRECTIONS, corrections)
        rows = [row for file in files for row in lessons.correction_rows(file)]
        self._begin(Annotator(source, lemmas, min_confidence, read), rows)

    def with_terms(self, terms: Sequence[Term]) -> Self:
        """Another teacher, with these terms in place of its own. Nothing is encoded twice."""
        other = copy(self)
        other._begin(self.annotator.with_terms(terms), _as_rows(self.corrections))
        return other

    @property
    def corrections(self) -> list[Correction]:
        return [lesson.correction for lesson in self.lessons]

    @property
    def lessons(self) -> list[Lesson]:
        """Those that no later one has replaced."""
        return [lesson for own in self._learned.values() for lesson in _standing(own)]

    def learn(self, text: str, start: int, end: int, sense: str) -> Correction:
        (sentences,) = lessons.parsed(self.annotator.finder, [text])
        lesson = lessons.lesson_at(self.annotator, text, sentences, (start, end), sense)
        self.take([lesson])
        return lesson.correction

    def relearn(self, corrections: Iterable[Correction]) -> None:
        self.take(self._checked(_as_rows(corrections)))

    def take(self, new: Sequence[Lesson]) -> None:
        """Each replaces any earlier one that it overlaps."""
        self._encode([lesson.use for lesson in new])
        for lesson in new:
            sentence = lesson.places[0].sentence
            earlier = self._learned.get(sentence, [])
            for same in (own for own in earlier if own.correction == lesson.correction):
                lesson = lesson._replace(added_fields={**same.added_fields, **lesson.added_fields})
            self._revise(sentence, [*earlier, lesson])

    def forget(self, correction: Correction) -> None:
        """Undo the last time that a correction was learned. What it replaced stands again."""
        for sentence, learned in self._learned.items():
            if places := [n for n, own in enumerate(learned) if own.correction == correction]:
                self._revise(sentence, learned[: places[-1]] + learned[places[-1] + 1 :])
                return

    def _begin(self, annotator: Annotator, rows: Sequence[Record]) -> None:
        self.annotator = annotator
        self._learned: dict[str, list[Lesson]] = {}  # by sentence, with those that are replaced
        examples = list(lessons.examples_of_terms(annotator))
        self.take(self._checked(rows))
        self._encode(examples)
        for use in examples:
            annotator.scorer.add_use(use.sense, self._queries[_key(use)])
        if annotator.terms:
            _ = annotator.scorer

    def _files(self, source: SenseSource, saved: str, given: Path | str | None) -> list[Path]:
        """The source's own file of this name, and then the given one.

        JSON Lines with no line is left out: it is what remains when every lesson is undone.
        """
        files = [source.folder / saved] if source.folder and saved in self.lessons_read else []
        files += [] if given is None else [existing_file(given)]
        return [file for file in files if file.suffix != ".jsonl" or any(numbered_lines(file))]

    def _checked(self, rows: Sequence[Record]) -> list[Lesson]:
        parsed = lessons.parsed(self.annotator.finder, [row.text("text") for row in rows])
        pairs = zip(rows, parsed, strict=True)
        return [lessons.lesson_in(self.annotator, row, sentences) for row, sentences in pairs]

    def _revise(self, sentence: str, learned: list[Lesson]) -> None:
        """Put other lessons in place of a sentence's own."""
        scorer, pins = self.annotator.scorer, self.annotator.finder.pins
        for use, places, _ in _standing(self._learned.get(sentence, [])):
            scorer.remove_use(use.sense, self._queries[_key(use)])
            for place in places:
                pins.remove(place)
        self._learned[sentence] = learned
        for use, places, _ in _standing(learned):
            scorer.add_use(use.sense, self._queries[_key(use)])
            for place in places:
                pins.add(place)

    def _encode(self, uses: Sequence[Use]) -> None:
        new = list({_key(use): use for use in uses if _key(use) not in self._queries}.values())
        for start in range(0, len(new), _USES_AT_ONCE):
            part = new[start : start + _USES_AT_ONCE]
            states = self.annotator.states([use.context.with_senses({}) for use in part])
            queries = self.annotator.scorer.queries(states)
            self._queries.update(zip(map(_key, part), queries, strict=True))


def _key(use: Use) -> _UseKey:
    tokens, first, last = use.context
    return tuple(token.text for token in tokens), first, last


def _standing(learned: Sequence[Lesson]) -> list[Lesson]:
    return [learned[n] for n in standing([lesson.places[0].pin for lesson in learned])]


def _as_rows(corrections: Iterable[Correction]) -> list[Record]:
    fields = (own._asdict() | {"start": str(own.start)} for own in corrections)
    return [Record("The corrections", line, own) for line, own in enumerate(fields, 1)]
