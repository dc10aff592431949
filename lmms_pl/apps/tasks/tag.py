"""The tasks that read users' text: tagging it, listing its vocabulary, and searching it."""

import logging
import sys
from collections import Counter
from collections.abc import Callable, Collection, Iterator, Sequence, Set
from contextlib import contextmanager
from dataclasses import dataclass, replace
from io import TextIOWrapper
from itertools import tee
from pathlib import Path
from typing import ClassVar, TextIO, cast

from lmms_pl.apps.tagger import SenseTagger
from lmms_pl.builder.spec import TableSpec
from lmms_pl.disambiguate.tagging import BATCH_CHARACTERS, Text, TextTagger
from lmms_pl.evaluate.reporting.result import Result
from lmms_pl.evaluate.task import ModelTask
from lmms_pl.lexicon.dictionary import Dictionary
from lmms_pl.lexicon.keys import listed_lemmas
from lmms_pl.outputs import page, treebank, vocabulary, words
from lmms_pl.outputs.tagged import Columns, Output, Tagged, passages
from lmms_pl.storage.errors import ConfigError, check_choice, check_flag, check_given
from lmms_pl.storage.files import any_private, check_output, check_spares, staged
from lmms_pl.storage.folders import user_path
from lmms_pl.storage.progress import ProgressMeter
from lmms_pl.text.documents.collection import Documents
from lmms_pl.text.documents.document import Document
from lmms_pl.text.mentions import TaggedSentence

log = logging.getLogger(__name__)

Writer = Callable[[Tagged, Output], None]


@dataclass(frozen=True, kw_only=True)
class TextTask(ModelTask):
    """A task that tags text whose words are not known beforehand."""

    lemmas: Collection[str] | None = None
    terms: Path | str | None = None
    corrections: Path | str | None = None
    min_confidence: float = 0

    @property
    def spec(self) -> TableSpec:
        return replace(self.pipeline, for_text=True)

    def tagger(self) -> SenseTagger:
        tagger = SenseTagger(
            self.model,
            min_confidence=self.min_confidence,
            terms=self.terms,
            corrections=self.corrections,
        )
        return tagger.only(listed_lemmas(self.lemmas))


@dataclass(frozen=True, kw_only=True)
class Tag(TextTask):
    """Tags documents. Without `input` or `output`, or with `-`, it uses the standard streams.

    Args:
        private: make a new output readable by its owner alone.
    """

    # Each format's writer, and its extensions.
    FORMATS: ClassVar[dict[str, tuple[Writer, tuple[str, ...]]]] = {
        "jsonl": (words.write_jsonl, (".jsonl", ".ndjson")),
        "csv": (words.write_csv, (".csv",)),
        "html": (page.write_page, (".html", ".htm")),
        "conllu": (treebank.write_conllu, (".conllu",)),
        "console": (words.write_console, ()),
    }

    input: Path | str | None = None
    output: Path | str | None = None
    format: str | None = None
    input_format: str | None = None
    unit: str = "auto"
    column: str | None = None
    keep: Sequence[str] | str | None = None
    encoding: str = "utf-8"
    private: bool = False

    def sought(self, dictionary: Dictionary) -> Set[int] | None:
        """The only senses to report, or None for all."""
        return None

    def perform(self) -> Result:
        output = _file(self.output)
        kind = self._format(output)
        reading = self.column, self.encoding, "task", self.unit, self.input_format
        documents = Documents(_file(self.input), *reading, _listed(self.keep))
        if output:
            check_output(output)
            check_spares(output, documents.files)
        # A fault in the input should show before the table is built, and not an hour later.
        survey = documents.survey if documents.rereadable else None
        tagger, counts = self.tagger(), Counter[str]()
        sought, inventory = self.sought(tagger.model.dictionary), tagger.model.inventory
        _ = tagger.finder.language.version  # and so should a missing analyser

        table = tagger.model.table
        meter = ProgressMeter("Tagging", survey.characters) if output and survey else None
        tagged = _tagged(documents, replace(tagger.text_tagger, sought=sought), meter)
        if sought is not None:
            tagged = passages(tagged, set(map(inventory.label, sought)))
        columns = Columns(survey.place_columns, list(survey.fields)) if survey else None
        with _opened(output, kind, self.private or any_private(documents.files)) as file:
            write, _ = self.FORMATS[kind]
            from_folder = documents.path is not None and documents.path.is_dir()
            language = inventory.language
            write(_counted(tagged, counts), Output(file, columns, language, from_folder))

        result = Result(
            {f"tag/{name}": counts[name] for name in ("documents", "words")}, aside=True
        )
        terms = " or your terms" if inventory.added_senses else ""
        found = f"Words with a sense from {inventory.name}{terms}: {counts['words']:,}. Documents"
        result.notes.append(
            f"{found if sought is None else 'Passages found'}: {counts['documents']:,}."
            + f" The result is in {output}." * bool(output)
        )
        if survey and survey.left_out:
            result.notes.append(f"Files left out, as listed above: {len(survey.left_out):,}.")
        if table.calibration.temperature is None:
            result.notes.append("The table is not calibrated, so its confidences are rough.")
        return self.described(result)

    def _format(self, output: Path | None) -> str:
        by_suffix = {s: name for name, (_, suffixes) in self.FORMATS.items() for s in suffixes}
        kind = self.format or (by_suffix.get(output.suffix.lower()) if output else "console")
        if kind is None:
            *others, last = (suffixes[0] for _, suffixes in self.FORMATS.values() if suffixes)
            raise ConfigError(
                f"End output={output} in {', '.join(others)} or {last}, or set task.format."
            )
        check_choice("task.format", kind, self.FORMATS)
        return kind


class Vocabulary(Tag):
    """Lists each sense of the text once."""

    FORMATS: ClassVar = {
        "csv": (vocabulary.write_csv, (".csv",)),
        "anki": (vocabulary.write_anki, (".txt",)),
        "jsonl": (vocabulary.write_jsonl, (".jsonl", ".ndjson")),
        "console": (vocabulary.write_console, ()),
    }


@dataclass(frozen=True, kw_only=True)
class Search(Tag):
    """Finds the sentences that use a meaning.

    Args:
        sense: a sense, a synset or a supersense, or a list of them.
        below: take every synset below those, too.
    """

    sense: Sequence[str] | str | None = None
    below: bool = True

    def sought(self, dictionary: Dictionary) -> Set[int]:
        check_given(**{"task.sense": self.sense or None})
        check_flag("task.below", self.below)
        names = _listed(self.sense) or []
        return {sense for name in names for sense in dictionary.meaning(name, self.below)}


def _tagged(documents: Documents, tagger: TextTagger, meter: ProgressMeter | None) -> Tagged:
    if typed := documents.path is None and sys.stdin.isatty():
        log.info("Type a sentence on each line, and end with Ctrl-D.")
    ahead, behind = tee(documents)
    texts = (Text(document.text, document.tokens) for document in ahead)
    found = tagger.tag_texts(texts, 1 if typed else BATCH_CHARACTERS)
    for sentences, document in zip(found, behind, strict=True):
        yield document, _in_prose(document, sentences, meter)


def _in_prose(
    document: Document, sentences: Iterator[TaggedSentence], meter: ProgressMeter | None
) -> Iterator[TaggedSentence]:
    """The sentences, without any words in code."""
    done = 0
    for tokens, found in filter(lambda sentence: sentence.tokens, sentences):
        yield TaggedSentence(tokens, [w for w in found if document.is_prose(w.start, w.end)])
        if meter:
            meter.advance(tokens[-1].end - done)
            done = tokens[-1].end


def _counted(tagged: Tagged, counts: Counter[str]) -> Tagged:
    def counting(sentence: TaggedSentence) -> TaggedSentence:
        counts["words"] += len(sentence.words)
        return sentence

    for document, sentences in tagged:
        counts["documents"] += 1
        yield document, map(counting, sentences)


def _listed(option: object) -> list[str] | None:
    if option is None:
        return None
    return list(map(str, option if isinstance(option, list | tuple) else [option]))


def _file(option: Path | str | None) -> Path | None:
    return None if option in (None, "-") else user_path(option)


@contextmanager
def _opened(output: Path | None, kind: str, private: bool) -> Iterator[TextIO]:
    if output is None:
        cast(TextIOWrapper, sys.stdout).reconfigure(encoding="utf-8", errors="replace", newline="")
        yield sys.stdout
        return
    encoding = "utf-8-sig" if kind == "csv" else "utf-8"  # Excel knows UTF-8 by its mark
    with (
        staged(output, private) as draft,
        draft.open("w", encoding=encoding, errors="replace", newline="") as file,
    ):
        yield file
