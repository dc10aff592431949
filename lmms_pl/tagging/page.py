"""Tagged documents as one HTML page, which needs no script and no network."""

from collections.abc import Iterable
from html import escape
from typing import TextIO

from lmms_pl.tagging.documents import Document
from lmms_pl.tagging.words import Word

_UNSURE = 0.5
_WORTH_SHOWING = 0.1  # the confidence of another candidate

_HEAD = """<!doctype html>
<html lang="en">
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'">
<title>Word senses</title>
<style>
:root { color-scheme: light dark }
body { max-width: 44rem; margin: 2rem auto 14rem; padding: 0 1rem 0 3.5rem;
  font: 1.1rem/1.8 system-ui, sans-serif; overflow-wrap: anywhere }
h1 { font-size: 1.5rem; margin: 0 }
h2, header p { font-size: .9rem; opacity: .75 }
h2 { margin-top: 2rem }
main p { position: relative; white-space: pre-wrap }
main p::before { content: attr(data-line); position: absolute; right: calc(100% + .8rem);
  white-space: nowrap; font-size: .75rem; line-height: 2rem; opacity: .5 }
mark { background: none; color: inherit; cursor: help; border-bottom: 2px solid #4a90d9 }
mark.unsure { border-bottom: 2px dotted #d98a1f }
mark:hover, mark:focus { background: #4a90d940; outline: none }
mark::after { content: attr(data-sense); display: none; position: absolute; z-index: 1;
  left: 0; right: 0; margin-top: .3rem; padding: .6rem 1rem; pointer-events: none;
  font-size: 1rem; line-height: 1.5; background: Canvas; border: 1px solid #4a90d9;
  border-radius: .5rem; box-shadow: 0 .2rem 1rem #0004 }
mark:hover::after, main:not(:has(mark:hover)) mark:focus::after { display: block }
</style>
<header>
<h1>Word senses</h1>
<p>Point at an underlined word to see its sense. A dotted line means under 50% confidence.</p>
</header>
<main>
"""


def write_page(tagged: Iterable[tuple[Document, list[Word]]], file: TextIO) -> None:
    file.write(_HEAD)
    heading = "-"  # standard input needs none
    for (source, line, text), words in tagged:
        if source != heading:
            heading = source
            file.write(f"<h2>{escape(source)}</h2>\n")
        file.write(f'<p data-line="{line}">')
        done = 0
        for word in words:
            file.write(escape(text[done : word.start]) + _marked(word))
            done = word.end
        file.write(f"{escape(text[done:])}</p>\n")
    file.write("</main>\n</html>\n")


def _marked(word: Word) -> str:
    name = word.lemma.replace("_", " ") + f", {word.pos}" * bool(word.pos)
    labels = dict.fromkeys([name, word.key, word.synset, f"{word.confidence:.0%}"])
    lines = [" · ".join(labels), word.gloss]
    for other in word.others:
        if other.confidence >= _WORTH_SHOWING:
            lines.append(f"Or, at {other.confidence:.0%}: {other.gloss or other.key}")
    sense, unsure = escape("\n".join(filter(None, lines))), word.confidence < _UNSURE
    kind = ' class="unsure"' * unsure
    return f'<mark{kind} tabindex="0" data-sense="{sense}">{escape(word.text)}</mark>'
