"""Tagged documents as one HTML page, which needs no network."""

import base64
import hashlib
from collections.abc import Iterator
from html import escape
from importlib.resources import files

from lmms_pl.lexicon.senses import Sense, Word
from lmms_pl.outputs.tagged import Output, Tagged, spaced, where
from lmms_pl.text.documents.document import Document
from lmms_pl.text.mentions import TaggedSentence

_UNSURE = 0.5
_WORTH_SHOWING = 0.05  # the confidence of another candidate
_MOST_EXAMPLES = 2
# Characters. The browser lays out only the paragraphs in view, so a very long one is cut.
_LONGEST_PARAGRAPH = 4000


def write_page(tagged: Tagged, output: Output) -> None:
    """Write the HTML page.

    Each sense is described once, at the end, and its words refer to it by number.
    """
    template, style, script = (_asset(f"page.{kind}") for kind in ("html", "css", "js"))
    checksum = base64.b64encode(hashlib.sha256(script.encode()).digest()).decode()
    filled = template.replace("LANGUAGE", escape(output.language))
    filled = filled.replace("STYLE", style).replace("CHECKSUM", checksum)
    head, middle, tail = filled.split("CONTENT")
    file, senses = output.file, dict[tuple[str, str], tuple[int, str]]()
    file.write(head)
    headings = ("-", "")  # standard input needs none
    for document, sentences in tagged:
        place = document.place(0, 0)
        part = str(place.get("chapter", place.get("sheet", "")))
        if document.source != headings[0]:
            file.write(f"<h2>{escape(document.source)}</h2>\n")
        is_heading = part == " ".join(document.text[:400].split())
        if part and (document.source, part) != headings and not is_heading:
            file.write(f"<h3>{escape(part)}</h3>\n")
        headings = document.source, part
        file.writelines(
            _paragraphs(document, sentences, "h3" if part and is_heading else "p", senses)
        )
    file.write(middle)
    file.writelines(description for _, description in senses.values())
    file.write(tail.replace("SCRIPT", script))


def _asset(name: str) -> str:
    return files("lmms_pl.outputs").joinpath(name).read_text(encoding="utf-8")


def _paragraphs(
    document: Document,
    sentences: Iterator[TaggedSentence],
    tag: str,
    senses: dict[tuple[str, str], tuple[int, str]],
) -> Iterator[str]:
    def opening(start: int) -> str:
        label = _label(document, start)
        return f'<{tag} data-place="{escape(label)}">' if label else f"<{tag}>"

    def number(sense: Sense) -> int:
        if (name := (sense.lemma, sense.key)) not in senses:
            senses[name] = len(senses), _description(sense)
        return senses[name][0]

    text, done, opened = document.text, 0, 0
    yield opening(0)
    for tokens, words in sentences:
        if (start := tokens[0].start) - opened > _LONGEST_PARAGRAPH and start >= done:
            yield f"{escape(text[done:start])}</{tag}>\n"
            yield opening(start) if document.places else f"<{tag}>"
            done = opened = start
        for word in words:
            shown = [word, *(o for o in word.others if o.confidence >= _WORTH_SHOWING)]
            odds = " ".join(f"{number(sense)}:{100 * sense.confidence:.0f}" for sense in shown)
            yield escape(text[done : word.start]) + _marked(word, odds)
            done = word.end
    yield f"{escape(text[done:])}</{tag}>\n"


def _label(document: Document, start: int) -> str:
    """Return a paragraph's label in the margin: a row, a page, a time or a line."""
    place = document.place(start, start)
    if "page" in place or "cue_start" in place:
        return where(document, start, start).partition(",")[0].partition(".")[0]
    return f"row {document.row}" if document.row else str(document.line or "")


def _marked(word: Word, odds: str) -> str:
    kind = ' class="unsure"' * (word.confidence < _UNSURE)
    gloss = escape(word.gloss or word.key)
    return f'<mark{kind} title="{gloss}" data-senses="{odds}">{escape(word.text)}</mark>'


def _description(sense: Sense) -> str:
    kind = ", ".join(filter(None, [spaced([sense.lemma]), sense.supersense or sense.pos]))
    above = spaced(name.rsplit(".", 2)[0] if sense.offset else name for name in sense.hypernyms)
    facts = [
        kind,
        sense.synonyms and f"also {spaced(sense.synonyms)}",
        above and f"a kind of {above}",
    ]
    names = dict.fromkeys(filter(None, [sense.synset, sense.key, sense.offset, sense.ili]))
    lines = {
        "gloss": sense.gloss or sense.key,
        "facts": " · ".join(str(fact) for fact in facts if fact),
        "examples": " ".join(f"“{example}”" for example in sense.examples[:_MOST_EXAMPLES]),
        "names": " · ".join(names),
    }
    parts = (f'<div class="{kind}">{escape(text)}</div>' for kind, text in lines.items() if text)
    return f"<div>{''.join(parts)}</div>\n"
