"""Word documents and EPUB books, both read as HTML."""

import posixpath
import re
from collections.abc import Iterator
from urllib.parse import unquote
from zipfile import ZipFile

from lxml import etree

from lmms_pl.text.documents.document import Document, Reading, UnreadableError
from lmms_pl.text.documents.markup import Blocks
from lmms_pl.text.documents.packages import checked_zip, explaining_failures, library

_WORD_STYLES = """
p[style-name='Title'] => h1:fresh
p[style-name='HTML Preformatted'] => pre
p[style-name='Source Code'] => pre
p[style-name='Code'] => pre
r[style-name='HTML Code'] => code
r[style-name='Verbatim Char'] => code
"""
# To an HTML parser, these elements of XHTML would never end.
_CLOSED_AT_ONCE = re.compile(r"<(?:title|script|style|textarea|iframe)\b[^<>]*/>")
_XML_ENCODING = re.compile(rb"""<\?xml[^<>]+encoding=["']([\w-]+)""")
_LOCKS = "META-INF/encryption.xml"


def read_docx(file: Reading) -> Iterator[Document]:
    """Read a Word document's body, tables and notes, with tracked changes accepted."""
    mammoth = library("mammoth", file)
    with explaining_failures(file, "a Word document"), checked_zip(file) as archive:
        options = {"style_map": _WORD_STYLES, "include_embedded_style_map": False}
        page = mammoth.convert_to_html(archive.fp, convert_image=lambda image: [], **options)
    return Blocks(file).of(_pieces(page.value), first_line=None)


def read_epub(file: Reading) -> Iterator[Document]:
    """Read an EPUB book's parts in order. Until there is a heading, a part's number names it."""
    with explaining_failures(file, "an EPUB book"), checked_zip(file) as archive:
        locked = []
        if _LOCKS in archive.namelist():
            locked = _attributes(archive, _LOCKS, "CipherReference", "URI")
        blocks = Blocks(file)
        for number, name in enumerate(_reading_order(archive), 1):
            if name in map(unquote, locked):
                raise UnreadableError(f"{file.name} is locked by DRM, so its text cannot be read.")
            content = archive.read(name)
            declared = _XML_ENCODING.match(content)
            page = content.decode(declared[1].decode() if declared else "utf-8-sig")
            if not blocks.chapter or blocks.chapter == str(number - 1):
                blocks.chapter = str(number)
            yield from blocks.of(_pieces(_CLOSED_AT_ONCE.sub("", page)), first_line=None)


def _reading_order(archive: ZipFile) -> Iterator[str]:
    """Yield the file names of a book's pages in reading order, except its table of contents."""
    package, *_ = _attributes(archive, "META-INF/container.xml", "rootfile", "full-path")
    items = {item.get("id"): item for item in _root(archive, package).iter("{*}item")}
    for item in map(items.__getitem__, _attributes(archive, package, "itemref", "idref")):
        if "html" in item.get("media-type", "") and "nav" not in item.get("properties", "").split():
            path = posixpath.join(posixpath.dirname(package), unquote(item.get("href", "")))
            yield posixpath.normpath(path)


def _attributes(archive: ZipFile, name: str, tag: str, attribute: str) -> list[str]:
    return [element.get(attribute, "") for element in _root(archive, name).iter(f"{{*}}{tag}")]


def _root(archive: ZipFile, name: str) -> etree._Element:
    return etree.fromstring(archive.read(name), etree.XMLParser(resolve_entities=False))


def _pieces(page: str, size: int = 2**16) -> Iterator[str]:
    return (page[start : start + size] for start in range(0, len(page), size))
