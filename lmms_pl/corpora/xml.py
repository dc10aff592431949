"""Streaming the elements of an XML file."""

from collections.abc import Iterator
from importlib.resources.abc import Traversable

from lxml import etree

from lmms_pl.errors import DataError

Element = etree._Element


def elements(file: Traversable, tag: str) -> Iterator[Element]:
    """Each element with this tag. Earlier ones are dropped, so memory stays flat."""
    try:
        with file.open("rb") as stream:
            for _, element in etree.iterparse(
                stream, tag=tag, remove_comments=True, remove_pis=True
            ):
                yield element
                for finished in (element, *element.iterancestors()):
                    while finished.getprevious() is not None:
                        del finished.getparent()[0]  # type: ignore[union-attr]
    except etree.XMLSyntaxError as error:
        raise DataError(f"{file} is not well-formed XML: {error.msg}.") from error


def attribute(file: Traversable, element: Element, name: str) -> str:
    """An attribute that the format requires."""
    value = element.get(name, "").strip()
    if not value:
        raise DataError(f"{file}, line {element.sourceline}: <{element.tag!s}> has no {name}.")
    return value
