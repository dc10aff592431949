"""A file of the user's own senses: CSV or JSON Lines."""

import html
import json
import re
from collections import Counter
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from lmms_pl.inventory.inventory import Inventory
from lmms_pl.inventory.keys import normal_word, pos_of_tag
from lmms_pl.inventory.own import OwnInventory, OwnSynset
from lmms_pl.storage.files import existing_file
from lmms_pl.storage.records import MissingFieldError, Record, records
from lmms_pl.storage.text import Encoding, text_lines

# A comma parts lemmas, unless it is within a number, a chemical's locants (N,N-) or brackets.
_LEMMA = re.compile(r"(?:\([^()]*\)|(?<=\d),(?=\d)|(?<=\b\w)'?,(?=\w'?-)|[^,])+")
# Nor does it in the name of a firm.
_FIRM = re.compile(r"(?:[A-Z][^,]*, )+(?:[A-Z][^,]* & [A-Z][^,]*|(?:Inc|Ltd|LLC|Co|Corp)\.?)")
# ELEXIS's tag for an expression, and Universal Dependencies' for words of the other classes.
_TAGS_OF_ANY_POS = "MWE _ X ADP CCONJ DET INTJ NUM PART PRON SCONJ SYM".split()  # noqa: SIM905


@dataclass
class Glossary(OwnInventory):
    """Each row has `sense`, `lemmas` and `definition`, and may have `parent` and `pos`.

    A dictionary's rows, of `lemma` and `definition`, serve as well.
    """

    path: Path
    encoding: str = "utf-8"

    def __post_init__(self) -> None:
        self.path = existing_file(self.path)

    @property
    def name(self) -> str:
        return self.path.name

    def entries(self, wordnet: Inventory) -> list[OwnSynset]:
        rows: dict[str, Record] = {}
        for row in self._rows():
            if (first := rows.setdefault(row.word("sense"), row)) is not row:
                raise row.error(f"the sense {row.word('sense')!r} is on line {first.line} too")
        for label, row in rows.items():
            for parent in row.words("parent"):
                if parent not in rows or parent == label:
                    raise row.error(f"the parent {parent!r} is not another sense in this file")
        return [entry_in(row, label) for label, row in rows.items()]

    def _rows(self) -> Iterator[Record]:
        def having(*required: str) -> list[Record]:
            lines = text_lines(self.path, Encoding(self.encoding, "inventory.encoding"))
            return list(records(lines, self.path, required))

        try:
            return iter(having("sense", "lemmas", "definition"))
        except MissingFieldError as error:
            try:
                return _as_glossary(having("lemma", "definition"))
            except MissingFieldError:
                raise error from None


def _as_glossary(rows: list[Record]) -> Iterator[Record]:
    """A dictionary's rows, each of one `lemma`. A nameless sense is numbered within its word."""
    counts = Counter[str]()
    for row in rows:
        counts[(lemma := row.word("lemma")).lower()] += 1
        label = row.text("sense").strip() or row.text("sense_id").strip()
        tag = row.text("pos").strip() or row.text("upos").strip()
        own = {
            "sense": label or f"{lemma}.{counts[lemma.lower()]}",
            "lemmas": [lemma],
            "definition": html.unescape(row.text("definition")),
            "pos": "" if tag.upper() in _TAGS_OF_ANY_POS else tag,
        }
        yield row._replace(fields=row.fields | own)


def entry_in(row: Record, label: str) -> OwnSynset:
    listed = row.words("lemmas")
    if isinstance(row.fields.get("lemmas"), str):
        listed = _listed(row.text("lemmas"))
    spelled = ("_".join(normal_word(lemma).replace("_", " ").split()) for lemma in listed)
    lemmas = list({lemma.lower(): lemma for lemma in spelled if lemma}.values())
    if not lemmas:
        raise row.error(f"{'term' if 'term' in row.fields else 'lemmas'} is empty")
    definition = " ".join(row.text("definition").split())
    return OwnSynset(label, lemmas, definition, row.words("parent"), pos_in(row))


def _listed(cell: str) -> list[str]:
    """The lemmas in one cell.

    >>> _listed("sofa, couch; 1,2-dichloroethane | Smith, Jones & Co")
    ['sofa', 'couch', '1,2-dichloroethane', 'Smith, Jones & Co']
    >>> _listed('["ready, steady, go"]')
    ['ready, steady, go']
    """
    if listed := json_list(cell):
        return listed
    parts = (part.strip() for part in re.split(r"[;|\n]", cell))
    lemmas = ([part] if _FIRM.fullmatch(part) else _LEMMA.findall(part) for part in parts)
    return [lemma.strip() for own in lemmas for lemma in own]


def json_list(cell: str) -> list[str]:
    """The items of a cell that is a JSON list of texts, or else none."""
    if re.match(r'\s*\[\s*"', cell):
        with suppress(ValueError):
            return [str(item) for item in json.loads(cell)]
    return []


def pos_in(row: Record) -> str | None:
    tag = row.text("pos").strip()
    if tag and not pos_of_tag(tag):
        raise row.error(f"{tag[:40]!r} is not a part of speech: noun, verb, adj or adv")
    return pos_of_tag(tag)
