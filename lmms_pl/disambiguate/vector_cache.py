"""The pooled vectors of glosses and of single uses, which are encoded once and then cached."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import groupby

import numpy as np

from lmms_pl.encoders.encoder import Encoder
from lmms_pl.lexicon.inventory import Inventory
from lmms_pl.storage.cache import digest
from lmms_pl.storage.errors import ConfigError
from lmms_pl.storage.key_values import KeyValueCache
from lmms_pl.storage.progress import ProgressMeter
from lmms_pl.tables.rows import Floats
from lmms_pl.tables.table import Space
from lmms_pl.text.sentences import Sentence, Target, words_of

_ITEMS_AT_ONCE = 512


def encoded(encoder: Encoder, space: Space, sentences: Sequence[Sentence]) -> Floats:
    """Return an encoder's vectors for the targets of some sentences, if they fit a space."""
    states, targets = encoder.encode(sentences), sum(len(each.targets) for each in sentences)
    shapes = [(layers, targets, space.dimension) for layers in (len(space.layer_weights), 1)]
    if not (isinstance(states, np.ndarray) and states.shape in shapes):
        raise ConfigError(
            f"{type(encoder).__name__}.encode must return a NumPy array of the shape {shapes[0]}, "
            f"or {shapes[1]} if it pools the layers. It returned {type(states).__name__}"
            f"{tuple(getattr(states, 'shape', ()))}."
        )
    if not np.isfinite(states.sum()):
        raise ConfigError(f"The vectors of {encoder.space} have numbers that are not finite.")
    return states


class VectorCache:
    """Vectors by key, for one encoder under one table's layer weights. It keeps no text."""

    def __init__(self, encoder: Encoder, space: Space, kind: str) -> None:
        self._encoder, self._space, self._kind = encoder, space, kind
        key = {
            "model": encoder.space.rpartition("/")[2],
            "encoder": encoder.fingerprint,
            "weights": space.layer_weights.tolist(),
        }
        self._values = KeyValueCache(f"tagged-{kind}", key, f"vectors of {kind}, met in tagging")

    def get(
        self, keys: Sequence[str], sentences: Callable[[list[int]], Iterable[Sentence]]
    ) -> Floats:
        """Return a row for each key, with its targets' vectors side by side. Encode any missing.

        Args:
            sentences: given places among the keys, it yields sentences with their targets in order.
        """
        found = self._values.get(keys)
        missing = list({key: place for place, key in enumerate(keys) if key not in found}.values())
        meter = ProgressMeter(f"Encoding {len(missing):,} {self._kind}", len(missing))
        for start in range(0, len(missing), _ITEMS_AT_ONCE):
            places = missing[start : start + _ITEMS_AT_ONCE]
            pooled = self._space.pool(encoded(self._encoder, self._space, list(sentences(places))))
            vectors = pooled.astype(np.float32).reshape(len(places), -1)
            new = {keys[place]: x.tobytes() for place, x in zip(places, vectors, strict=True)}
            self._values.put(new)
            found |= new
            meter.advance(len(places))
        meter.finish()
        content = bytearray().join(found[key] for key in keys)
        return np.frombuffer(content, np.float32).reshape(len(keys), -1)


class GlossCache:
    """The vectors of glosses, by their text, so that an edit to one sense spares the others."""

    def __init__(self, encoder: Encoder, space: Space) -> None:
        self._vectors = VectorCache(encoder, space, "glosses")

    def get(self, inventory: Inventory, senses: Sequence[int], shared: bool = True) -> Floats:
        """Return `[2, senses, dimension]`: the mean of each whole gloss, and its lemma in it."""

        def key(sense: int) -> str:
            synset, lemma = inventory.synset_of[sense], inventory.lemmas[sense]
            return digest(
                [shared, lemma, inventory.synonyms[synset], inventory.definitions[synset]]
            )

        def sentences(places: list[int]) -> Iterator[Sentence]:
            write = shared_gloss_sentences if shared else gloss_sentences
            return write(inventory, [senses[place] for place in places])

        found = self._vectors.get(list(map(key, senses)), sentences)
        return found.reshape(len(senses), 2, -1).swapaxes(0, 1)


def gloss_sentences(inventory: Inventory, senses: Iterable[int]) -> Iterator[Sentence]:
    """`lemma - lemma1 , lemma2 - definition` for each sense. A synset has no first lemma.

    Each has two targets: the whole gloss, and then the lemma at its head.
    """
    for sense in senses:
        synset = inventory.synset_of[sense]
        sentence = Sentence(inventory.keys[sense], 0)
        lemma, synonyms = inventory.lemmas[sense], inventory.synonyms[synset].split()
        listed = " , ".join(synonyms)
        sentence.add(f"{lemma} - {listed} -" if lemma else f"{listed} -")
        head = 0, len((lemma or synonyms[0]).replace("_", " ").split())
        sentence.words += _treebank_words(inventory.definitions[synset])
        sentence.targets = [Target(0, len(sentence.words)), Target(*head)]
        yield sentence


def shared_gloss_sentences(inventory: Inventory, senses: Iterable[int]) -> Iterator[Sentence]:
    """`lemma1 , lemma2 - definition`, once for each run of senses that have the same synset.

    Each sense has two targets: the whole gloss, and then its own lemma in the list.
    """
    for synset, members in groupby(senses, key=lambda sense: inventory.synset_of[sense]):
        sentence, spans = Sentence(inventory.synset_names[synset], 0), dict[str, tuple[int, int]]()
        for lemma in (synonyms := inventory.synonyms[synset].split()):
            spans.setdefault(lemma.lower(), sentence.add(lemma))
            sentence.add(",")
        sentence.words[-1:] = ["-", *words_of(inventory.definitions[synset])]
        for sense in members:
            head = spans[(inventory.lemmas[sense] or synonyms[0]).lower()]
            sentence.targets += [Target(0, len(sentence.words)), Target(*head)]
        yield sentence


def _treebank_words(definition: str) -> list[str]:
    from nltk import word_tokenize  # slow to import, and not needed once glosses are cached

    words: list[str] = word_tokenize(definition, preserve_line=True)
    return words
