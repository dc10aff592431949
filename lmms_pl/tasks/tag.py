"""Give the words of plain text their senses."""

import logging
import sys
from collections import Counter
from collections.abc import Collection, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from io import TextIOWrapper
from itertools import tee
from pathlib import Path
from typing import TextIO, cast

from lmms_pl.encoding.devices import chosen
from lmms_pl.encoding.encoder import TransformerEncoder
from lmms_pl.encoding.model import Model
from lmms_pl.errors import ConfigError, DataError, check_choice
from lmms_pl.inventory.keys import listed_lemmas
from lmms_pl.meter import Meter
from lmms_pl.reporting.result import Result
from lmms_pl.senses.table import LEVELS
from lmms_pl.storage.files import staged
from lmms_pl.storage.folders import user_path
from lmms_pl.storage.outputs import any_private, check_output, check_spares
from lmms_pl.tables.opened import OpenedTable
from lmms_pl.tagging.annotator import BATCH_CHARACTERS, Annotator, SenseSource
from lmms_pl.tagging.documents import Documents
from lmms_pl.tagging.output import WRITERS, Tagged
from lmms_pl.tasks.task import ModelTask, Task, with_encoding_counted

log = logging.getLogger(__name__)

_FORMATS = {".jsonl": "jsonl", ".ndjson": "jsonl", ".csv": "csv", ".html": "html", ".htm": "html"}


@dataclass(frozen=True, kw_only=True)
class Tagging:
    """The options of `task=tag`. With no `input` or `output`, or `-`, it uses the standard streams.

    Args:
        private: make a new output readable by its owner alone.
    """

    input: Path | str | None = None
    output: Path | str | None = None
    format: str | None = None
    column: str | None = None
    encoding: str = "utf-8"
    lemmas: Collection[str] | None = None
    private: bool = False

    def tag(self, senses: SenseSource) -> Result:
        source, output = _file(self.input), _file(self.output)
        kind = self._format(output)
        documents = Documents(source, self.column, self.encoding)
        if output:
            check_output(output)
            check_spares(output, documents.files)
        # A fault in the input should show before the table is built, and not an hour later.
        characters = sum(len(d.text) for d in documents) if documents.rereadable else None
        if characters == 0:
            raise DataError(f"{source} has no text.")
        annotator, counts = Annotator(senses, listed_lemmas(self.lemmas)), Counter[str]()
        _ = annotator.language.version  # a missing analyser, too

        scorer = annotator.scorer
        meter = Meter("Tagging", characters) if output and characters else None
        with _opened(output, kind, self.private or any_private(documents.files)) as file:
            WRITERS[kind](self._tagged(documents, annotator, counts, meter), file)

        result = Result(
            {f"tag/{name}": counts[name] for name in ("documents", "words")}, aside=True
        )
        result.notes.append(
            f"Words with a sense from {annotator.inventory.name}: {counts['words']:,}. "
            f"Documents: {counts['documents']:,}." + f" They are in {output}." * bool(output)
        )
        if scorer.temperature is None:
            result.notes.append("The table is not calibrated, so its confidences are rough.")
        return result

    def _format(self, output: Path | None) -> str:
        kind = self.format or (_FORMATS.get(output.suffix.lower()) if output else "console")
        if kind is None:
            raise ConfigError(f"End output={output} in .jsonl, .csv or .html, or set task.format.")
        check_choice("task.format", kind, WRITERS)
        return kind

    def _tagged(
        self, documents: Documents, annotator: Annotator, counts: Counter[str], meter: Meter | None
    ) -> Tagged:
        if typed := documents.path is None and sys.stdin.isatty():
            log.info("Type a sentence on each line, and end with Ctrl-D.")
        ahead, behind = tee(documents)
        found = annotator.tag((d.text for d in ahead), 1 if typed else BATCH_CHARACTERS)
        for words, document in zip(found, behind, strict=True):
            counts.update(documents=1, words=len(words))
            if meter:
                meter.advance(len(document.text))
            yield document, words


@dataclass(frozen=True)
class Tag(ModelTask, Tagging):
    """Tags with the table that a pipeline builds."""

    def perform(self) -> Result:
        from lmms_pl.building.pipeline import Request  # it brings Lightning

        return self._described(self.tag(self.pipeline), self.pipeline.provenance(Request()))


@dataclass(frozen=True)
class TagByTable(Task, Tagging):
    """Tags with a stored table, and so starts without the code that builds one."""

    table: Path | str
    model: Model
    level: str
    accelerator: str
    precision: int | str
    batch_subwords: int | None

    def run(self) -> Result:
        check_choice("level", self.level, ("auto", *LEVELS))
        device, dtype = chosen(self.accelerator, self.precision, self.batch_subwords)
        encoder = TransformerEncoder(self.model, device, dtype, self.batch_subwords)
        opened = OpenedTable(self.table, encoder, self.level)
        result = with_encoding_counted(lambda: self.tag(opened), opened.encoder, opened)
        result.options = opened.stored.made_with | (
            {} if self.level == "auto" else {"level": self.level}
        )
        result.layers = {"weight": opened.stored.table.weights.tolist()}
        return result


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
