"""Checking what a user teaches, and finding it in its sentence. No vector is made here."""

import re
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from typing import NamedTuple

from lmms_pl.corpora.targets import locate
from lmms_pl.errors import ConfigError
from lmms_pl.inventory.inventory import Inventory
from lmms_pl.inventory.terms import check_stamp, stamp_for
from lmms_pl.languages.language import Token
from lmms_pl.storage.records import Record, records
from lmms_pl.storage.saved_rows import added_fields
from lmms_pl.storage.text import text_lines
from lmms_pl.tagging.annotator import Annotator
from lmms_pl.tagging.finding import Finder
from lmms_pl.tagging.pins import Correction, Pin, Placed
from lmms_pl.tagging.spans import Context, context_in, senses_of_word

Sentences = Sequence[Sequence[Token]]


class Use(NamedTuple):
    """A sense, in a sentence that has it."""

    context: Context
    sense: int


class Lesson(NamedTuple):
    """A correction that has been checked."""

    use: Use
    # In its own sentence, and in all the text that was given, which a document may parse as one.
    places: tuple[Placed, Placed]
    added_fields: Mapping[str, object] = {}  # the user's own, from its saved row

    def saved_row(self, inventory: Inventory) -> dict[str, object]:
        return {**self.correction._asdict(), **self.added_fields, **stamp_for(inventory)}

    @property
    def correction(self) -> Correction:
        return self.places[0].pin.correction


def correction_rows(file: Path) -> Iterator[Record]:
    return records(text_lines(file), file, ("text", "target", "sense"))


def parsed(finder: Finder, texts: Sequence[str]) -> list[Sentences]:
    """Each text's sentences."""
    sentences: list[list[list[Token]]] = [[] for _ in texts]
    for number, tokens in finder.language.analyse(texts, finder.inventory) if texts else ():
        sentences[number].append(tokens)
    return list(sentences)


def lesson_at(
    annotator: Annotator, text: str, sentences: Sentences, span: tuple[int, int], name: str
) -> Lesson:
    """Its correction has only the span's own sentence, and whole tokens as its target."""
    tokens, first, last = context = context_in(sentences, *span)
    start, end, offset = tokens[first].start, tokens[last - 1].end, tokens[0].start
    sense = _own_sense(annotator, context, text[start:end], name)
    sentence, label = text[offset : tokens[-1].end], annotator.inventory.label(sense)
    pin = Pin(first, last, sense, Correction(sentence, text[start:end], start - offset, label))

    whole = [token for own in sentences for token in own]
    before = sum(token.start < offset for token in whole)
    in_whole = Placed.among(whole, pin._replace(start=before + first, end=before + last))
    return Lesson(Use(context, sense), (Placed.among(tokens, pin), in_whole))


def lesson_in(annotator: Annotator, row: Record, sentences: Sentences) -> Lesson:
    """That of a row of corrections, whose text has these sentences."""
    check_stamp(row, row.words("sense"), annotator.source.inventory)
    span = _target_in(row, annotator.inventory)
    try:
        lesson = lesson_at(annotator, row.text("text"), sentences, span, row.word("sense"))
    except ConfigError as error:
        raise row.error(str(error).removesuffix(".")) from None
    return lesson._replace(added_fields=added_fields(row, Correction._fields))


def examples_of_terms(annotator: Annotator) -> Iterator[Use]:
    inventory, finder = annotator.inventory, annotator.finder
    pairs = [(term, text) for term in annotator.terms for text in term.examples]
    all_sentences = parsed(finder, [text for _, text in pairs])
    if finder.lemmas is not None:
        finder = Finder(inventory, finder.language, terms=finder.terms)
    for (term, text), sentences in zip(pairs, all_sentences, strict=True):
        uses = (
            Use(Context(list(tokens), mention.start, mention.end), sense)
            for tokens in sentences
            for mention in finder.mentions(tokens)
            for sense in mention.senses
            if sense in finder.terms and inventory.label(sense) == term.entry.label
        )
        if (use := next(uses, None)) is None:
            word = term.entry.lemmas[0].replace("_", " ")
            raise term.row.error(f"the example {text[:60]!r} does not have {word!r}")
        yield use


def _own_sense(annotator: Annotator, context: Context, word: str, name: str) -> int:
    """The word's own sense in the synset that a name stands for."""
    inventory, dictionary, finder = annotator.inventory, annotator.dictionary, annotator.finder
    named = dictionary.senses(name)
    own = [*finder.senses(*context), *senses_of_word(finder, word)]
    alike = [s for s in own if inventory.synset_of[s] == inventory.synset_of[named[0]]]
    if not alike:
        advice = f"Its senses are:{dictionary.listed(own)}" if own else "Add it as a term."
        raise ConfigError(f"{name} is not a sense of {word!r}. {advice}")
    return next((sense for sense in alike if sense in named), alike[0])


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
