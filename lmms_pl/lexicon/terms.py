"""The user's terms, which stand on top of an inventory and compete with its senses."""

import re
from collections.abc import Iterable, Mapping
from typing import NamedTuple

from lmms_pl.lexicon.glossary import entry_in, json_list
from lmms_pl.lexicon.inventory import Entry, Inventory
from lmms_pl.lexicon.keys import is_wordnet_label
from lmms_pl.storage.errors import DataError
from lmms_pl.storage.records import FORMAT, STAMP, Record, added_fields, stamp_of

MOST_TERMS = 50_000

_COLUMNS = ("sense", "term", "lemmas", "definition", "parent", "pos", "examples", "example")
_NUMBERED = re.compile(r".+\.\d+|\d{8}-?[nvasr]")  # such as bank.n.01, pesca.2 or an offset


class Term(NamedTuple):
    entry: Entry
    examples: list[str]
    row: Record  # for messages

    @property
    def meaning(self) -> tuple[frozenset[str], str]:
        """The lemmas and definition, by which terms that differ only in name are recognised."""
        return frozenset(self.entry.lemmas), self.entry.definition.casefold()

    def fields(self) -> dict[str, object]:
        """Return the row that `term_in` reads as this term."""
        label, lemmas, definition, parents, pos = self.entry
        words = [lemma.replace("_", " ") for lemma in lemmas]
        optional = {"parent": parents, "pos": pos, "examples": self.examples}
        required = {"sense": label, "lemmas": words, "definition": definition}
        return required | {name: value for name, value in optional.items() if value}

    def saved_row(self, inventory: Inventory) -> dict[str, object]:
        return self.fields() | added_fields(self.row, _COLUMNS) | stamp_for(inventory)


def stamp_for(inventory: Inventory) -> dict[str, object]:
    """Return the field that ends each saved term and correction."""
    stamp = {"format": FORMAT, "inventory": inventory.name, "fingerprint": inventory.fingerprint}
    return {STAMP: stamp}


def check_stamp(row: Record, senses: Iterable[str], inventory: Inventory) -> None:
    """Refuse a row that names a sense by its number in another inventory, where it may differ."""
    stamp = stamp_of(row)
    saved_for = str(stamp.get("inventory", inventory.name))
    # WordNet's synsets have the same names in every language.
    same_name = saved_for.partition(" in ")[0] == inventory.name.partition(" in ")[0]
    if same_name or stamp.get("fingerprint") == inventory.fingerprint:
        return
    for name in filter(_NUMBERED.fullmatch, senses):
        raise row.error(
            f"it was saved for {saved_for}, and {name} may be another sense in {inventory.name}. "
            f"If it is the same, delete the row's field {STAMP}"
        )


def terms_in(rows: Iterable[Record], inventory: Inventory) -> list[Term]:
    """Parse and check rows of terms. A later file may repeat a term, if it is the same."""
    terms = _Terms()
    for row in rows:
        terms.add(term_in(row, inventory))
    for term in terms.by_label.values():
        _check_parents(term, terms.by_label, inventory)
    return list(terms.by_label.values())


def usable_terms(
    given: Iterable[Term], rows: Iterable[Record], inventory: Inventory
) -> tuple[list[Term], list[Record]]:
    """Return the given terms plus the rows' usable terms, and then the unusable rows.

    An unusable row is faulty, clashes with an earlier term, or lacks a parent.
    """
    terms, unused = _Terms(), list[Record]()
    for term in given:
        terms.add(term)
    for row in rows:
        try:
            terms.add(term_in(row, inventory))
        except DataError:
            unused.append(row)
    while orphans := [t for t in terms.by_label.values() if _is_orphan(t, terms, inventory)]:
        unused += [terms.by_label.pop(term.entry.label).row for term in orphans]
    return list(terms.by_label.values()), sorted(unused, key=lambda row: row.line)


class _Terms:
    """Terms in the order in which they were added, none of which clashes with another."""

    def __init__(self) -> None:
        self.by_label: dict[str, Term] = {}
        self._by_meaning: dict[object, Term] = {}

    def add(self, term: Term) -> None:
        label, meaning = term.entry.label, term.meaning
        if first := self.by_label.get(label) or self._by_meaning.get(meaning):
            _check_repeat(term, first)
        elif len(self.by_label) == MOST_TERMS:
            raise term.row.error(f"there may be {MOST_TERMS:,} terms at most")
        self.by_label[label] = self._by_meaning[meaning] = term


def _is_taken(label: str, inventory: Inventory) -> bool:
    """A wordnet's names are known by their form, which spares indexing them."""
    needs_lookup = not inventory.is_wordnet or "%" in label
    return is_wordnet_label(label) or (needs_lookup and inventory.synset_or_key(label) is not None)


def _is_orphan(term: Term, terms: _Terms, inventory: Inventory) -> bool:
    try:
        _check_parents(term, terms.by_label, inventory)
    except DataError:
        return True
    return False


def term_in(row: Record, inventory: Inventory) -> Term:
    """Parse a glossary's row as a term.

    `term` may stand for `lemmas`, and `sense` defaults to the first lemma.
    """
    check_stamp(row, row.words("parent"), inventory)
    if not {"lemmas", "term"} & set(row.fields):
        raise row.error(f"there is no 'term' or 'lemmas', only {', '.join(row.fields)[:200]}")
    row.word("definition")
    if "lemmas" not in row.fields:  # here a comma is part of the term
        row = row._replace(fields=row.fields | {"lemmas": _items(row, "term", r"[;|\n]")})
    entry = entry_in(row, row.text("sense").strip())
    entry = entry._replace(label=entry.label or entry.lemmas[0].replace("_", " "))
    if _is_taken(entry.label, inventory):
        raise row.error(f"{entry.label!r} is taken by {inventory.name}. Give it another name")
    examples = [text for name in ("examples", "example") for text in _items(row, name, r"[|\n]")]
    return Term(entry, examples, row)


def _items(row: Record, name: str, separator: str) -> list[str]:
    """Return a field's items: those of a JSON list, even in a CSV cell, or else the split text."""
    if not isinstance(cell := row.fields.get(name), str):
        return row.words(name)
    items = json_list(cell) or re.split(separator, cell)
    return [item.strip() for item in items if item.strip()]


def _check_repeat(term: Term, first: Term) -> None:
    row, label = term.row, term.entry.label
    if first.row.source == row.source:
        advice = "" if "sense" in row.fields else ". To have both, name them in a column sense"
        raise row.error(f"the term {label!r} is on line {first.row.line} too{advice}")
    if first.fields() != term.fields():
        where = f"{first.row.source}, line {first.row.line}"
        raise row.error(f"the term {label!r} is in {where} too, and differs. Edit it there")


def _check_parents(term: Term, terms: Mapping[str, Term], inventory: Inventory) -> None:
    for parent in term.entry.parents:
        if parent not in terms and inventory.synset_or_key(parent) is None:
            raise _unknown_parent(term.row, parent, inventory)
    above, newest = set[str](), {term.entry.label}
    while newest := {p for n in newest for p in terms[n].entry.parents if p in terms} - above:
        above |= newest
    if term.entry.label in above:
        raise term.row.error(f"the parents of {term.entry.label!r} lead back to it")


def _unknown_parent(row: Record, parent: str, inventory: Inventory) -> DataError:
    senses = inventory.candidates(re.split(r"[%.]", parent)[0])
    names = dict.fromkeys(inventory.synset_names[inventory.synset_of[sense]] for sense in senses)
    hint = f". That word's senses are {', '.join(names)}" if names else ""
    return row.error(f"the parent {parent!r} is not a term, nor a sense of {inventory.name}{hint}")
