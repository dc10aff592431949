"""SRT and WebVTT: cues, joined into whole sentences, with the times of each."""

import html
import re
from collections.abc import Iterable, Iterator
from dataclasses import replace
from datetime import timedelta
from typing import NamedTuple

import srt
import webvtt
from webvtt.errors import MalformedCaptionError, MalformedFileError

from lmms_pl.storage.errors import DataError
from lmms_pl.text.documents.document import Document, Reading, joined

_MARKUP = re.compile(r"<rt>[^<]*</rt>|</?[a-zA-Z][^<>\n]*>|<[\d:.]+>|\{\\[^{}]*\}")
_WORD_TIME = re.compile(r"<\d[\d:]+\.\d+>")
_NOT_SPEECH = re.compile(r"\[[^\[\]]*\]|(?<![^\n])[- ]*[A-Z][A-Z .]{1,20}:(?!\S)")  # [music], ANN:
_ENDS_A_SENTENCE = re.compile(r"(?<!\.)(?<!\bMr)(?<!\bMrs)(?<!\bDr)[.!?♪]['\"\u2019\u201d)\]]*$")

_LONGEST_PAUSE = timedelta(seconds=5)  # within a sentence
_MOST_CUES = 20  # in one document, for captions that have no stops


class _Cue(NamedTuple):
    start: timedelta
    end: timedelta
    text: str


def read_srt(file: Reading) -> Iterator[Document]:
    # The library takes a line of spaces for text.
    text = "\n".join(line.rstrip() for line in file.whole().split("\n"))
    try:
        cues = [_Cue(cue.start, cue.end, cue.content) for cue in srt.parse(text)]
    except srt.SRTParseError as error:
        line = text.count("\n", 0, error.expected_start) + 1
        raise DataError(f"{file.name}, line {line}: this is not a cue of SRT.") from error
    _check_all_read(cues, text, file)
    return _documents(cues, ",")


def read_vtt(file: Reading) -> Iterator[Document]:
    text = file.whole().lstrip()
    rolling = bool(_WORD_TIME.search(text))
    if rolling:  # automatic captions start a cue with a line that holds one space
        text = re.sub(r"(?m)^ \n", "", text)
    try:
        found = webvtt.from_string(text)
    except (MalformedFileError, MalformedCaptionError) as error:
        raise DataError(f"{file.name} is not WebVTT: {error}.") from error
    parsed = srt.srt_timestamp_to_timedelta
    cues = [_Cue(parsed(cue.start), parsed(cue.end), cue.raw_text) for cue in found.captions]
    _check_all_read(cues, text, file)
    return _documents(_without_repeats(cues) if rolling else cues, ".")


def _check_all_read(cues: list[_Cue], text: str, file: Reading) -> None:
    """Raise `DataError` if the text has more cues than were parsed.

    Both libraries skip a cue whose times they cannot read, or take it for speech.
    """
    with_text = re.findall(r"(?m)^[ \t]*\d\S* *--> .*\n[ \t]*\S", text)
    if lost := max(0, len(with_text) - len(cues)):
        raise DataError(f"{file.name}: the times of {lost} of its cues cannot be read.")


def _without_repeats(cues: Iterable[_Cue]) -> Iterator[_Cue]:
    """Drop the repeated lines of automatic captions, which show each line again above the next."""
    shown = ""
    for cue in cues:
        if lines := [line for line in _spoken(cue.text).split("\n") if line]:
            yield cue._replace(text="\n".join(lines[lines[0] == shown :]))
            shown = lines[-1]


def _spoken(text: str) -> str:
    return "\n".join(line.strip() for line in _MARKUP.sub("", text).strip().split("\n"))


def _documents(cues: Iterable[_Cue], decimal_mark: str) -> Iterator[Document]:
    def typed(time: timedelta) -> str:
        return str(srt.timedelta_to_srt_timestamp(time)).replace(",", decimal_mark)

    for run in _sentences(cue._replace(text=html.unescape(_spoken(cue.text))) for cue in cues):
        parts = ((c.text, {"cue_start": typed(c.start), "cue_end": typed(c.end)}) for c in run)
        document = joined(parts, "\n")
        yield replace(
            document, not_prose=[found.span() for found in _NOT_SPEECH.finditer(document.text)]
        )


def _sentences(cues: Iterable[_Cue]) -> Iterator[list[_Cue]]:
    """Group cues into runs that end where a sentence does."""
    run: list[_Cue] = []
    for cue in (cue for cue in cues if cue.text):
        if run and (
            _ENDS_A_SENTENCE.search(run[-1].text[-20:])
            or cue.start - run[-1].end > _LONGEST_PAUSE
            or len(run) == _MOST_CUES
        ):
            yield run
            run = []
        run.append(cue)
    if run:
        yield run
