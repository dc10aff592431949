"""Tagged sentences as CoNLL-U, with each sense in the MISC column."""

import unicodedata
from collections.abc import Iterator, Sequence
from itertools import count
from urllib.parse import quote

from lmms_pl.lexicon.senses import Word
from lmms_pl.outputs.tagged import Output, Tagged, on_one_line, where
from lmms_pl.text.documents.document import Document
from lmms_pl.text.languages.language import Token
from lmms_pl.text.mentions import TaggedSentence

_GENERATOR = "# generator = lmms_pl"
_ATTRIBUTES = {
    **{"Sense": "key", "Synset": "synset", "Offset": "offset", "ILI": "ili"},
    **{"Supersense": "supersense", "Synonyms": "synonyms", "Hypernyms": "hypernyms"},
    "Examples": "examples",
}
_SENSE_ATTRIBUTES = (*_ATTRIBUTES, "SenseConfidence", "NoneFits", "SenseOf")
# The validator takes an auxiliary's lemma only from a closed list. This is English's.
_AUXILIARIES = (
    "be",
    "can",
    "could",
    "do",
    "have",
    "may",
    "might",
    "must",
    "shall",
    "should",
    "will",
    "would",
)
_ESCAPES = {ord(mark): quote(mark) for mark in "|=, \t\r\n"}


def write_conllu(tagged: Tagged, output: Output) -> None:
    """Write CoNLL-U. A sentence read as CoNLL-U keeps its lines; others get spaCy's analysis."""
    numbers = count(1)
    for document, sentences in tagged:
        for sentence in sentences:
            if (number := next(numbers)) == 1:
                print(_GENERATOR, file=output.file)
            lines = document.lines or _analysis(document, sentence.tokens, number)
            print(*_with_senses(lines, sentence), "", sep="\n", file=output.file)


def _analysis(document: Document, tokens: Sequence[Token], number: int) -> list[str]:
    """Return a sentence's lines, with a flat tree of unspecified relations.

    spaCy's English parse is not in Universal Dependencies, whose validator demands some tree.
    """
    rows, text = [], ""
    words = [place for place, token in enumerate(tokens) if token.pos != "PUNCT"] or [0]
    root = next((place for place in words if tokens[place].head == place), words[0])
    for place, token in enumerate(tokens):
        following = tokens[place + 1] if place + 1 < len(tokens) else None
        typed = document.text[token.start : token.end]
        form = _cell(typed if typed.lower() == token.text.lower() else token.text)
        joined = following is not None and following.start == token.end
        link = (
            (0, "root") if place == root else (root + 1, "punct" if token.pos == "PUNCT" else "dep")
        )
        misc = "SpaceAfter=No|" * joined + f"TokenRange={token.start}:{token.end}"
        pos = "X" if token.pos in ("", "SPACE") else token.pos
        lemma = "_" if pos == "AUX" and token.lemma not in _AUXILIARIES else _cell(token.lemma)
        cells = place + 1, form, lemma, pos, _cell(token.tag), "_", *link, "_", misc
        rows.append("\t".join(map(str, cells)))
        text += form + " " * (not joined)
    origin = ", ".join(
        filter(None, [document.source, where(document, tokens[0].start, tokens[-1].end)])
    )
    return [
        f"# sent_id = {number}",
        f"# source = {unicodedata.normalize('NFC', on_one_line(origin))}",
        f"# text = {text.rstrip()}",
        *rows,
    ]


def _cell(text: str) -> str:
    """Format a CoNLL-U field: never empty, with no spaces, and with its accents composed."""
    return unicodedata.normalize("NFC", on_one_line(text)).replace(" ", "_") or "_"


def _with_senses(lines: Sequence[str], sentence: TaggedSentence) -> Iterator[str]:
    """The lines, with a word's sense on its first token. Its other tokens point to that one."""
    tokens, words = iter(sentence.tokens), list(reversed(sentence.words))
    first = None
    for line in lines:
        *cells, misc = line.split("\t")
        if line == _GENERATOR:
            continue
        if not (cells and cells[0].isdecimal()):
            yield line
            continue
        token, attributes = (
            next(tokens),
            [x for x in misc.split("|") if x.split("=")[0] not in ("_", *_SENSE_ATTRIBUTES)],
        )
        if words and words[-1].end <= token.start:
            first = None
            words.pop()
        if words and words[-1].start <= token.start:
            attributes += [f"SenseOf={first}"] if first else _attributes(words[-1])
            first = first or cells[0]
        yield "\t".join([*cells, "|".join(attributes) or "_"])


def _attributes(word: Word) -> list[str]:
    found = []
    for attribute, name in _ATTRIBUTES.items():
        if value := getattr(word, name):
            items = value if isinstance(value, tuple) else [value]
            found.append(f"{attribute}={','.join(item.translate(_ESCAPES) for item in items)}")
    chances = f"SenseConfidence={word.confidence:.2f}", f"NoneFits={word.none_fits:.2f}"
    return [*found[:2], *chances, *found[2:]]
