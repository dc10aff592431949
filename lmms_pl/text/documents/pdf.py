"""PDF: the paragraphs of its text, across its pages, without running heads and page numbers."""

import logging
import re
from collections import Counter
from collections.abc import Iterator
from typing import Any

from lmms_pl.text.documents.document import Document, Place, Reading, UnreadableError, joined
from lmms_pl.text.documents.packages import checked_path, explaining_failures, library
from lmms_pl.text.documents.plain import continuing

LARGEST_PAGE = 10_000_000  # bytes of drawing instructions, unpacked
MOST_PAGES = 10_000

_PAGE_NUMBER = re.compile(r"\W*(?:page )?#(?: ?(?:of|/) ?#)?\W*")
_LEAST_REPEATS = 3  # of a running head


def read_pdf(file: Reading) -> Iterator[Document]:
    pypdf = library("pypdf", file)
    logging.getLogger("pypdf").setLevel(logging.ERROR)  # it reports each flaw that it mends
    with explaining_failures(file, "a PDF"), checked_path(file).open("rb") as stream:
        pdf_pages = pypdf.PdfReader(stream).pages
        if len(pdf_pages) > MOST_PAGES:
            raise UnreadableError(f"{file.name} has over {MOST_PAGES:,} pages. Split it.")
        pages = _without_margins([_lines(page, file) for page in pdf_pages])
    if not any(pages):
        raise UnreadableError(
            f"{file.name} has no text. If it is a scan, add its text by OCR, as ocrmypdf does."
        )
    if blank := [str(number) for number, lines in enumerate(pages, 1) if not lines]:
        file.notes.append(
            f"{file.name}, page {', '.join(blank)}: there is no text. A scan needs OCR."
        )

    places: list[Place] = [{"page": n} for n, lines in enumerate(pages, 1) for _ in lines]
    marked = continuing((line for lines in pages for line in lines), printed=True)
    held: list[tuple[str, Place]] = []
    for (line, continues), place in zip(marked, places, strict=True):
        if held and not continues:
            yield joined(held, "\n")
            held = []
        held.append((line, place))
    yield joined(held, "\n")


def _lines(page: Any, file: Reading) -> list[str]:
    if (contents := page.get_contents()) is not None and len(contents.get_data()) > LARGEST_PAGE:
        raise UnreadableError(
            f"{file.name} has a page that unpacks to over {LARGEST_PAGE:,} bytes."
        )
    return [line.strip() for line in page.extract_text().splitlines() if line.strip()]


def _without_margins(pages: list[list[str]]) -> list[list[str]]:
    """Drop each page's number, and a first or last line that recurs on many pages."""

    def pattern(line: str) -> str:
        return re.sub(r"\d+", "#", line.lower())

    edges = Counter(
        p for lines in pages if len(lines) > 2 for p in {pattern(lines[0]), pattern(lines[-1])}
    )
    often = max(_LEAST_REPEATS, len(pages) / 4)
    heads = {line for line, count in edges.items() if count >= often and len(line) < 80}

    def in_margin(line: str) -> bool:
        is_head = pattern(line) in heads and not line.endswith((".", "!", "?"))
        return is_head or bool(_PAGE_NUMBER.fullmatch(pattern(line)))

    def trimmed(lines: list[str]) -> list[str]:
        inner = range(2, len(lines) - 2)
        return [line for n, line in enumerate(lines) if n in inner or not in_margin(line)]

    return list(map(trimmed, pages))
