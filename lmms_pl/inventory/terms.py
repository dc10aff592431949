"""The user's terms, which stand on top of an inventory and compete with its senses."""

import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

import numpy as np

from lmms_pl.errors import DataError
from lmms_pl.inventory.glossary import entry_in, json_list
from lmms_pl.inventory.inventory import ANY_POS, NO_LEXNAME, Inventory
from lmms_pl.inventory.keys import PARTS_OF_SPEECH, is_wordnet_label, normal_key
from lmms_pl.inventory.own import OwnSynset
from lmms_pl.inventory.relations import as_links
from lmms_pl.storage.cache import digest
from lmms_pl.storage.files import existing_file
from lmms_pl.storage.records import Record, records
from lmms_pl.storage.saved_rows import FORMAT, STAMP, added_fields, stamp_of
from lmms_pl.storage.text import text_lines

MOST_TERMS = 50_000

_COLUMNS = ("sense", "term", "lemmas", "definition", "parent", "pos", "examples", "example")
_NUMBERED = re.compile(r".+\.\d+|\d{8}-?[nvasr]")  # such as bank.n.01, pesca.2 or an offset


class Term(NamedTuple):
    entry: OwnSynset
    examples: list[str]
    row: Record  # for messages

    @property
    def meaning(self) -> tuple[frozenset[str], str]:
        """What two terms that differ only in name have in common."""
        return frozenset(self.entry.lemmas), self.entry.definition.casefold()

    def fields(self) -> dict[str, object]:
        """The row that `read_terms` reads as this term."""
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


def read_terms(files: Iterable[Path], inventory: Inventory) -> list[Term]:
    """The terms of CSV or JSON Lines files. A later file may repeat a term, if it is the same."""
    return terms_in((row for file in files for row in term_rows(existing_file(file))), inventory)


def term_rows(file: Path) -> Iterator[Record]:
    return records(text_lines(file), file, ("definition",))


def terms_in(rows: Iterable[Record], inventory: Inventory) -> list[Term]:
    terms: dict[str, Term] = {}
    firsts: dict[object, Term] = {}  # of each label, and of each meaning
    for row in rows:
        term = term_in(row, inventory)
        label, meaning = term.entry.label, term.meaning
        if first := firsts.get(label) or firsts.get(meaning):
            _check_repeat(term, first)
        elif len(terms) == MOST_TERMS:
            raise row.error(f"there may be {MOST_TERMS:,} terms at most")
        terms[label] = firsts[label] = firsts[meaning] = term
    for term in terms.values():
        _check_parents(term, terms, inventory)
    return list(terms.values())


def with_terms(inventory: Inventory, terms: Sequence[Term]) -> Inventory:
    """The inventory, and after its own synsets one for each term, with a sense for each lemma."""
    if not terms:
        return inventory
    entries = [term.entry for term in terms]
    ids = {entry.label: n for n, entry in enumerate(entries, len(inventory.synset_names))}
    senses = [(lemma, entry.label) for entry in entries for lemma in entry.lemmas]
    parts = [PARTS_OF_SPEECH.index(entry.pos) if entry.pos else ANY_POS for entry in entries]
    links = as_links(
        (ids[entry.label], synset)
        for entry in entries
        for parent in entry.parents
        if (synset := ids.get(parent) or _synset(parent, inventory)) is not None
    )
    return replace(
        inventory,
        fingerprint=digest([inventory.fingerprint, entries]),
        keys=inventory.keys + [f"{lemma.lower()}%{label}" for lemma, label in senses],
        lemmas=inventory.lemmas + [lemma for lemma, _ in senses],
        synset_of=np.append(inventory.synset_of, [ids[label] for _, label in senses]),
        synset_names=inventory.synset_names + list(ids),
        offsets=inventory.offsets + [""] * len(entries),
        synonyms=inventory.synonyms + [" ".join(entry.lemmas) for entry in entries],
        definitions=inventory.definitions + [entry.definition for entry in entries],
        pos_of=np.append(inventory.pos_of, parts),
        lexname_of=np.append(inventory.lexname_of, [NO_LEXNAME] * len(entries)),
        hypernyms=np.concatenate([inventory.hypernyms, links], axis=1),
    )


def term_in(row: Record, inventory: Inventory) -> Term:
    """A glossary's row, where `term` may stand for `lemmas`, and the first of those for `sense`."""
    check_stamp(row, row.words("parent"), inventory)
    if not {"lemmas", "term"} & set(row.fields):
        raise row.error(f"there is no 'term' or 'lemmas', only {', '.join(row.fields)[:200]}")
    row.word("definition")
    if "lemmas" not in row.fields:  # here a comma is part of the term
        row = row._replace(fields=row.fields | {"lemmas": _items(row, "term", r"[;|\n]")})
    entry = entry_in(row, row.text("sense").strip())
    entry = entry._replace(label=entry.label or entry.lemmas[0].replace("_", " "))
    if _synset(entry.label, inventory) is not None or is_wordnet_label(entry.label):
        raise row.error(f"{entry.label!r} is taken by {inventory.name}. Give it another name")
    examples = [text for name in ("examples", "example") for text in _items(row, name, r"[|\n]")]
    return Term(entry, examples, row)


def _items(row: Record, name: str, separator: str) -> list[str]:
    """Those of a JSON list, even one in a cell of CSV, or else the parts of a text."""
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


def _synset(name: str, inventory: Inventory) -> int | None:
    """The synset with this name or offset, or of the sense with this key."""
    sense = inventory.ids.get(normal_key(name))
    return inventory.synset(name) if sense is None else int(inventory.synset_of[sense])


def _check_parents(term: Term, terms: Mapping[str, Term], inventory: Inventory) -> None:
    for parent in term.entry.parents:
        if parent not in terms and _synset(parent, inventory) is None:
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
