"""Wordnets, walked once through NLTK and then kept in the cache as arrays."""

import logging
import re
import warnings
import zipfile
from collections.abc import Callable, Iterator
from contextlib import ExitStack, closing, contextmanager
from dataclasses import dataclass, fields
from importlib.resources.abc import Traversable
from itertools import permutations
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any, ClassVar

import numpy as np

from lmms_pl.errors import DataError
from lmms_pl.inventory.inventory import Inventory
from lmms_pl.inventory.keys import PARTS_OF_SPEECH, pos_of_tag
from lmms_pl.inventory.relations import Relations, as_links
from lmms_pl.storage.cache import Cache, digest, digest_files
from lmms_pl.storage.downloads import fetch, locate
from lmms_pl.storage.folders import user_path
from lmms_pl.storage.sources import SOURCES

log = logging.getLogger(__name__)

# As NLTK names them: the links of synsets, but for hypernyms; and the links of lemmas.
_RELATIONS = """
    hyponyms instance_hyponyms similar_tos also_sees verb_groups attributes entailments causes
    part_meronyms member_meronyms substance_meronyms
    part_holonyms member_holonyms substance_holonyms
    topic_domains region_domains usage_domains in_topic_domains in_region_domains in_usage_domains
"""
_DERIVATIONS = "derivationally_related_forms pertainyms antonyms"

# NLTK wants these, and not every release has them. Lexnames are only told apart, never shown.
_STAND_INS = {
    "lexnames": "".join(f"{number:02}\t{number:02}\t1\n" for number in range(100)),
    **dict.fromkeys(("cntlist.rev", "index.sense"), ""),
    **{f"{pos}.exc": "" for pos in PARTS_OF_SPEECH},
}


@dataclass(frozen=True)
class WordNet:
    """Princeton WordNet 3.0, as NLTK ships it."""

    NAME: ClassVar = "WordNet 3.0"

    @property
    def at_hand(self) -> bool:
        """Whether it loads without a download."""
        return locate(SOURCES["wordnet"]) is not None

    def load(self, cache: Cache) -> Inventory:
        return Inventory.load(self._entry(cache, Inventory, _walk))

    def relations(self, cache: Cache) -> Relations:
        return Relations.load(self._entry(cache, Relations, _walk_relations))

    def _location(self) -> Path:
        return fetch(SOURCES["wordnet"])

    def _entry(
        self, cache: Cache, kind: type, walk: Callable[[Any], Inventory | Relations]
    ) -> Path:
        path, name = self._location(), kind.__name__.lower()
        files = [path] if path.is_file() else sorted(filter(Path.is_file, path.iterdir()))

        def build(folder: Path) -> None:
            log.info("Indexing WordNet's %s, once", name)
            with _nltk_reader(path, scratch=folder) as reader:
                walk(reader).save(folder)

        key = {"wordnet": digest_files(files), "fields": [f.name for f in fields(kind)]}
        return cache.entry(name, key, build, f"the {name} of {path.name}, as arrays")


@dataclass(frozen=True)
class Wndb(WordNet):
    """Any wordnet in Princeton's database format: a folder, or a zip file of one."""

    path: Path

    def __post_init__(self) -> None:
        self._location()

    @property
    def at_hand(self) -> bool:
        return True

    def _location(self) -> Path:
        path = user_path(self.path)
        if zipfile.is_zipfile(path):
            return path
        if not path.is_dir():
            raise DataError(f"inventory.path={path} is not a folder or a zip file.")
        return Path(str(_database_in(path)))


def _database_in(root: Traversable) -> Traversable:
    """The folder that has `data.noun`: the top one, or one below it such as `dict`."""
    for folder in (root, *sorted(root.iterdir(), key=str)):
        if (folder / "data.noun").is_file():
            return folder
    raise DataError(f"{root} is not a wordnet in database format: it has no data.noun.")


@contextmanager
def _nltk_reader(path: Path, scratch: Path) -> Iterator[Any]:
    """NLTK's reader, on a copy of our own.

    NLTK opens only private files on its search path. That rules out a data folder shared by a
    group, and conda's package, whose files are hard links.
    """
    import nltk  # slow to import, and not needed once the arrays are cached
    from nltk.corpus.reader import wordnet

    class Reader(wordnet.WordNetCorpusReader):  # type: ignore[misc]
        def map_wn(self, version: str = "wordnet") -> None:
            """Skip the map that serves other languages: it loads a second WordNet."""

        def open(self, file: str) -> Any:
            """NLTK closes few of its files, and Windows and NFS cannot delete an open one."""
            return opened.enter_context(closing(super().open(file)))

    with TemporaryDirectory(dir=scratch) as root, ExitStack() as opened, warnings.catch_warnings():
        warnings.filterwarnings("ignore", "The multilingual functions")
        copy = Path(root, "wordnet")
        copy.mkdir(mode=0o700)
        nltk.data.path.append(root)
        try:
            files = _database_in(zipfile.Path(path) if path.is_file() else path)
            for name in Reader._FILES:
                (copy / name).touch(mode=0o600)
                if name in _STAND_INS and not (files / name).is_file():
                    (copy / name).write_text(_STAND_INS[name], encoding="ascii")
                else:
                    (copy / name).write_bytes((files / name).read_bytes())
            yield Reader(str(copy), omw_reader=None)
        except (OSError, zipfile.BadZipFile, wordnet.WordNetError) as error:
            raise DataError(f"Cannot read WordNet from {path}: {error}") from error
        finally:
            nltk.data.path.remove(root)


def _lines(reader: Any, name: str) -> list[str]:
    with reader.open(name) as file:
        return [line for line in file if line.strip()]


def _name(reader: Any) -> str:
    """The wordnet's name and version, from the licence at the head of its files."""
    header = "".join(line for line in _lines(reader, "data.adv") if line.startswith(" "))
    found = re.search(r"((?:Open English )?Word[Nn]et [\d.+]+) Copyright", header)
    return found[1] if found else "the wordnet"


def _walk(reader: Any) -> Inventory:
    synsets = list(reader.all_synsets())
    synset_ids = {synset: i for i, synset in enumerate(synsets)}
    lexnames = sorted({synset.lexname() for synset in synsets})

    # Two spellings in one synset (`A` and `a`) may share a key, and are then one sense.
    senses: dict[str, Any] = {}
    for pos in "nvar":
        for word in sorted(reader.all_lemma_names(pos)):
            for sense in reader.lemmas(word, pos):
                senses.setdefault(sense.key(), sense)

    links = [
        (synset_ids[synset], synset_ids[parent])
        for synset in synsets
        for parent in synset.hypernyms() + synset.instance_hypernyms()
    ]
    keys = list(senses)
    synonyms = [" ".join(synset.lemma_names()) for synset in synsets]
    definitions = [synset.definition() for synset in synsets]
    return Inventory(
        name=_name(reader),
        fingerprint=digest([keys, synonyms, definitions, sorted(links)]),
        keys=keys,
        lemmas=[sense.name() for sense in senses.values()],
        synset_of=np.array([synset_ids[sense.synset()] for sense in senses.values()]),
        synset_names=[synset.name() for synset in synsets],
        offsets=[f"{s.offset():08}{s.pos().replace('s', 'a')}" for s in synsets],
        synonyms=synonyms,
        definitions=definitions,
        pos_of=np.array([PARTS_OF_SPEECH.index(pos_of_tag(s.pos())) for s in synsets]),
        lexname_of=np.array([lexnames.index(synset.lexname()) for synset in synsets]),
        hypernyms=as_links(links),
        ordered_by_frequency=True,
        irregular={
            pos: {form: own for form, *own in map(str.split, _lines(reader, f"{pos}.exc"))}
            for pos in PARTS_OF_SPEECH
        },
    )


def _walk_relations(reader: Any) -> Relations:
    ids = {synset: i for i, synset in enumerate(reader.all_synsets())}

    def linked(node: Any, relations: str) -> list[Any]:
        return [other for relation in relations.split() for other in getattr(node, relation)()]

    related = {(ids[synset], ids[other]) for synset in ids for other in linked(synset, _RELATIONS)}
    derived = {
        link
        for synset in ids
        for lemma in synset.lemmas()
        for other in linked(lemma, _DERIVATIONS)
        for link in permutations({ids[synset], ids[other.synset()]}, 2)
    }
    examples = [synset.examples() for synset in ids]
    fingerprint = digest([examples, sorted(related), sorted(derived)])
    return Relations(fingerprint, examples, as_links(related), as_links(derived))
