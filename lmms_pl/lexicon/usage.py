"""The files of the model-written usage corpus. `docs/usage-corpus.md` describes their format."""

import re
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from lmms_pl.lexicon.inventory import Inventory
from lmms_pl.lexicon.keys import PARTS_OF_SPEECH, SUPERSENSES
from lmms_pl.storage.errors import DataError
from lmms_pl.storage.folders import PACKAGE
from lmms_pl.storage.text import numbered_lines

_POS_OF_LETTER = dict(zip("nvar", PARTS_OF_SPEECH, strict=True))
_HEADING = re.compile(r"# ([^\sA-Z]+) ([nvar])")
_MEANING = re.compile(r"@ ([ABC][12]) ([^|]+) \| ([^|]+?)( \| offensive)?")
_SENSE = re.compile(r"(?:(\d+)|\+([a-z]+) (\S+)) (\d+) \| (.+)")


class UsageSense(NamedTuple):
    """One of WordNet's senses, which has a `number`; or an added one, which has a `name`."""

    number: int | None  # from 1, among the word's synsets in WordNet 3.0's order
    name: str | None
    supersense: str | None  # of an added sense
    share: int  # the estimated percentage of the word's uses
    sentences: list[str]  # each has the word between asterisks


class Meaning(NamedTuple):
    """The senses that a learner's dictionary would give as one entry."""

    cefr: str
    hint: str
    definition: str
    offensive: bool
    senses: list[UsageSense]


class UsageEntry(NamedTuple):
    """A word in one part of speech, with its commonest meaning first."""

    lemma: str
    pos: str
    meanings: list[Meaning]
    location: str  # its file and line, for messages

    @property
    def senses(self) -> list[UsageSense]:
        return [sense for meaning in self.meanings for sense in meaning.senses]

    def keys(self, wordnet: Inventory) -> dict[int, str]:
        """Map each sense number to its key in WordNet 3.0. The entry must list each sense once."""
        first_key_of_synset: dict[int, str] = {}  # `earth` has two keys in some synsets
        for sense in wordnet.candidates(self.lemma, self.pos):
            first_key_of_synset.setdefault(int(wordnet.synset_of[sense]), wordnet.keys[sense])
        keys = dict(enumerate(first_key_of_synset.values(), 1))
        if sorted(sense.number for sense in self.senses if sense.number is not None) != list(keys):
            raise DataError(f"{self.location}: list each of WordNet's {len(keys)} senses once.")
        return keys


def usage_files() -> list[Path]:
    return sorted((PACKAGE / "usage").glob("*-[0-9]*.txt"))


def read_usage(file: Path) -> Iterator[UsageEntry]:
    """Yield the entries of one file. A malformed line raises a `DataError` that names it."""
    entry: UsageEntry | None = None
    for number, line in numbered_lines(file):
        location = f"{file}, line {number}"
        if found := _HEADING.fullmatch(line):
            if entry:
                yield entry
            entry = UsageEntry(found[1], _POS_OF_LETTER[found[2]], [], location)
        elif entry and (found := _MEANING.fullmatch(line)):
            entry.meanings.append(Meaning(found[1], found[2], found[3], bool(found[4]), []))
        elif entry and entry.meanings and (found := _SENSE.fullmatch(line)):
            entry.meanings[-1].senses.append(_sense(found, location))
        else:
            raise DataError(f"{location}: this is not a word, a meaning under one, or a sense.")
    if entry:
        yield entry


def _sense(found: re.Match[str], location: str) -> UsageSense:
    number, name, supersense, share, text = found.groups()
    if name and supersense not in SUPERSENSES:
        raise DataError(f"{location}: {supersense} is not one of WordNet's supersenses.")
    sentences = text.split(" | ")
    if any(sentence.count("*") != 2 or "**" in sentence for sentence in sentences):
        raise DataError(f"{location}: put the word between asterisks, once in each sentence.")
    return UsageSense(None if name else int(number), name, supersense, int(share), sentences)
