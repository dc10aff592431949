"""Plain text, by the line, the paragraph or the file."""

import sys
from collections.abc import Iterator
from itertools import chain, pairwise

from lmms_pl.documents.document import Document, Reading
from lmms_pl.documents.wrapping import continuing
from lmms_pl.errors import DataError
from lmms_pl.storage.text import LONGEST

UNITS = ("auto", "line", "paragraph", "file")


def read_text(file: Reading) -> Iterator[Document]:
    lines = (line.removesuffix("\n") for line in file.lines())
    if file.unit == "line" or (file.unit == "auto" and file.path is None and sys.stdin.isatty()):
        yield from (Document(line, n, verbatim=True) for n, line in enumerate(lines, 1))
        return
    marked = continuing(lines)
    if file.unit != "auto":
        pairs = pairwise(chain([""], lines))
        marked = ((b, file.unit == "file" or bool(a.strip() and b.strip())) for a, b in pairs)
    held, first, length = list[str](), 1, 0
    for number, (line, continues) in enumerate(marked, 1):
        if not continues:
            yield Document("\n".join(held), first, verbatim=True)
            held, first, length = [], number, 0
        held.append(line)
        if (length := length + len(line) + 1) > LONGEST + 1:
            raise DataError(
                f"{file.name}, line {first}: the document that starts here is over {LONGEST:,} "
                f"characters. Part it with blank lines, or set {file.group}.unit=line."
            )
    yield Document("\n".join(held), first, verbatim=True)
