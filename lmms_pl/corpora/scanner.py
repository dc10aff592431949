"""The quick first read of a corpus, which checks it and fixes its chunks and its senses."""

import logging
import math
from collections import Counter, defaultdict
from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from itertools import groupby, islice
from operator import attrgetter
from pathlib import Path
from typing import NamedTuple

from lmms_pl.corpora.all_words import SemCor
from lmms_pl.corpora.chunks import CHUNK_WORDS, Chunks, ChunkWriter, write_chunks
from lmms_pl.corpora.corpus import Corpus
from lmms_pl.lexicon.inventory import Inventory, Relations
from lmms_pl.lexicon.keys import PARTS_OF_SPEECH, is_wordnet_label
from lmms_pl.lexicon.morphology import base_forms
from lmms_pl.lexicon.wordnet import WordNet
from lmms_pl.storage.cache import Cache
from lmms_pl.storage.errors import ConfigError, DataError
from lmms_pl.storage.files import read_json, write_json
from lmms_pl.storage.source_code import code_digest
from lmms_pl.text.sentences import Sentence, Target

log = logging.getLogger(__name__)

# Enough for a covariance that is then shrunk, at a twentieth of the cost of SemCor.
SAMPLE_TARGETS = 10_000


class Split(NamedTuple):
    """A training corpus, with every tenth document apart so that it can serve for validation."""

    main: Chunks
    held_out: Chunks


@dataclass(frozen=True)
class Scanner:
    """Reads corpora against an inventory, and keeps their sentences in the cache as chunks."""

    inventory: Inventory
    cache: Cache
    chunk_words: int = CHUNK_WORDS

    # For each training corpus that was asked for, how often it has keys that the inventory lacks.
    lacking: dict[str, Mapping[str, int]] = field(default_factory=dict)

    def training(self, corpus: Corpus) -> Split:
        """Scan a corpus to learn from, keeping only annotations whose keys the inventory has."""
        folder = self._training(corpus)
        # NLTK's SemCor is the standard one only without its keys that WordNet 3.0 lacks.
        standard = isinstance(corpus, SemCor) and self.inventory.name == WordNet.NAME
        if not standard and (lacking := dict(read_json(folder / "lacking.json"))):
            self.lacking[corpus.name] = lacking
        return Split(Chunks.open(folder / "main"), Chunks.open(folder / "held-out"))

    def _training(self, corpus: Corpus) -> Path:
        def build(folder: Path) -> None:
            counts: Counter[str] = Counter()
            main = ChunkWriter(folder / "main", corpus.name, self.chunk_words)
            held = ChunkWriter(folder / "held-out", f"held-out {corpus.name}", self.chunk_words)
            documents = groupby(self._annotated(corpus, counts), key=attrgetter("document"))
            for number, (_, sentences) in enumerate(documents, start=1):
                for sentence in sentences:
                    (main if number % 10 else held).add(sentence)
            main.finish()
            held.finish()
            write_json(folder / "lacking.json", self._lacking(counts).most_common())

        return self.cache.entry(
            "sentences", self._key(corpus, "learning"), build, f"{corpus.label}, to learn from"
        )

    def restricted(self, corpus: Corpus, training: Split) -> Chunks:
        """Return a corpus's sentences whose senses all occur in the training corpus."""
        seen = training.main.counts.keys() | training.held_out.counts.keys()

        def build(folder: Path) -> None:
            sentences = self._annotated(corpus, Counter())
            kept = (s for s in sentences if all(seen.issuperset(t.keys) for t in s.targets))
            write_chunks(kept, folder, corpus.name, self.chunk_words)

        key = self._key(corpus, "restricted") | {"to": [p.fingerprint for p in training]}
        about = f"{corpus.name}, without the senses that {training.main.name} lacks"
        return Chunks.open(self.cache.entry("sentences", key, build, about))

    def test(self, corpus: Corpus) -> Chunks:
        """Scan a corpus to score on. A key that the inventory lacks stays, and counts as a miss."""
        chunks = self.as_given(corpus)
        self._check_keys(corpus, Counter(chunks.counts))
        return chunks

    def as_given(self, corpus: Corpus) -> Chunks:
        """Scan a corpus without checking its labels against the inventory."""

        def build(folder: Path) -> None:
            sentences = corpus.against(self.inventory)
            if not write_chunks(sentences, folder, corpus.name, self.chunk_words):
                raise DataError(f"{corpus.files()[0]} has no instances.")

        return Chunks.open(
            self.cache.entry(
                "sentences", self._key(corpus, "test"), build, f"{corpus.label}, to score on"
            )
        )

    def sample(self, chunks: Chunks) -> Chunks:
        """Sentences at even steps through the text, with about `SAMPLE_TARGETS` targets at most."""
        step = math.ceil(sum(chunks.targets) / SAMPLE_TARGETS)

        def build(folder: Path) -> None:
            sentences = (s for chunk in range(len(chunks)) for s in chunks.sentences(chunk))
            name = f"a sample of {chunks.name}"
            write_chunks(islice(sentences, 0, None, step), folder, name, self.chunk_words)

        key = {"sample": chunks.name, "of": chunks.fingerprint, "step": step}
        return Chunks.open(self.cache.entry("sentences", key, build, f"a sample of {chunks.name}"))

    def examples(self, relations: Relations, lemmas: Collection[str] | None) -> Chunks:
        """The inventory's example sentences, of these words or of all."""

        def build(folder: Path) -> None:
            sentences = example_sentences(self.inventory, relations.examples)
            kept = (s for s in sentences if lemmas is None or s.targets[0].lemma in lemmas)
            write_chunks(kept, folder, "WordNet's examples", self.chunk_words)

        key = {
            "examples": relations.fingerprint,
            "code": code_digest(Scanner),
            "lemmas": lemmas,
            "inventory": self.inventory.fingerprint,
            "chunk_words": self.chunk_words,
        }
        return Chunks.open(self.cache.entry("sentences", key, build, "WordNet's examples"))

    def _key(self, corpus: Corpus, use: str) -> dict[str, object]:
        if unknown := [word for word in corpus.lemmas or () if not self.inventory.candidates(word)]:
            raise ConfigError(f"corpus.lemmas: {self.inventory.name} lacks {', '.join(unknown)}.")
        return {
            "corpus": corpus.name,
            "content": corpus.fingerprint,
            "code": code_digest(type(corpus), Scanner),
            "lemmas": corpus.lemmas,
            "use": use,
            "inventory": self.inventory.fingerprint,
            "chunk_words": self.chunk_words,
        }

    def _annotated(self, corpus: Corpus, counts: Counter[str]) -> Iterator[Sentence]:
        """The sentences, with only the keys that the inventory has. `counts` gets every key."""
        log.info("Reading %s", corpus.name)
        for sentence in corpus.against(self.inventory):
            targets = []
            for target in sentence.targets:
                counts.update(target.keys)
                if keys := [key for key in dict.fromkeys(target.keys) if key in self.inventory.ids]:
                    targets.append(target._replace(keys=tuple(keys)))
            yield replace(sentence, targets=targets)
        if not counts:
            cause = " of those lemmas" if corpus.lemmas is not None else ": is its key file there?"
            raise DataError(f"{corpus.name} has no annotations{cause}")
        self._check_keys(corpus, counts)

    def _lacking(self, counts: Counter[str]) -> Counter[str]:
        return Counter({key: n for key, n in counts.items() if key not in self.inventory.ids})

    def _check_keys(self, corpus: Corpus, counts: Counter[str]) -> None:
        if not (unknown := self._lacking(counts)):
            return
        key = unknown.most_common(1)[0][0]
        same_kind = is_wordnet_label(key) and self.inventory.is_wordnet
        cause = "be from another version" if same_kind else "be mistyped, or from another inventory"
        message = (
            f"{unknown.total():,} of the {counts.total():,} keys in {corpus.name} are not in "
            f"{self.inventory.name}, such as {key}; they may {cause}."
        )
        if unknown.total() > counts.total() / 2:
            raise DataError(message)
        log.info(message)


def example_sentences(
    inventory: Inventory, examples: Sequence[Sequence[str]]
) -> Iterator[Sentence]:
    """The examples that contain a lemma of their synset. The longest such lemma is the target."""
    from nltk import word_tokenize  # slow to import, and not needed once examples are cached

    senses_in = defaultdict(list)
    for sense, synset in enumerate(inventory.synset_of.tolist()):
        senses_in[synset].append(sense)
    for synset, texts in enumerate(examples):
        pos = PARTS_OF_SPEECH[inventory.pos_of[synset]]
        for position, text in enumerate(texts):
            # The tokenizer respells double quotes, as the Penn Treebank does.
            tokens = word_tokenize(text, preserve_line=True)
            words = ['"' if token in ("``", "''") else token for token in tokens]
            forms = [{word.lower(), *base_forms(word, pos, inventory)} for word in words]
            found = [t for s in senses_in[synset] for t in _occurrences(inventory, s, pos, forms)]
            if found:
                longest = max(found, key=lambda target: target.end - target.start)
                yield Sentence(inventory.synset_names[synset], position, words, [longest])


def _occurrences(
    inventory: Inventory, sense: int, pos: str, forms: list[set[str]]
) -> Iterator[Target]:
    lemma = inventory.lemmas[sense].lower()
    parts = lemma.split("_")
    for start in range(len(forms) - len(parts) + 1):
        if all(part in forms[place] for place, part in enumerate(parts, start)):
            yield Target(start, start + len(parts), "", lemma, pos, (inventory.keys[sense],))
