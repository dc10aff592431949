"""A sense inventory as flat arrays, and a wordnet's examples and links."""

import json
from collections import ChainMap
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, fields, replace
from itertools import chain, count, groupby
from pathlib import Path
from typing import Any, NamedTuple, Self, TypeVar

import numpy as np
from numpy.typing import ArrayLike, NDArray
from safetensors.numpy import load, load_file, save

from lmms_pl.lexicon.keys import (
    PARTS_OF_SPEECH,
    normal_key,
    normal_lemma,
    normal_synset,
    normal_word,
    unaccented,
)
from lmms_pl.storage.cache import digest
from lmms_pl.storage.files import read_json, read_xz, write_json, write_xz
from lmms_pl.storage.gc_pause import collector_paused
from lmms_pl.storage.threads import cached_property

Ids = NDArray[np.int64]

# For the senses of a user's own inventory.
ANY_POS = len(PARTS_OF_SPEECH)
NO_LEXNAME = -1

FILES = ("text.json", "arrays.safetensors")

_FEW_SYNSETS = 100  # for more, a scan of all senses is faster than a search
_POS_NAMES = (*PARTS_OF_SPEECH, None)


_Item = TypeVar("_Item")


class Entry(NamedTuple):
    """A synset that a user defines: one label, with the words that can have it."""

    label: str
    lemmas: list[str]  # with underscores for spaces
    definition: str = ""
    parents: Sequence[str] = ()
    pos: str | None = None


class _Chained(Sequence[_Item]):
    """Two sequences read as one, with neither copied."""

    def __init__(self, first: Sequence[_Item], added: Sequence[_Item]) -> None:
        self._first, self._added, self._split = first, added, len(first)

    def __len__(self) -> int:
        return self._split + len(self._added)

    def __iter__(self) -> Iterator[_Item]:
        return chain(self._first, self._added)

    def __getitem__(self, place: Any) -> Any:
        if isinstance(place, slice):
            return [self[number] for number in range(len(self))[place]]
        place += len(self) if place < 0 else 0
        return self._first[place] if place < self._split else self._added[place - self._split]


@dataclass(frozen=True, eq=False, repr=False)
class Inventory:
    """Senses and synsets, each known by its position in these arrays.

    A word's senses stand together, in the order of its source. An overlay's senses come last.
    """

    name: str
    fingerprint: str
    keys: Sequence[str]  # [senses]
    lemmas: Sequence[str]  # [senses], with the capitals that the synset gives them
    synset_of: Ids  # [senses]
    synset_names: Sequence[str]  # [synsets], such as `bank.n.01`
    offsets: Sequence[str]  # [synsets], such as `09213565n`; empty outside a wordnet
    synonyms: Sequence[str]  # [synsets], each one's lemmas, with spaces between
    definitions: Sequence[str]  # [synsets]
    pos_of: Ids  # [synsets], into PARTS_OF_SPEECH, or ANY_POS
    lexname_of: Ids  # [synsets]
    hypernyms: Ids  # [2, links]: synsets, and their direct hypernyms
    irregular: dict[str, dict[str, list[str]]]  # by part of speech, each such form's lemmas
    language: str = "en"
    is_wordnet: bool = False  # it has nearly all senses, with lexnames and relations
    ordered_by_frequency: bool = False  # a word's first sense is its most frequent
    credits: list[str] = field(default_factory=list)  # the sources and licences to show to users
    read_examples: Callable[[], Sequence[Sequence[str]]] = list  # by synset; or none at all
    base: "Inventory | None" = None  # what it extends, if it has an overlay

    def extended(self, entries: Sequence[Entry], examples: Sequence[Sequence[str]] = ()) -> Self:
        """Return this inventory with an overlay of more synsets. Existing ids stay as they are.

        Each lemma of each entry becomes a sense.

        The text and the indexes of this inventory are shared, and not copied.

        Args:
            examples: each entry's example sentences.
        """
        if not entries:
            return self
        ids = {entry.label: n for n, entry in enumerate(entries, len(self.synset_names))}
        senses = [(lemma, entry.label) for entry in entries for lemma in entry.lemmas]
        links = as_links(
            (ids[entry.label], synset)
            for entry in entries
            for parent in entry.parents
            if (synset := ids.get(parent) or self.synset_or_key(parent)) is not None
        )
        return replace(
            self,
            fingerprint=digest([self.fingerprint, entries]),
            keys=_Chained(self.keys, [f"{lemma.lower()}%{label}" for lemma, label in senses]),
            lemmas=_Chained(self.lemmas, [lemma for lemma, _ in senses]),
            synset_of=np.append(self.synset_of, [ids[label] for _, label in senses]),
            synset_names=_Chained(self.synset_names, list(ids)),
            offsets=_Chained(self.offsets, [""] * len(entries)),
            synonyms=_Chained(self.synonyms, [" ".join(entry.lemmas) for entry in entries]),
            definitions=_Chained(self.definitions, [entry.definition for entry in entries]),
            pos_of=np.append(self.pos_of, pos_numbers(entries)),
            lexname_of=np.append(self.lexname_of, [NO_LEXNAME] * len(entries)),
            hypernyms=np.concatenate([self.hypernyms, links], axis=1),
            read_examples=lambda: _Chained(self.examples, examples or [()] * len(entries)),
            base=self,
        )

    @property
    def root(self) -> "Inventory":
        """The inventory below any overlays."""
        return self.base.root if self.base else self

    @property
    def added_senses(self) -> range:
        """The senses of all its overlays."""
        return range(len(self.root.keys), len(self.keys))

    @property
    def top_senses(self) -> range:
        """The senses that `base` lacks, which are all of them if there is no base."""
        return range(len(self.base.keys) if self.base else 0, len(self.keys))

    @cached_property
    def examples(self) -> Sequence[Sequence[str]]:
        """Each synset's example sentences."""
        return self.read_examples() or [()] * len(self.synset_names)

    @cached_property
    def ids(self) -> Mapping[str, int]:
        """Each sense key's id."""
        ids = dict(zip(self.keys[self.top_senses.start :], self.top_senses, strict=True))
        return ChainMap(ids, self.base.ids) if self.base else ids  # type: ignore[arg-type]

    @cached_property
    def sense_numbers(self) -> Ids:
        """Each sense's number among its word's senses, from 1. A sense with no lemma has 1."""
        parts = self.pos_of[self.synset_of].tolist()
        words = groupby(zip(map(str.lower, self.lemmas), parts, strict=True))
        return np.array([n if w else 1 for (w, _), group in words for n, _ in enumerate(group, 1)])

    @cached_property
    def ambiguous(self) -> NDArray[np.bool_]:
        """Whether each sense's word has another in the same part of speech."""
        later = self.sense_numbers > 1
        return later | np.roll(later, -1)

    @cached_property
    def defined(self) -> NDArray[np.bool_]:
        """Whether each sense has a definition."""
        return np.array([bool(text) for text in self.definitions])[self.synset_of]

    def label(self, sense: int) -> str:
        """What users call a sense: its key, or their own name for it, as they typed it."""
        synset = self.synset_of[sense]
        return self.keys[sense] if self.offsets[synset] else self.synset_names[synset]

    def gloss(self, synset: int) -> str:
        """A synset's definition, without the stray stops and authors that its examples leave."""
        if not self.offsets[synset]:
            return self.definitions[synset]
        clauses = (clause.strip(" ,:") for clause in self.definitions[synset].split("; "))
        return "; ".join(clause for clause in clauses if clause and not clause.startswith("-"))

    def pos(self, synset: int) -> str | None:
        return _POS_NAMES[int(self.pos_of[synset])]

    def synset(self, label: str) -> int | None:
        """Return the synset with this name or offset."""
        found = self._synset_ids.get(label, self._synset_ids.get(normal_synset(label)))
        return self.base.synset(label) if found is None and self.base else found

    def synset_or_key(self, name: str) -> int | None:
        """Return the synset with this name or offset, or that of the sense with this key."""
        if self.is_wordnet and "%" not in name:  # it is no key, so the keys need no index
            return self.synset(name)
        sense = self.ids.get(normal_key(name))
        return self.synset(name) if sense is None else int(self.synset_of[sense])

    def parents(self, synset: int) -> list[int]:
        """A synset's direct hypernyms."""
        lower, upper = self.hypernyms
        return list(map(int, upper[slice(*np.searchsorted(lower, [synset, synset + 1]))]))

    def senses_in(self, synsets: ArrayLike) -> list[int]:
        """Return all the senses of these synsets, in order."""
        if len(wanted := np.asarray(synsets, np.int64)) > _FEW_SYNSETS:
            return np.flatnonzero(np.isin(self.synset_of, wanted)).tolist()
        senses, of_synset = self._by_synset
        bounds = of_synset.searchsorted(wanted), of_synset.searchsorted(wanted, "right")
        found = {int(sense) for a, b in zip(*bounds, strict=True) for sense in senses[a:b]}
        return (self.base.senses_in(wanted) if self.base else []) + sorted(found)

    def by_synset(self) -> Self:
        """The inventory in which each synset is a single sense, with no lemma of its own.

        Given this inventory, any code that makes sense vectors makes synset vectors.
        """
        return replace(
            self,
            fingerprint=f"{self.fingerprint}-synsets",
            keys=self.synset_names,
            lemmas=[""] * len(self.synset_names),
            synset_of=np.arange(len(self.synset_names)),
        )

    def candidates(self, lemma: str, pos: str | None = None) -> list[int]:
        """A word's senses in order, in one part of speech or in all."""
        senses = self._senses_of_lemma.get(normal_lemma(lemma), ())
        found = self.in_pos(senses, pos) if senses else []
        return self.base.candidates(lemma, pos) + found if self.base else found

    def in_pos(self, senses: Iterable[int], pos: str | None) -> list[int]:
        """Keep the senses that may have a part of speech, or all of them if `pos` is None."""
        parts, allowed = self._pos_of_sense, (pos, None)
        return [sense for sense in senses if parts[sense] in allowed] if pos else list(senses)

    def senses_of_typed(self, lemma: str) -> list[int]:
        """Return the senses of a lemma as a user typed it. WordNet spells `café` as `cafe`."""
        senses = self.candidates(normal_word(lemma))
        return senses or (self.candidates(unaccented(lemma)) if self.language == "en" else [])

    # Each of these indexes only what `base` lacks.

    @cached_property
    def _pos_of_sense(self) -> Sequence[str | None]:
        parts = self.pos_of[self.synset_of[self.top_senses.start :]].tolist()
        names = [_POS_NAMES[part] for part in parts]
        return _Chained(self.base._pos_of_sense, names) if self.base else names

    @cached_property
    def _by_synset(self) -> tuple[Ids, Ids]:
        """The senses in the order of their synsets, and those synsets."""
        first = self.top_senses.start
        senses = first + np.argsort(self.synset_of[first:], kind="stable")
        return senses, self.synset_of[senses]

    @cached_property
    def _synset_ids(self) -> dict[str, int]:
        first = len(self.base.synset_names) if self.base else 0
        names = dict(zip(self.synset_names[first:], count(first)))
        if self.is_wordnet and not self.base:  # whose names and offsets are normal already
            return dict(zip(self.offsets, count())) | names
        return {normal_synset(name): synset for name, synset in names.items()} | names

    @cached_property
    @collector_paused()
    def _senses_of_lemma(self) -> dict[str, tuple[int, ...]]:
        """Each lemma's senses, in tuples: so many lists would slow the garbage collector."""
        senses: dict[str, tuple[int, ...]] = {}
        first = self.top_senses.start
        for sense, lemma in enumerate(map(str.lower, self.lemmas[first:]), first):
            if lemma:  # a synset that the language has no word for is no word's sense
                senses[lemma] = (*senses.get(lemma, ()), sense)
        return senses

    def save(self, folder: Path, compressed: bool = False) -> None:
        """Write `text.json` and `arrays.safetensors`, or both with `.xz` after their names."""
        names = (each.name for each in fields(self) if each.name not in ("read_examples", "base"))
        values = {name: getattr(self, name) for name in names}
        arrays = {name: value for name, value in values.items() if isinstance(value, np.ndarray)}
        implied = _implied(self.offsets)
        text = {k: v for k, v in values.items() if k not in arrays and implied.get(k) != v}
        contents = json.dumps(text, separators=(",", ":")).encode(), save(arrays)
        for name, content in zip(FILES, contents, strict=True):
            if compressed:
                write_xz(folder / f"{name}.xz", content)
            else:
                (folder / name).write_bytes(content)

    @classmethod
    def load(cls, folder: Path, compressed: bool = False) -> Self:
        text, arrays = (
            read_xz(folder / f"{name}.xz") if compressed else (folder / name).read_bytes()
            for name in FILES
        )
        values = json.loads(text) | load(arrays)
        return cls(**_implied(values["offsets"]) | values)


def _implied(offsets: Sequence[str]) -> dict[str, object]:
    """Return the default values of the fields that a stored inventory may leave out."""
    kind = dict.fromkeys(("is_wordnet", "ordered_by_frequency"), any(offsets[:1]))
    return {"language": "en", "credits": [], **kind}


def pos_numbers(entries: Sequence[Entry]) -> list[int]:
    """Return each entry's value for `Inventory.pos_of`."""
    return [_POS_NAMES.index(entry.pos) for entry in entries]


@dataclass(frozen=True, eq=False, repr=False)
class Relations:
    """A wordnet's examples and links, by synset id. A table is built from them, but lacks them."""

    fingerprint: str
    examples: list[list[str]]  # [synsets]
    related: Ids  # [2, links]: synsets, and those linked to them other than as hypernyms
    derived: Ids  # [2, links]: synsets, and those of their lemmas' derivations and antonyms

    def save(self, folder: Path) -> None:
        links = {"related": self.related, "derived": self.derived}
        (folder / "links.safetensors").write_bytes(save(links))
        write_json(folder / "text.json", [self.fingerprint, self.examples])

    @classmethod
    def load(cls, folder: Path) -> Self:
        fingerprint, examples = read_json(folder / "text.json")
        return cls(fingerprint, examples, **load_file(folder / "links.safetensors"))


def as_links(pairs: Iterable[tuple[int, int]]) -> Ids:
    """Pairs of ids as a sorted array, `[2, links]`."""
    return np.array(sorted(pairs), dtype=np.int64).reshape(-1, 2).T.copy()
