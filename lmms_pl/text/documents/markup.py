"""HTML and Markdown: the visible prose, a block at a time."""

import re
from codecs import BOM_UTF8
from collections.abc import Iterable, Iterator

from lxml import etree
from markdown_it import MarkdownIt

from lmms_pl.storage.files import is_stream
from lmms_pl.storage.text import UTF8
from lmms_pl.text.documents.document import Document, Reading, UnreadableError

_UNSEEN = """head iframe math noscript pre rp rt script select style svg template textarea
    title""".split()  # noqa: SIM905
_CODE = ("code", "kbd", "samp", "tt", "var")
_BLOCKS = """address article aside blockquote body button caption center dd details dialog div dl dt
    fieldset figcaption figure footer form h1 h2 h3 h4 h5 h6 header hr legend li main nav ol p pre
    section summary table td th tr ul""".split()  # noqa: SIM905
_CHAPTER_HEADINGS = ("h1", "h2")
_HIDING_STYLE = re.compile(r"display\s*:\s*none|visibility\s*:\s*hidden", re.IGNORECASE)
_SPACES = re.compile(r"[ \t\r\n\f]+")
_RAISED = str.maketrans("0123456789", "⁰¹²³⁴⁵⁶⁷⁸⁹")
_LONGEST_CHAPTER_NAME = 200

_CHARSET = re.compile(rb"""<meta[^<>]+charset\s*=\s*["']?([\w-]+)""", re.IGNORECASE)
_FRONT_MATTER = re.compile(
    r"\A(---|\+\+\+) *\n(?=[\w-]+ *[:=]).*?\n(?:\1|\.\.\.) *$", re.DOTALL | re.MULTILINE
)


def read_html(file: Reading) -> Iterator[Document]:
    """Read an HTML page, in the encoding that it declares unless the user has named another."""
    if file.path and not is_stream(file.path) and file.encoding.name == UTF8.name:
        with file.path.open("rb") as stream:
            start = stream.read(4096)
        if (declared := _CHARSET.search(start)) and not start.startswith(BOM_UTF8):
            file = file._replace(encoding=file.encoding._replace(name=declared[1].decode()))
    return Blocks(file).of(file.lines())


def read_markdown(file: Reading) -> Iterator[Document]:
    text = _FRONT_MATTER.sub(lambda found: "\n" * found[0].count("\n"), file.whole())
    # The blocks are found first, and their contents one by one, which bounds the memory.
    outline, inline = (MarkdownIt().enable(["table", "strikethrough"]) for _ in range(2))
    outline.core.ruler.disable(["inline", "text_join"])
    blocks, links, tag, line = Blocks(file), dict[str, object](), "p", 0
    for token in outline.parse(text, links):
        line, html = token.map[0] if token.map else line, ""
        if token.type == "inline":
            html = f"<{tag}>{inline.renderInline(token.content, links)}</{tag}>"
        elif token.type == "html_block":
            html = token.content
        tag = token.tag if token.type == "heading_open" else "p"
        yield from blocks.of(html.splitlines(keepends=True), first_line=line + 1)


class Blocks:
    """A target for lxml's HTML parser, which makes a document of each block of text.

    A document's chapter is the text of the last heading before it.
    """

    def __init__(self, file: Reading) -> None:
        self.chapter: str | None = None
        self._file, self._done = file, list[Document]()
        self._parts, self._length, self._code = list[str](), 0, list[tuple[int, int]]()
        self._open: list[frozenset[str]] = []  # each open element's states, such as `code`
        self._line = self._first_line = 0

    def of(self, lines: Iterable[str], first_line: int | None = 1) -> Iterator[Document]:
        """The blocks of one page. Without `first_line`, they have no line numbers."""
        parser = etree.HTMLParser(target=self, huge_tree=True, encoding="utf-8")  # type: ignore[call-overload]
        self._open, fed = [frozenset()], False
        for number, line in enumerate(lines, first_line or 1):
            self._line, fed = number if first_line else 0, True
            parser.feed(line.encode(errors="replace"))
            yield from self._taken()
        if fed:
            parser.close()
        if parser.feed_error_log.filter_from_fatals():
            raise UnreadableError(f"{self._file.name} is nested too deeply.")
        yield from self._taken()

    def start(self, tag: str, attributes: dict[str, str]) -> None:
        within = self._open[-1]
        hidden = "hidden" in attributes or _HIDING_STYLE.search(attributes.get("style", ""))
        if "unseen" not in within:
            self._boundary(tag, not hidden)
        kinds = {"unseen": tag in _UNSEEN or hidden, "code": tag in _CODE, "raised": tag == "sup"}
        kinds["heading"] = tag in _CHAPTER_HEADINGS
        self._open.append(within | {kind for kind, holds in kinds.items() if holds})

    def end(self, tag: str) -> None:
        if "unseen" not in self._open[-1] and tag in _BLOCKS:
            self.close()
        if len(self._open) > 1:
            self._open.pop()

    def data(self, text: str) -> None:
        within, text = self._open[-1], _SPACES.sub(" ", text)
        if "unseen" in within:
            return
        if not self._parts or self._parts[-1][-1] in " \n":
            text = text.lstrip(" ")
        if "code" in within and text:
            self._code.append((self._length, self._length + len(text)))
        self._add(text.translate(_RAISED) if "raised" in within else text)

    def close(self) -> None:
        """End the current block, and keep it as a document if it has text."""
        if text := "".join(self._parts).rstrip():
            if "heading" in self._open[-1]:
                self.chapter = " ".join(text.split())[:_LONGEST_CHAPTER_NAME]
            places = [(0, {"chapter": self.chapter})] if self.chapter else []
            self._done.append(
                Document(text, self._first_line or None, places=places, not_prose=self._code)
            )
        self._parts, self._length, self._code = [], 0, []

    def _boundary(self, tag: str, visible: bool) -> None:
        if tag in _BLOCKS and visible:
            self.close()
        if not self._parts:
            self._first_line = self._line
        elif tag == "br":
            self._add("\n")

    def _add(self, text: str) -> None:
        if text:
            self._parts.append(text)
            self._length += len(text)

    def _taken(self) -> list[Document]:
        done, self._done = self._done, []
        return done
