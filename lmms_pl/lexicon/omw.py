"""WordNet's synsets with another language's words, from the Open Multilingual Wordnet (OMW)."""

import html
import re
import zipfile
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from functools import partial
from importlib.resources.abc import Traversable

import numpy as np

from lmms_pl.lexicon.inventory import Inventory
from lmms_pl.lexicon.keys import PARTS_OF_SPEECH, normal_word
from lmms_pl.lexicon.language_codes import KnownLanguage
from lmms_pl.lexicon.wordnet import WordNet
from lmms_pl.storage.cache import digest
from lmms_pl.storage.downloads import fetch
from lmms_pl.storage.errors import ConfigError, DataError
from lmms_pl.storage.sources import SOURCES

# Notes in brackets, the particles that Chinese and Japanese lemmas have after a plus sign, and the
# vowel marks of Hebrew and Arabic, which text leaves out.
_NOT_THE_WORD = re.compile(r"\(.*?\)|(?<=[^\x00-\x7f])\+.*|\|.*|[\u05b0-\u05c7\u064b-\u0652]")
_NO_WORD = ("GAP!", "PSEUDOGAP!", "")


@dataclass
class Lexicon:
    """What a language's wordnets say of WordNet 3.0's synsets, by offsets such as `09213565n`."""

    language: KnownLanguage
    # How many of the wordnets link each lemma to the synset.
    lemmas: dict[str, dict[str, int]] = field(default_factory=lambda: defaultdict(dict))
    definitions: dict[str, str] = field(default_factory=dict)
    examples: dict[str, list[str]] = field(default_factory=lambda: defaultdict(list))
    credits: list[str] = field(default_factory=list)  # each wordnet's name, address and licence

    def add(self, file: Traversable) -> None:
        """Read one wordnet: a header, and then rows of an offset, a kind and a value."""
        header, *rows = file.read_text(encoding="utf-8").splitlines()
        name, code, address, licence = (cell.strip("# ") for cell in header.split("\t")[:4])
        self.credits.append(f"{name} ({address}), licence: {licence}")
        lemmas, definitions = dict[tuple[str, str], None](), defaultdict[str, list[str]](list)
        # The Spanish file has Albanian rows too, and the Arabic one calls its own language `arn`.
        lemma_kinds = ("lemma", f"{code}:lemma", f"{self.language.omw_code}:lemma")
        for row in rows:
            if row.count("\t") < 2 or row.startswith("#"):
                continue
            offset, kind, *_, value = row.split("\t")
            offset = offset.replace("-s", "a").replace("-", "")
            if kind in lemma_kinds:
                lemma = "_".join(_NOT_THE_WORD.sub("", normal_word(value)).split())
                lemmas |= {} if lemma in _NO_WORD else {(offset, lemma): None}
            elif kind == f"{self.language.omw_code}:def":
                definitions[offset].append(html.unescape(value))
            elif kind == f"{self.language.omw_code}:exe":
                self.examples[offset].append(html.unescape(value))
        for offset, lemma in lemmas:
            self.lemmas[offset][lemma] = self.lemmas[offset].get(lemma, 0) + 1
        self.definitions = {key: "; ".join(texts) for key, texts in definitions.items()} | (
            self.definitions
        )


def read_lexicon(language: KnownLanguage) -> Lexicon:
    """Read all of a language's wordnets, then Wiktionary's links. They download at first use."""
    if language.omw_code is None:
        raise ConfigError(
            f"{language.name} has no open wordnet. Give language={language.code} a dictionary of "
            "its own, as the inventory."
        )
    lexicon, code = Lexicon(language), language.omw_code
    for source, name in (("omw", f"wn-data-{code}.tab"), ("omw-wiktionary", f"wn-wikt-{code}.tab")):
        path = fetch(SOURCES[source])
        try:
            for file in _files_named(name, zipfile.Path(path) if path.is_file() else path):
                lexicon.add(file)
        except (OSError, ValueError, zipfile.BadZipFile) as error:
            raise DataError(f"Cannot read {name} in {path}: {error}") from error
    if not lexicon.credits:
        raise DataError(f"This copy of the Open Multilingual Wordnet lacks {language.name}.")
    return lexicon


def translated(wordnet: Inventory, lexicon: Lexicon, frequency: Sequence[float]) -> Inventory:
    """WordNet with the lexicon's words in place of its own.

    A synset that the language has no word for keeps its English synonyms, and one sense with no
    lemma, so that it can still be matched. One that has no definition keeps the English one.

    Args:
        frequency: of each synset in English, on any scale. It orders a word's senses.
    """
    if wordnet.name != WordNet.NAME:
        raise ConfigError(
            f"The words of {lexicon.language.name} are linked to {WordNet.NAME}, and the table is "
            f"for {wordnet.name}."
        )
    words = [_ranked(lexicon.lemmas.get(offset, {})) for offset in wordnet.offsets]
    parts = wordnet.pos_of.tolist()
    senses = sorted(
        ((lemma, synset) for synset, lemmas in enumerate(words) for lemma in lemmas or [""]),
        key=lambda s: (s[0].lower(), parts[s[1]], -frequency[s[1]]),
    )
    offsets = [f"{offset[:-1]}-{offset[-1]}" for offset in wordnet.offsets]
    keys = [f"{w.lower()}%{offsets[s]}" if w else wordnet.synset_names[s] for w, s in senses]
    return replace(
        wordnet,
        name=f"{wordnet.name} in {lexicon.language.name}",
        fingerprint=digest([wordnet.fingerprint, keys, lexicon.definitions]),
        keys=keys,
        lemmas=[lemma for lemma, _ in senses],
        synset_of=np.array([synset for _, synset in senses]),
        synonyms=[
            " ".join(lemmas) or english
            for lemmas, english in zip(words, wordnet.synonyms, strict=True)
        ],
        definitions=[
            lexicon.definitions.get(offset, english)
            for offset, english in zip(wordnet.offsets, wordnet.definitions, strict=True)
        ],
        irregular={pos: {} for pos in PARTS_OF_SPEECH},
        language=lexicon.language.code,
        ordered_by_frequency=False,
        credits=lexicon.credits,
        read_examples=partial(_examples, wordnet, lexicon.examples),
    )


def _examples(wordnet: Inventory, by_offset: dict[str, list[str]]) -> list[Sequence[str]]:
    """Return the language's examples of each synset, or else the English ones."""
    return list(map(by_offset.get, wordnet.offsets, wordnet.examples))


def _ranked(votes: dict[str, int]) -> list[str]:
    """A synset's lemmas, the best attested first, and each in only one of its capitalisations."""
    spellings: dict[str, str] = {}
    for lemma in sorted(votes, key=lambda lemma: -votes[lemma]):
        spellings.setdefault(lemma.lower(), lemma)
    return list(spellings.values())


def _files_named(name: str, folder: Traversable) -> Iterator[Traversable]:
    for path in sorted(folder.iterdir(), key=str):
        if path.name == name:
            yield path
        elif path.is_dir():
            yield from _files_named(name, path)
