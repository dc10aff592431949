"""All the documents that an input names, each read by the reader of its format."""

import logging
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from importlib import import_module
from pathlib import Path

from lmms_pl.storage.errors import ConfigError, DataError, check_choice
from lmms_pl.storage.files import is_stream
from lmms_pl.storage.records import SUFFIXES
from lmms_pl.storage.text import Encoding
from lmms_pl.storage.threads import cached_property
from lmms_pl.text.documents.document import PLACES, Document, Reading, UnreadableError
from lmms_pl.text.documents.plain import UNITS

log = logging.getLogger(__name__)

# Each format's module, and its extensions. The module has `read_FORMAT`.
FORMATS = {
    "text": ("plain", (".txt", ".text", ".rst")),
    "rows": ("rows", SUFFIXES),
    "xlsx": ("rows", (".xlsx", ".xlsm")),
    "markdown": ("markup", (".md", ".markdown")),
    "html": ("markup", (".html", ".htm", ".xhtml")),
    "srt": ("subtitles", (".srt",)),
    "vtt": ("subtitles", (".vtt",)),
    "conllu": ("treebanks", (".conllu",)),
    "docx": ("books", (".docx",)),
    "epub": ("books", (".epub",)),
    "pdf": ("pdf", (".pdf",)),
}
BINARY_FORMATS = ("xlsx", "docx", "epub", "pdf")

SAVE_AS = dict.fromkeys((".doc", ".rtf", ".odt", ".pages"), ".docx")
SAVE_AS |= dict.fromkeys((".xls", ".ods", ".numbers"), ".xlsx")
_MOST_NULS = 2  # NUL bytes allowed at the start of a text file

# How this package starts each kind of file that it writes from text.
_OUR_OUTPUT = re.compile(
    rb"(\xef\xbb\xbf)?(source[,;]line[,;]start[,;]end[,;]text[,;]lemma|word[,;]pos[,;]count[,;]gloss)"
    rb'|\{"source": "[^\n]{0,4096}?", "line": (\d+|null), "(text|row|fields)": '
    rb'|\{"word": "[^\n]{0,400}?", "pos": [^,]+, "count": '
    rb"|(.+\n\n)*.+\n(  \S.*  +\d+%(  .*)?\n)+\n"
    rb"|<!doctype html>\n(<.*\n){,5}<title>Word senses</title>"
    rb"|# generator = lmms_pl|#separator:tab\n#html:false\n#tags:lmms_pl"
)
# Files that mark a folder which this package has written: a run's, or a table.
_OUR_FOLDERS = (".hydra/hydra.yaml", "table.safetensors", "multirun.yaml")


def format_of(path: Path | None) -> str | None:
    suffix = path.suffix.lower() if path else ""
    return next((name for name, (_, suffixes) in FORMATS.items() if suffix in suffixes), None)


def read(file: Reading, kind: str) -> Iterator[Document]:
    if kind not in BINARY_FORMATS and file.path and not is_stream(file.path):
        _check_is_text(file.path, file)
    module = import_module(f"lmms_pl.text.documents.{FORMATS[kind][0]}")
    yield from getattr(module, f"read_{kind}")(file)


@dataclass
class Survey:
    """What a first reading of the input has found."""

    files: list[Path] = field(default_factory=list)  # the readable files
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
    """The documents of a file, a folder or standard input. Blank ones are skipped, except rows.

    Args:
        path: None for standard input.
        column: the column that holds the text. If it is given, a single text file is read as rows,
            whatever its name.
        group: the options' prefix, for messages.
        unit: how plain text is split into documents: one of `UNITS`.
        format: the format of every file, whatever its extension.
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
            check_choice(f"{self.group}.input_format", self.format, FORMATS)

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
        return [file for file in self._in_folder if format_of(file)]

    @cached_property
    def survey(self) -> Survey:
        """Read through a `rereadable` input once, so that its faults show before any work."""
        survey, notes = Survey(), list[str]()
        unknown = (file for file in self._in_folder if not format_of(file))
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
        output_folders = {f for f in visible if any((f / x).exists() for x in _OUR_FOLDERS)}
        files = [
            file for file in visible if file.is_file() and output_folders.isdisjoint(file.parents)
        ]
        for output in sorted(outputs := set(filter(_is_our_output, files))):
            log.info("Left out: %s is an earlier output.", output)
        return [file for file in files if file not in outputs]

    @cached_property
    def _kept(self) -> list[str] | None:
        return None if self.keep is None else [str(name).strip().lower() for name in self.keep]

    def _read(self, file: Path | None, notes: list[str]) -> Iterator[Document]:
        kind = self.format or format_of(file) or "text"
        if (
            self.column is not None
            and file == self.path
            and not self.format
            and kind not in BINARY_FORMATS
        ):
            kind = "rows"
        column = "text" if self.column is None else str(self.column).strip().lower()
        encoding = Encoding(self.encoding, f"{self.group}.encoding")
        source, kept = file.as_posix() if file else "-", self._kept
        for found in read(Reading(file, encoding, column, self.unit, self.group, notes), kind):
            if found.row or found.text.strip():
                fields = {
                    n: v
                    for n, v in found.fields.items()
                    if kept is None or n.strip().lower() in kept
                }
                yield replace(found, source=source, fields=fields)


def _check_is_text(path: Path, file: Reading) -> None:
    if other := SAVE_AS.get(path.suffix.lower()):
        raise UnreadableError(f"{path} is in a format that is not read. Save it as {other}.")
    with path.open("rb") as stream:
        start = stream.read(8192)
    if start.startswith(b"%PDF-"):
        raise UnreadableError(f"{path} is a PDF. End its name in .pdf.")
    wide = any(bits in str(file.encoding.name) for bits in ("16", "32"))
    if start.count(0) > _MOST_NULS and not wide:
        raise UnreadableError(
            f"{path} is a binary file, or else not {file.encoding.name.upper()} text. "
            f"{file.encoding.advice}"
        )


def _is_our_output(file: Path) -> bool:
    if format_of(file) in (None, *BINARY_FORMATS):
        return False
    with file.open("rb") as stream:
        return bool(_OUR_OUTPUT.match(stream.read(2**16)))
