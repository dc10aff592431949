"""Rated pairs of words, each word with the synsets that it may stand for."""

from pathlib import Path
from typing import NamedTuple

from lmms_pl.corpora.tabbed import Row, gold_rows, rows
from lmms_pl.inventory.inventory import Inventory
from lmms_pl.storage.text import UTF8, Encoding


class RatedPair(NamedTuple):
    line: int
    rating: float
    synsets: list[list[int]]  # of each word; none where the inventory lacks it


def read_sid(path: Path, inventory: Inventory, encoding: Encoding = UTF8) -> list[RatedPair]:
    """Two words, a rating, two BabelNet ids and two `;`-separated lists of synsets on each line."""
    pairs = []
    for number, row in enumerate(rows(path, encoding, 3, 7)):
        _, _, rating, _, _, left, right, *_ = *row.fields, *[""] * 4
        is_header = number == 0 and not any(map(str.isdigit, rating)) and "." not in left + right
        if not is_header:
            synsets = [_synsets(row, listed, inventory) for listed in (left, right)]
            pairs.append(RatedPair(row.line, row.number(rating), synsets))
    return pairs


def read_semeval2017(folder: Path, inventory: Inventory) -> list[RatedPair]:
    """The pairs that SID was made from. They have no senses, so a word gets all its nouns'."""

    def synsets(word: str) -> list[int]:
        return [int(inventory.synset_of[sense]) for sense in inventory.candidates(word, "noun")]

    data = folder / "en.test.data.txt"
    lines = list(rows(data, UTF8, 2, 2))
    gold = gold_rows(folder / "en.test.gold.txt", UTF8, data, len(lines))
    return [
        RatedPair(row.line, answer.number(answer.fields[0]), [*map(synsets, row.fields)])
        for row, answer in zip(lines, gold, strict=True)
    ]


def _synsets(row: Row, listed: str, inventory: Inventory) -> list[int]:
    synsets = []
    for label in filter(str.strip, listed.split(";")):
        if (synset := inventory.synset(label)) is None:
            raise row.error(
                f"{inventory.name} has no synset {label[:40]!r}. Give a name such as bank.n.01, "
                "or an offset of that version such as 09213565n"
            )
        synsets.append(synset)
    return synsets
