"""CoNLL-U: a document for each sentence, with the file's own tokens."""

from collections.abc import Iterator
from itertools import groupby
from typing import Any

import conllu
from conllu.exceptions import ParseException

from lmms_pl.lexicon.keys import normal_word
from lmms_pl.storage.errors import DataError
from lmms_pl.text.documents.document import Document, Reading
from lmms_pl.text.languages.language import Token

_COLUMNS = conllu.parser.DEFAULT_FIELDS
# Every column but the first stays as typed, so that it can be written back.
_AS_TYPED = dict.fromkeys(_COLUMNS[1:], lambda cells, place: cells[place])


def read_conllu(file: Reading) -> Iterator[Document]:
    numbered = ((number, line.strip()) for number, line in enumerate(file.lines(), 1))
    for _, group in groupby(numbered, key=lambda pair: bool(pair[1])):
        block = [(number, line) for number, line in group if line]
        rows = [(number, line) for number, line in block if not line.startswith("#")]
        for number, line in rows:
            if len(line.split("\t")) != len(_COLUMNS):
                raise DataError(
                    f"{file.name}, line {number}: CoNLL-U has ten fields, with tabs between."
                )
        if not rows:
            continue
        try:
            (sentence,) = conllu.parse("\n".join(line for _, line in rows), field_parsers=_AS_TYPED)
        except ParseException as error:
            raise DataError(f"{file.name}, below line {block[0][0]}: {error}") from error
        pairs = (line[1:].partition("=") for _, line in block if line.startswith("#"))
        comments = {name.strip(): value.strip() for name, _, value in pairs}
        text, tokens = _laid_out(sentence, comments.get("text", ""))
        places = [(0, {"sentence": comments["sent_id"]})] if "sent_id" in comments else []
        yield Document(
            text, block[0][0], places=places, tokens=tokens, lines=[line for _, line in block]
        )


def _laid_out(sentence: Any, stated: str) -> tuple[str, list[Token]]:
    """The sentence's text, and its words with their offsets and with what the file says of them.

    The text is the stated one if the words spell it, and otherwise the words with their spaces.
    """
    words = [row for row in sentence if isinstance(row["id"], int)]
    text = stated
    if "".join(stated.split()) != "".join(row["form"] for row in words):
        spaces = ("SpaceAfter=No" not in row["misc"].split("|") for row in words)
        text = "".join(row["form"] + " " * space for row, space in zip(words, spaces, strict=True))
    tokens, end = [], 0
    for row in words:
        form, lemma, pos = row["form"], row["lemma"].strip("_"), row["upos"].strip("_")
        end = (start := text.index(form, end)) + len(form)
        tokens.append(
            Token(normal_word(form), start, end, normal_word(lemma).lower(), pos, "", "", 0, "")
        )
    return text.rstrip(" "), tokens
