"""The formats of documents, by name and by extension. A reader is imported at its first use."""

from collections.abc import Iterator
from importlib import import_module
from pathlib import Path

from lmms_pl.documents.document import Document, Reading, UnreadableError
from lmms_pl.storage.files import is_stream
from lmms_pl.storage.records import SUFFIXES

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
_MOST_NULS = 2  # at the start of a file of text


def format_of(path: Path | None) -> str | None:
    suffix = path.suffix.lower() if path else ""
    return next((name for name, (_, suffixes) in FORMATS.items() if suffix in suffixes), None)


def read(file: Reading, kind: str) -> Iterator[Document]:
    if kind not in BINARY_FORMATS and file.path and not is_stream(file.path):
        _check_is_text(file.path, file)
    module = import_module(f"lmms_pl.documents.{FORMATS[kind][0]}")
    yield from getattr(module, f"read_{kind}")(file)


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
