"""The usual recipe for sense vectors, as a careful script would have it."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from itertools import islice
from pathlib import Path

import numpy as np
import torch
from numpy.typing import NDArray

from lmms_pl.encoders.pretrained import Model
from lmms_pl.text.sentences import Sentence

Vector = NDArray[np.float32]

_POS_OF_DIGIT = {"1": "noun", "2": "verb", "3": "adj", "4": "adv", "5": "adj"}


class Encoder:
    """Float32, 16 sentences at a time in corpus order, and pooling word by word in NumPy."""

    def __init__(self, model: Model, device: str) -> None:
        self.tokenizer, self.device = model.tokenizer, device
        self.network = model.load_weights(torch.float32).eval().to(device)
        self.subwords = 0

    @torch.no_grad()
    def sums(self, corpus: Iterable[Sentence]) -> dict[str, Vector]:
        """Return the sum of each sense key's vectors: `[layers, dimension]`."""
        sums: dict[str, Vector] = defaultdict(float)
        annotated = (sentence for sentence in corpus if sentence.targets)
        while batch := list(islice(annotated, 16)):
            inputs = self.tokenizer(
                [sentence.words for sentence in batch],
                is_split_into_words=True,
                padding=True,
                truncation=True,
                return_tensors="pt",
            )
            self.subwords += int(inputs["attention_mask"].sum())
            states = self.network(**inputs.to(self.device), output_hidden_states=True).hidden_states
            layers = np.stack([state.cpu().numpy() for state in states])
            for row, sentence in enumerate(batch):
                places = defaultdict(list)
                for place, word in enumerate(inputs.word_ids(row)):
                    places[word].append(place)
                words = {word: layers[:, row][:, at].mean(axis=1) for word, at in places.items()}
                for target in sentence.targets:
                    if span := [words[w] for w in range(target.start, target.end) if w in words]:
                        for key in target.keys:
                            sums[key] += np.mean(span, axis=0)
        return sums


def write_vectors(path: Path, keys: Sequence[str], vectors: Vector) -> None:
    """Write a line for each key, with its vector to six decimals."""
    line = "%s" + " %.6f" * vectors.shape[1] + "\n"
    with path.open("w", encoding="utf-8") as file:
        file.writelines(line % (key, *row.tolist()) for key, row in zip(keys, vectors, strict=True))


class Table:
    """Sense vectors that are read from a text file, and searched for one word at a time."""

    def __init__(self, path: Path) -> None:
        self.keys, rows = [], []
        with path.open(encoding="utf-8") as file:
            for key, *numbers in map(str.split, file):
                self.keys.append(key)
                rows.append(np.array(numbers, dtype=np.float32))
        self.vectors = np.stack(rows)
        self.vectors /= np.linalg.norm(self.vectors, axis=1, keepdims=True)
        self.words = [(key.split("%")[0], _POS_OF_DIGIT[key.split("%")[1][0]]) for key in self.keys]

    def disambiguate(self, vector: Vector, lemma: str, pos: str | None) -> str | None:
        rows = [n for n, (word, part) in enumerate(self.words) if word == lemma and part == pos]
        return self.keys[rows[np.argmax(self.vectors[rows] @ vector)]] if rows else None

    def ranking(self, vector: Vector) -> list[str]:
        """Return every key, nearest first."""
        return [self.keys[row] for row in np.argsort(-(self.vectors @ vector)).tolist()]
