"""`Document`, which every file reader yields, and `Reading`, which every reader is given."""

from bisect import bisect_right
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from operator import itemgetter
from pathlib import Path
from typing import NamedTuple, Self

from lmms_pl.storage.errors import DataError
from lmms_pl.storage.text import Encoding, text_lines
from lmms_pl.text.languages.language import Token

# Where some text is in its file, such as `{"page": 3}`. The keys are among `PLACES`.
Place = Mapping[str, int | str]
PLACES = ("chapter", "page", "sheet", "cue_start", "cue_end", "sentence")

# The most characters in a text file that must be held in memory whole.
LONGEST_WHOLE = 50_000_000


class UnreadableError(DataError):
    """A file gives no prose. In a folder it is left out, and listed."""


@dataclass(frozen=True)
class Document:
    """A paragraph, a line, a row or a run of subtitles. Its words' offsets index `text`."""

    text: str
    line: int | None = None  # of the file, on which it starts
    source: str = "-"
    row: int | None = None  # from 1, among the rows below the header
    fields: Mapping[str, object] = field(default_factory=dict)  # the row's other columns
    places: Sequence[tuple[int, Place]] = ()  # each with the offset from which it holds
    not_prose: Sequence[tuple[int, int]] = ()  # spans, as of code, that get no sense
    tokens: Sequence[Token] | None = None  # if the file has its own
    lines: Sequence[str] = ()  # of CoNLL-U, which has those tokens
    verbatim: bool = False  # each line of the text is a line of the file

    def place(self, start: int, end: int) -> Place:
        """Return a span's place. A span across subtitle cues gets the times of them all."""
        if not self.places:
            return {}
        first, last = (
            self.places[bisect_right(self.places, offset, key=itemgetter(0)) - 1][1]
            for offset in (start, max(start, end - 1))
        )
        return {**first, "cue_end": last["cue_end"]} if "cue_end" in first else first

    def is_prose(self, start: int, end: int) -> bool:
        before = bisect_right(self.not_prose, end - 1, key=itemgetter(0))
        return not before or self.not_prose[before - 1][1] <= start

    def excerpt(self, start: int, end: int) -> Self:
        """Return part of the text as a document of its own. `line` stays that of the whole."""
        inside = self.places[bisect_right(self.places, start, key=itemgetter(0)) :]
        places = [(0, self.place(start, start))]
        places += [(offset - start, place) for offset, place in inside if offset < end]
        return replace(self, text=self.text[start:end], places=places, not_prose=())


class Reading(NamedTuple):
    """A file, with the user's options for reading it."""

    path: Path | None  # None is standard input
    encoding: Encoding
    column: str  # in lower case
    unit: str
    group: str  # the options' prefix, for messages
    notes: list[str]  # a reader adds one for each part that it leaves out

    @property
    def name(self) -> str:
        return str(self.path or "Standard input")

    def lines(self) -> Iterator[str]:
        """Yield the file's lines, with every line ending changed to a line feed."""
        for line in text_lines(self.path, self.encoding):
            yield line.rstrip("\r\n") + "\n" if line.endswith(("\r", "\n")) else line

    def whole(self) -> str:
        lines, length = [], 0
        for line in self.lines():
            lines.append(line)
            if (length := length + len(line)) > LONGEST_WHOLE:
                raise DataError(f"{self.name} is over {LONGEST_WHOLE:,} characters. Split it.")
        return "".join(lines)


def joined(parts: Iterable[tuple[str, Place]], separator: str) -> Document:
    """Join texts into one document, in which each text keeps its place."""
    texts, places, offset = [], list[tuple[int, Place]](), 0
    for text, place in parts:
        if not places or places[-1][1] != place:
            places.append((offset, place))
        texts.append(text)
        offset += len(text) + len(separator)
    return Document(separator.join(texts), places=places)
