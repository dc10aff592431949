"""Inventories of the user's own senses, read from CSV or JSON Lines."""

import html
import json
import logging
import re
from abc import ABC, abstractmethod
from collections import Counter, defaultdict
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, replace
from os import PathLike
from pathlib import Path
from typing import Protocol

import numpy as np

from lmms_pl.lexicon.inventory import (
    NO_LEXNAME,
    Entry,
    Inventory,
    Relations,
    as_links,
    pos_numbers,
)
from lmms_pl.lexicon.keys import PARTS_OF_SPEECH, normal_word, pos_of_tag
from lmms_pl.lexicon.language_codes import ENGLISH
from lmms_pl.lexicon.wordnet import Wndb, WordNet
from lmms_pl.storage.cache import Cache, digest
from lmms_pl.storage.errors import DataError
from lmms_pl.storage.files import existing_file
from lmms_pl.storage.folders import user_path
from lmms_pl.storage.records import MissingFieldError, Record, records
from lmms_pl.storage.text import Encoding, text_lines

log = logging.getLogger(__name__)

# A comma separates lemmas, unless it is within a number, a chemical's locants (N,N-) or brackets.
_LEMMA = re.compile(r"(?:\([^()]*\)|(?<=\d),(?=\d)|(?<=\b\w)'?,(?=\w'?-)|[^,])+")
# A firm's name, whose commas do not separate lemmas either.
_FIRM = re.compile(r"(?:[A-Z][^,]*, )+(?:[A-Z][^,]* & [A-Z][^,]*|(?:Inc|Ltd|LLC|Co|Corp)\.?)")
# ELEXIS's tag for an expression, and Universal Dependencies' for words of the other classes.
_TAGS_OF_ANY_POS = "MWE _ X ADP CCONJ DET INTJ NUM PART PRON SCONJ SYM".split()  # noqa: SIM905


class InventorySource(Protocol):
    def load(self, cache: Cache) -> Inventory: ...

    def relations(self, cache: Cache) -> Relations: ...


class UserInventory(ABC):
    """An inventory of the user's own senses, with WordNet's lists of irregular forms."""

    @property
    @abstractmethod
    def name(self) -> str: ...

    @abstractmethod
    def entries(self, wordnet: Inventory) -> list[Entry]: ...

    def in_language(self, code: str, wordnet: Inventory) -> Inventory:
        """Build the inventory for a language. Only English gets WordNet's irregular forms."""
        inventory = _inventory(self.name, self.entries(wordnet), wordnet)
        if code == ENGLISH:
            return inventory
        return replace(inventory, language=code, irregular={pos: {} for pos in PARTS_OF_SPEECH})

    def load(self, cache: Cache) -> Inventory:
        return self.in_language(ENGLISH, WordNet().load(cache))

    def relations(self, cache: Cache) -> Relations:
        return Relations("none", [], as_links([]), as_links([]))


@dataclass
class Glossary(UserInventory):
    """A user's file of senses.

    Each row has `sense`, `lemmas` and `definition`, and may have `parent` and `pos`.

    A dictionary's rows, of `lemma` and `definition`, serve as well.
    """

    path: Path
    encoding: str = "utf-8"

    def __post_init__(self) -> None:
        self.path = existing_file(self.path)

    @property
    def name(self) -> str:
        return self.path.name

    def entries(self, wordnet: Inventory) -> list[Entry]:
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


def inventory_named(name: str | PathLike[str]) -> InventorySource:
    """Return the inventory source at a path: a wordnet's folder or zip file, or else a glossary."""
    path = user_path(name)
    return Wndb(path) if path.is_dir() or path.suffix.lower() == ".zip" else Glossary(path)


def entry_in(row: Record, label: str) -> Entry:
    listed = row.words("lemmas")
    if isinstance(row.fields.get("lemmas"), str):
        listed = _listed(row.text("lemmas"))
    spelled = ("_".join(normal_word(lemma).replace("_", " ").split()) for lemma in listed)
    lemmas = list({lemma.lower(): lemma for lemma in spelled if lemma}.values())
    if not lemmas:
        raise row.error(f"{'term' if 'term' in row.fields else 'lemmas'} is empty")
    definition = " ".join(row.text("definition").split())
    return Entry(label, lemmas, definition, row.words("parent"), pos_in(row))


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


def _inventory(name: str, entries: list[Entry], wordnet: Inventory) -> Inventory:
    """Build an inventory from entries. Each lemma of an entry is a sense, as in WordNet."""
    if not entries:
        raise DataError(f"{name} has no senses.")
    ids = {entry.label: synset for synset, entry in enumerate(entries)}
    pairs = ((lemma, entry) for entry in entries for lemma in entry.lemmas)
    senses = sorted(pairs, key=lambda pair: pair[0].lower())
    keys = [_key(lemma, entry) for lemma, entry in senses]
    if twice := [key for key, count in Counter(keys).items() if count > 1]:
        raise DataError(f"{name} has two senses spelled as {twice[0]}, but for spaces. Rename one.")
    _warn_of_like_labels(name, entries)
    words = {word for lemma, _ in senses for word in lemma.lower().split("_")}
    return Inventory(
        name=name,
        fingerprint=digest(entries),
        keys=keys,
        lemmas=[lemma for lemma, _ in senses],
        synset_of=np.array([ids[entry.label] for _, entry in senses]),
        synset_names=list(ids),
        offsets=[""] * len(entries),
        synonyms=[" ".join(entry.lemmas) for entry in entries],
        definitions=[entry.definition for entry in entries],
        pos_of=np.array(pos_numbers(entries)),
        lexname_of=np.full(len(entries), NO_LEXNAME),
        hypernyms=as_links((ids[e.label], ids[parent]) for e in entries for parent in e.parents),
        irregular={
            pos: {form: bases for form, bases in forms.items() if words.intersection(bases)}
            for pos, forms in wordnet.irregular.items()
        },
    )


def _warn_of_like_labels(name: str, entries: list[Entry]) -> None:
    """Warn of labels that differ only in case, spaces, hyphens or underscores.

    `Money` beside `money` is more often a slip than a second sense, but it may be meant.
    """
    spellings = defaultdict(list)
    for entry in entries:
        plain = re.sub(r"[\s_-]+", " ", entry.label.casefold())
        spellings[plain, *entry.lemmas[:1]].append(repr(entry.label))
    if alike := [" and ".join(labels) for labels in spellings.values() if len(labels) > 1]:
        log.warning(
            "In %s, these count as different senses: %s. If they are one, spell them the same.",
            name, "; ".join(alike[:20]),
        )  # fmt: skip


def _key(lemma: str, entry: Entry) -> str:
    """Return a sense's key. It has no spaces, which separate the fields of key and vector files."""
    label = "_".join(entry.label.split())
    return label if len(entry.lemmas) == 1 else f"{lemma.lower()}%{label}"


def _as_glossary(rows: list[Record]) -> Iterator[Record]:
    """Convert a dictionary's rows, each of one `lemma`, to a glossary's.

    A nameless sense is numbered within its word.
    """
    counts = Counter[str]()
    for row in rows:
        counts[(lemma := row.word("lemma")).lower()] += 1
        label = row.text("sense").strip() or row.text("sense_id").strip()
        tag = row.text("pos").strip() or row.text("upos").strip()
        glossary_fields = {
            "sense": label or f"{lemma}.{counts[lemma.lower()]}",
            "lemmas": [lemma],
            "definition": html.unescape(row.text("definition")),
            "pos": "" if tag.upper() in _TAGS_OF_ANY_POS else tag,
        }
        yield row._replace(fields=row.fields | glossary_fields)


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
    return [lemma.strip() for group in lemmas for lemma in group]
