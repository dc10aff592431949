"""All the documents that an input names: those of a file, a folder or standard input."""

import logging
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path

from lmms_pl.documents import formats
from lmms_pl.documents.document import PLACES, Document, Reading, UnreadableError
from lmms_pl.documents.plain import UNITS
from lmms_pl.errors import ConfigError, DataError, check_choice
from lmms_pl.storage.files import is_stream
from lmms_pl.storage.text import Encoding
from lmms_pl.threads import cached_property

log = logging.getLogger(__name__)

# How this package starts each kind of file that it writes from text.
_OUR_OUTPUT = re.compile(
    rb"(\xef\xbb\xbf)?(source[,;]line[,;]start[,;]end[,;]text[,;]lemma|word[,;]pos[,;]count[,;]gloss)"
    rb'|\{"source": "[^\n]{0,4096}?", "line": (\d+|null), "(text|row|fields)": '
    rb'|\{"word": "[^\n]{0,400}?", "pos": [^,]+, "count": '
    rb"|(.+\n\n)*.+\n(  \S.*  +\d+%(  .*)?\n)+\n"
    rb"|<!doctype html>\n(<.*\n){,5}<title>Word senses</title>"
    rb"|# generator = lmms_pl|#separator:tab\n#html:false\n#tags:lmms_pl"
)
# Each marks a folder that this package has written: a run's, or a table.
_OUR_FOLDERS = (".hydra/hydra.yaml", "table.safetensors", "multirun.yaml")


@dataclass
class Survey:
    """What a first reading of the input has found."""

    files: list[Path] = field(default_factory=list)  # those that can be read
    left_out: list[str] = field(default_factory=list)  # the others, each with its cause
    characters: int = 0
    has_rows: bool = False
    places: set[str] = field(default_factory=set)
    fields: dict[str, None] = field(default_factory=dict)  # an ordered set of names

    def add(self, document: Document) -> None:
        self.characters += len(document.text)
        self.has_rows |= document.row is not None
        self.places.update(*(place for _, place in document.places[:1]))
        self.fields |= dict.fromkeys(document.fields)

    @property
    def place_columns(self) -> list[str]:
        return ["row"] * self.has_rows + [name for name in PLACES if name in self.places]


@dataclass(frozen=True)
class Documents:
    """Every row, and each other document that is not blank.

    Args:
        path: None for standard input.
        column: of rows. If it is given, a single file of text has rows whatever its name.
        group: the options' prefix, for messages.
        unit: what a document of plain text is.
        format: of every file, in place of its extension's.
        keep: the only other columns that rows carry.
    """

    path: Path | None
    column: str | None = None
    encoding: str = "utf-8"
    group: str = "task"
    unit: str = "auto"
    format: str | None = None
    keep: Sequence[str] | None = None

    def __post_init__(self) -> None:
        check_choice(f"{self.group}.unit", self.unit, UNITS)
        if self.format is not None:
            check_choice(f"{self.group}.input_format", self.format, formats.FORMATS)

    @property
    def rereadable(self) -> bool:
        """Whether the input can be read twice, as a pipe cannot."""
        return self.path is not None and not any(map(is_stream, self.files))

    @cached_property
    def files(self) -> list[Path]:
        """The files that are of a known format, whether or not they prove to be readable."""
        if self.path is None or not self.path.is_dir():
            if self.path and not self.path.exists():
                raise DataError(f"{self.path} does not exist.")
            return [self.path] if self.path else []
        return [file for file in self._in_folder if formats.format_of(file)]

    @cached_property
    def survey(self) -> Survey:
        """Read an input that is `rereadable` through, so that its faults show before any work."""
        survey, notes = Survey(), list[str]()
        unknown = (file for file in self._in_folder if not formats.format_of(file))
        survey.left_out += (f"{file} is not of a format that is read." for file in unknown)
        for file in self.files:
            try:
                for document in self._read(file, notes):
                    survey.add(document)
                survey.files.append(file)
            except UnreadableError as error:
                if file == self.path:
                    raise
                survey.left_out.append(str(error))
        for note in (*survey.left_out, *notes):
            log.warning("Left out: %s", note)
        if not survey.characters:
            raise DataError(f"{self.path} has no text.")
        self.check_kept(survey)
        return survey

    def check_kept(self, survey: Survey) -> None:
        found = {name.strip().lower() for name in survey.fields}
        if missing := [name for name in self._kept or () if name not in found]:
            raise ConfigError(
                f"{self.group}.keep names {missing[0]}, and the input has no such other column."
            )

    def __iter__(self) -> Iterator[Document]:
        for file in self.survey.files if self.rereadable else [self.path]:
            yield from self._read(file, [])

    @cached_property
    def _in_folder(self) -> list[Path]:
        """The files at any depth, but for hidden ones and those that this package has written."""
        if self.path is None:
            return []
        inside = (file.relative_to(self.path) for file in sorted(self.path.rglob("*")))
        visible = [self.path / f for f in inside if not any(p.startswith(".") for p in f.parts)]
        ours = {f for f in visible if any((f / x).exists() for x in _OUR_FOLDERS)}
        files = [file for file in visible if file.is_file() and ours.isdisjoint(file.parents)]
        for output in sorted(outputs := set(filter(_is_our_output, files))):
            log.info("Left out: %s is an earlier output.", output)
        return [file for file in files if file not in outputs]

    @cached_property
    def _kept(self) -> list[str] | None:
        return None if self.keep is None else [str(name).strip().lower() for name in self.keep]

    def _read(self, file: Path | None, notes: list[str]) -> Iterator[Document]:
        kind = self.format or formats.format_of(file) or "text"
        if (
            self.column is not None
            and file == self.path
            and not self.format
            and kind not in formats.BINARY_FORMATS
        ):
            kind = "rows"
        column = "text" if self.column is None else str(self.column).strip().lower()
        encoding = Encoding(self.encoding, f"{self.group}.encoding")
        source, kept = file.as_posix() if file else "-", self._kept
        for found in formats.read(
            Reading(file, encoding, column, self.unit, self.group, notes), kind
        ):
            if found.row or found.text.strip():
                fields = {
                    n: v
                    for n, v in found.fields.items()
                    if kept is None or n.strip().lower() in kept
                }
                yield replace(found, source=source, fields=fields)


def _is_our_output(file: Path) -> bool:
    if formats.format_of(file) in (None, *formats.BINARY_FORMATS):
        return False
    with file.open("rb") as stream:
        return bool(_OUR_OUTPUT.match(stream.read(2**16)))
