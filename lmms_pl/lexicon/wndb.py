"""Reading Princeton's database format, as its manual page wndb(5) describes it.

Senses and synsets have the names and the order that NLTK gives them.
"""

import re
from collections.abc import Collection, Iterator
from importlib.resources.abc import Traversable
from itertools import permutations
from typing import NamedTuple

import numpy as np

from lmms_pl.lexicon.inventory import Ids, Inventory, Relations, as_links
from lmms_pl.lexicon.keys import PARTS_OF_SPEECH
from lmms_pl.storage.cache import digest

# A synset's type is that of its file, or else `s`: an adjective that is a satellite of another.
_POS_OF_TYPE = {"n": "noun", "v": "verb", "a": "adj", "r": "adv", "s": "adj"}
_DIGIT_OF_TYPE = {kind: digit for digit, kind in enumerate(_POS_OF_TYPE, 1)}

# The symbols of pointers. Each kind but the last joins whole synsets.
_HYPERNYM, _INSTANCE_OF, _SIMILAR = "@", "@i", "&"
_RELATED = {
    *("~", "~i"),  # hyponyms and instances
    *(_SIMILAR, "^", "$", "=", "*", ">"),  # see also, verb group, attribute, entailment, cause
    *("%p", "%m", "%s", "#p", "#m", "#s"),  # parts, members and substances, and their wholes
    *(";c", ";r", ";u", "-c", "-r", "-u"),  # domains of topic, region and usage, and their members
}
_DERIVED = {"+", "\\", "!"}  # derivations, pertainyms and antonyms
_WHOLE_SYNSETS = "0000"

_EXAMPLE = re.compile(r'"([^"]*)"')
_POSITION_MARKER = re.compile(r"\([^()]*\)$")  # as in `certain(p)`
_TITLE = re.compile(r"((?:Open English )?Word[Nn]et [\d.+]+) Copyright")


class _Synset(NamedTuple):
    offset: int
    lexname: int
    type: str
    lemmas: list[str]
    lex_ids: list[int]  # which tell apart a lemma's senses within a lexname
    pointers: str  # four fields each: symbol, offset, type, and the numbers of the two lemmas
    gloss: str


class Database:
    """A wordnet's files, parsed. A malformed one raises `ValueError` or `LookupError`."""

    def __init__(self, folder: Traversable) -> None:
        self._folder = folder
        self._synsets = [
            _synset(line) for pos in sorted(PARTS_OF_SPEECH) for line in self._lines(f"data.{pos}")
        ]
        self._ids = {(_POS_OF_TYPE[s.type], s.offset): i for i, s in enumerate(self._synsets)}

    def inventory(self) -> Inventory:
        synsets, index = self._synsets, {pos: self._index(pos) for pos in PARTS_OF_SPEECH}
        # Two spellings in one synset (`A` and `a`) may share a key, and are then one sense.
        senses: dict[str, tuple[str, int]] = {}
        for words in index.values():
            for word, word_synsets in sorted(words.items()):
                for synset in word_synsets:
                    for place, lemma in enumerate(synsets[synset].lemmas):
                        if lemma.lower() == word:
                            senses.setdefault(self._key(synsets[synset], place), (lemma, synset))

        keys, links = list(senses), [*self._links({_HYPERNYM}), *self._links({_INSTANCE_OF})]
        synonyms = [" ".join(synset.lemmas) for synset in synsets]
        definitions = [_EXAMPLE.sub("", synset.gloss).strip().strip("; ") for synset in synsets]
        title = _TITLE.search(self._text("data.adv"))
        return Inventory(
            name=title[1] if title else "the wordnet",
            fingerprint=digest([keys, synonyms, definitions, sorted(links)]),
            keys=keys,
            lemmas=[lemma for lemma, _ in senses.values()],
            synset_of=np.array([synset for _, synset in senses.values()]),
            synset_names=[self._name(synset, index) for synset in range(len(synsets))],
            offsets=[f"{s.offset:08}{s.type.replace('s', 'a')}" for s in synsets],
            synonyms=synonyms,
            definitions=definitions,
            pos_of=np.array([PARTS_OF_SPEECH.index(_POS_OF_TYPE[s.type]) for s in synsets]),
            lexname_of=self._lexname_places(),
            hypernyms=as_links(links),
            is_wordnet=True,
            ordered_by_frequency=True,
            irregular={pos: self._irregular(pos) for pos in PARTS_OF_SPEECH},
        )

    def relations(self) -> Relations:
        examples = [_EXAMPLE.findall(synset.gloss) for synset in self._synsets]
        related, one_way = self._links(_RELATED), self._links(_DERIVED, of_lemmas=True)
        derived = {link for pair in one_way for link in permutations(set(pair), 2)}
        fingerprint = digest([examples, sorted(related), sorted(derived)])
        return Relations(fingerprint, examples, as_links(related), as_links(derived))

    def _links(self, symbols: Collection[str], of_lemmas: bool = False) -> set[tuple[int, int]]:
        return {
            (source, target)
            for source, synset in enumerate(self._synsets)
            for target in self._targets(synset, symbols, of_lemmas)
        }

    def _targets(self, synset: _Synset, symbols: Collection[str], of_lemmas: bool) -> Iterator[int]:
        fields = iter(synset.pointers.split())
        for symbol, offset, kind, ends in zip(fields, fields, fields, fields, strict=True):
            if symbol in symbols and (ends != _WHOLE_SYNSETS) == of_lemmas:
                yield self._ids[_POS_OF_TYPE[kind], int(offset)]

    def _key(self, synset: _Synset, place: int) -> str:
        head = ":"
        if synset.type == "s":
            its_head = self._synsets[min(self._targets(synset, {_SIMILAR}, of_lemmas=False))]
            head = f"{its_head.lemmas[0]}:{its_head.lex_ids[0]:02}"
        numbers = f"{_DIGIT_OF_TYPE[synset.type]}:{synset.lexname:02}:{synset.lex_ids[place]:02}"
        return f"{synset.lemmas[place]}%{numbers}:{head}".lower()

    def _name(self, synset: int, index: dict[str, dict[str, list[int]]]) -> str:
        """Return a synset's name, such as `bank.n.01`.

        An adjective satellite is numbered among its word's satellites alone.
        """
        word, kind = self._synsets[synset].lemmas[0].lower(), self._synsets[synset].type
        peers = index[_POS_OF_TYPE[kind]][word]
        if kind == "s":
            peers = [peer for peer in peers if self._synsets[peer].type == "s"]
        return f"{word}.{kind}.{peers.index(synset) + 1:02}"

    def _index(self, pos: str) -> dict[str, list[int]]:
        """Each word's synsets, most frequent first."""
        return {
            word: [self._ids[pos, int(offset)] for offset in rest[-int(count) :]]
            for word, _, count, *rest in map(str.split, self._lines(f"index.{pos}"))
        }

    def _lexname_places(self) -> Ids:
        """Return each synset's lexname as an index, sorted by name, or by number if unnamed."""
        names = {int(n): name for n, name, *_ in map(str.split, self._optional_lines("lexnames"))}
        lexnames = [names.get(synset.lexname, f"{synset.lexname:02}") for synset in self._synsets]
        return np.unique_inverse(lexnames).inverse_indices

    def _irregular(self, pos: str) -> dict[str, list[str]]:
        return {
            form: lemmas for form, *lemmas in map(str.split, self._optional_lines(f"{pos}.exc"))
        }

    def _optional_lines(self, name: str) -> list[str]:
        return self._lines(name) if (self._folder / name).is_file() else []

    def _lines(self, name: str) -> list[str]:
        """The lines of a file, but for the licence at its head, which is indented."""
        return [line for line in self._text(name).split("\n") if line[:1].strip()]

    def _text(self, name: str) -> str:
        return (self._folder / name).read_text(encoding="utf-8-sig")


def _synset(line: str) -> _Synset:
    columns, gloss = line.split("|", 1)
    offset, lexname, kind, lemmas, *rest = columns.split()
    end = 2 * int(lemmas, 16)
    return _Synset(
        int(offset),
        int(lexname),
        kind,
        [_POSITION_MARKER.sub("", lemma) for lemma in rest[:end:2]],
        [int(number, 16) for number in rest[1:end:2]],
        " ".join(rest[end + 1 : end + 1 + 4 * int(rest[end])]),
        gloss,
    )
