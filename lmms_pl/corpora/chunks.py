"""A corpus cut into chunks: the units of work, which are the same on any number of devices."""

import json
from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Self

from lmms_pl.storage.cache import digest_files
from lmms_pl.storage.files import read_json, write_json
from lmms_pl.text.sentences import Sentence, Target

# Enough to sort into batches of even length, and well under a minute's work for a base model.
CHUNK_WORDS = 16_000


@dataclass(frozen=True)
class Chunks:
    """A folder with one file of sentences for each chunk, and the chunks' sizes and counts."""

    folder: Path
    name: str
    fingerprint: str
    words: list[int]  # in each chunk
    targets: list[int]  # in each chunk
    counts: dict[str, int]  # annotations of each sense; its order gives the senses their rows

    def __len__(self) -> int:
        return len(self.words)

    def sentences(self, chunk: int) -> list[Sentence]:
        return [
            Sentence(document, position, words, [_target(*fields) for fields in targets])
            for document, position, words, targets in read_json(_file(self.folder, chunk))
        ]

    def targets_of(self, chunk: int) -> list[Target]:
        return [target for sentence in self.sentences(chunk) for target in sentence.targets]

    def all_targets(self) -> Iterator[Target]:
        for chunk in range(len(self)):
            yield from self.targets_of(chunk)

    def contexts(self) -> Iterator[str]:
        """Each target's sentence, with the target between asterisks."""
        for chunk in range(len(self)):
            for sentence in self.sentences(chunk):
                words = sentence.words
                for start, end, *_ in sentence.targets:
                    marked = f"*{' '.join(words[start:end])}*"
                    yield " ".join([*words[:start], marked, *words[end:]])

    @classmethod
    def open(cls, folder: Path) -> Self:
        return cls(folder, **read_json(folder / "chunks.json"))


class ChunkWriter:
    """Writes sentences to chunk files, holding no more than one chunk in memory."""

    def __init__(self, folder: Path, name: str, chunk_words: int = CHUNK_WORDS) -> None:
        folder.mkdir(parents=True, exist_ok=True)
        self.folder, self.name, self.chunk_words = folder, name, chunk_words
        self.words: list[int] = []
        self.targets: list[int] = []
        self.counts: Counter[str] = Counter()
        self._pending: list[Sentence] = []
        self._pending_words = 0

    def add(self, sentence: Sentence) -> None:
        """Keep a sentence if it has targets. Only a document longer than a chunk is ever cut."""
        if not sentence.targets:
            return
        if self._pending_words >= self.chunk_words and (
            sentence.document != self._pending[-1].document
            or self._pending_words >= 2 * self.chunk_words
        ):
            self._flush()
        self._pending.append(sentence)
        self._pending_words += len(sentence.words)
        self.counts.update(key for target in sentence.targets for key in target.keys)

    def finish(self) -> Chunks:
        if self._pending:
            self._flush()
        manifest = {
            "name": self.name,
            "fingerprint": digest_files(_file(self.folder, i) for i in range(len(self.words))),
            "words": self.words,
            "targets": self.targets,
            "counts": dict(sorted(self.counts.items())),
        }
        write_json(self.folder / "chunks.json", manifest)
        return Chunks.open(self.folder)

    def _flush(self) -> None:
        rows = [(s.document, s.position, s.words, s.targets) for s in self._pending]
        _file(self.folder, len(self.words)).write_text(json.dumps(rows), encoding="ascii")
        self.words.append(self._pending_words)
        self.targets.append(sum(len(sentence.targets) for sentence in self._pending))
        self._pending, self._pending_words = [], 0


def write_chunks(
    sentences: Iterable[Sentence], folder: Path, name: str, chunk_words: int = CHUNK_WORDS
) -> Chunks:
    writer = ChunkWriter(folder, name, chunk_words)
    for sentence in sentences:
        writer.add(sentence)
    return writer.finish()


def _target(start: int, end: int, name: str, lemma: str, pos: str, keys: list[str]) -> Target:
    return Target(start, end, name, lemma, pos, tuple(keys))


def _file(folder: Path, chunk: int) -> Path:
    return folder / f"{chunk:05}.json"
