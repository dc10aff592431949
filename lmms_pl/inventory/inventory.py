"""A sense inventory as flat arrays."""

import json
from dataclasses import dataclass, field, fields, replace
from itertools import groupby
from pathlib import Path
from typing import Self

import numpy as np
from numpy.typing import ArrayLike, NDArray
from safetensors.numpy import load, save

from lmms_pl.garbage import collector_paused
from lmms_pl.inventory.keys import (
    PARTS_OF_SPEECH,
    normal_lemma,
    normal_synset,
    normal_word,
    unaccented,
)
from lmms_pl.storage.files import read_xz, write_xz
from lmms_pl.threads import cached_property

Ids = NDArray[np.int64]

# For the senses of a user's own inventory.
ANY_POS = len(PARTS_OF_SPEECH)
NO_LEXNAME = -1

FILES = ("text.json", "arrays.safetensors")

_POS_NAMES = (*PARTS_OF_SPEECH, None)


@dataclass(frozen=True, eq=False, repr=False)
class Inventory:
    """Senses and synsets, each known by its position in these arrays.

    A word's senses stand together, in the order of its source.
    """

    name: str
    fingerprint: str

    keys: list[str]  # [senses]
    lemmas: list[str]  # [senses], with the capitals that the synset gives them
    synset_of: Ids  # [senses]

    synset_names: list[str]  # [synsets], such as `bank.n.01`
    offsets: list[str]  # [synsets], such as `09213565n`; empty outside a wordnet
    synonyms: list[str]  # [synsets], each one's lemmas, with spaces between
    definitions: list[str]  # [synsets]
    pos_of: Ids  # [synsets], into PARTS_OF_SPEECH, or ANY_POS
    lexname_of: Ids  # [synsets]
    hypernyms: Ids  # [2, links]: synsets, and their direct hypernyms

    irregular: dict[str, dict[str, list[str]]]  # by part of speech, each such form's lemmas

    language: str = "en"
    ordered_by_frequency: bool = False  # a word's first sense is its most frequent
    credits: list[str] = field(default_factory=list)  # the sources and licences to show to users

    @property
    def linked_to_wordnet(self) -> bool:
        """Whether its synsets have a wordnet's offsets, and so its keys, lexnames and relations."""
        return bool(self.offsets[0])

    @cached_property
    def ids(self) -> dict[str, int]:
        """Each sense key's id."""
        return {key: sense for sense, key in enumerate(self.keys)}

    @cached_property
    def sense_numbers(self) -> Ids:
        """Each sense's place among its word's, from 1. Without a lemma, it is 1."""
        parts = self.pos_of[self.synset_of].tolist()
        words = groupby(zip(map(str.lower, self.lemmas), parts, strict=True))
        return np.array([n if w else 1 for (w, _), own in words for n, _ in enumerate(own, 1)])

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
        """The synset with this name or offset."""
        return self._synset_ids.get(label, self._synset_ids.get(normal_synset(label)))

    def parents(self, synset: int) -> list[int]:
        """A synset's direct hypernyms."""
        lower, upper = self.hypernyms
        return list(map(int, upper[slice(*np.searchsorted(lower, [synset, synset + 1]))]))

    def senses_in(self, synsets: ArrayLike) -> list[int]:
        """All the senses of these synsets, in order."""
        return np.flatnonzero(np.isin(self.synset_of, synsets)).tolist()

    def by_synset(self) -> Self:
        """The inventory in which each synset is a single sense, with no lemma of its own.

        Whatever makes vectors for senses makes them for synsets from this one.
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
        parts, wanted = self._pos_of_sense, (pos, None)
        return [sense for sense in senses if not pos or parts[sense] in wanted]

    def senses_of_typed(self, lemma: str) -> list[int]:
        """Return the senses of a lemma as a user typed it. WordNet spells `café` as `cafe`."""
        senses = self.candidates(normal_word(lemma))
        return senses or (self.candidates(unaccented(lemma)) if self.language == "en" else [])

    @cached_property
    def _pos_of_sense(self) -> list[str | None]:
        return [_POS_NAMES[part] for part in self.pos_of[self.synset_of].tolist()]

    @cached_property
    def _synset_ids(self) -> dict[str, int]:
        labels = (*enumerate(self.synset_names), *enumerate(self.offsets))
        normal = {normal_synset(label): synset for synset, label in labels if label}
        return normal | {name: synset for synset, name in enumerate(self.synset_names)}

    @cached_property
    @collector_paused()
    def _senses_of_lemma(self) -> dict[str, tuple[int, ...]]:
        """Tuples of numbers cost the garbage collector nothing, as so many lists would."""
        senses: dict[str, tuple[int, ...]] = {}
        for sense, lemma in enumerate(map(str.lower, self.lemmas)):
            if lemma:  # a synset that the language has no word for is no word's sense
                senses[lemma] = (*senses.get(lemma, ()), sense)
        return senses

    def save(self, folder: Path, compressed: bool = False) -> None:
        """Write `text.json` and `arrays.safetensors`, or both with `.xz` after their names."""
        values = {own.name: getattr(self, own.name) for own in fields(self)}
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


def _implied(offsets: list[str]) -> dict[str, object]:
    """What holds for a stored inventory that does not say otherwise."""
    return {"language": "en", "ordered_by_frequency": any(offsets[:1]), "credits": []}
