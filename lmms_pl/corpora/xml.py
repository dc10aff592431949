"""Streaming the elements of an XML file."""

from collections.abc import Iterator
from importlib.resources.abc import Traversable

from lxml import etree

from lmms_pl.storage.errors import ConfigError, DataError
from lmms_pl.storage.text import LONGEST, UTF8, Encoding

Element = etree._Element

_BLOCK = 2**15
_BYTE_ORDER_MARK = b"\xef\xbb\xbf"


def elements(file: Traversable, tag: str, encoding: Encoding = UTF8) -> Iterator[Element]:
    """Each element with this tag. Earlier ones are dropped, so memory stays flat.

    The file's own declaration names its encoding, unless another than UTF-8 is asked for.
    """
    try:
        for element in _parsed(file, tag, None if encoding.name == UTF8.name else encoding.name):
            yield element
            for finished in (element, *element.iterancestors()):
                while finished.getprevious() is not None:
                    del finished.getparent()[0]  # type: ignore[union-attr]
    except etree.XMLSyntaxError as error:
        advice = f" {encoding.advice}" * ("encoding" in error.msg)
        raise DataError(f"{file} is not well-formed XML: {error.msg}.{advice}") from error
    except LookupError as error:
        raise ConfigError(f"{encoding.option}={encoding.name} is not an encoding.") from error


def _parsed(file: Traversable, tag: str, encoding: str | None) -> Iterator[Element]:
    parser = etree.XMLPullParser(
        tag=tag,
        encoding=encoding,
        resolve_entities="internal",
        remove_comments=True,
        remove_pis=True,
    )
    with file.open("rb") as stream:
        # Nothing may stand before the declaration, but editors leave blank lines there.
        block, unused = stream.read(_BLOCK).removeprefix(_BYTE_ORDER_MARK), 0
        block = block.lstrip() if block.lstrip().startswith(b"<?xml") else block
        while block:
            parser.feed(block)
            unused += len(block)
            for _, element in parser.read_events():
                unused = 0
                yield element
            if unused > LONGEST:
                raise DataError(f"{file} has over {LONGEST:,} bytes without a whole <{tag}>.")
            block = stream.read(_BLOCK)
    parser.close()
    yield from (element for _, element in parser.read_events())


def attribute(file: Traversable, element: Element, name: str) -> str:
    """Return an attribute that the format requires, or raise `DataError` if it is missing."""
    value = element.get(name, "").strip()
    if not value:
        raise DataError(f"{file}, line {element.sourceline}: <{element.tag!s}> has no {name}.")
    return value
