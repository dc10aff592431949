"""Annotated words with their vectors, and the ways in which the benchmarks rank them."""

import argparse
from collections.abc import Iterable, Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from lmms_pl import SenseModel, TableSpec
from lmms_pl.builder.passes import Passes
from lmms_pl.builder.vectors import TargetVectors
from lmms_pl.corpora.all_words import Masc, Raganato
from lmms_pl.corpora.chunks import Chunks
from lmms_pl.corpora.scanner import Scanner
from lmms_pl.disambiguate.corrections import UseWeights
from lmms_pl.disambiguate.model import DeferredTable, Ranking
from lmms_pl.storage.cache import Cache
from lmms_pl.storage.downloads import fetch
from lmms_pl.storage.sources import SOURCES
from lmms_pl.tables.rows import Floats
from lmms_pl.tables.table import SenseTable
from lmms_pl.text.mentions import Mention

Candidates = Sequence[Sequence[int]]  # each word's senses

_WORDS_AT_ONCE = 2048
_EMBEDDER_CONSTANTS = ("term_prior", "parent_share")


class Annotated(NamedTuple):
    document: str
    candidates: list[int]
    gold: list[int]  # never empty
    states: NDArray[np.float16]  # [layers, dimension]


class TeachingConstants(NamedTuple):
    """The constants that decide what terms and corrections do."""

    use_weights: UseWeights
    embedder: dict[str, float]  # attributes of `DefinitionEmbedder` to override


def scanner_of(model: SenseModel) -> Scanner:
    return Scanner(model.inventory, Cache())


def standard_set(model: SenseModel, name: str) -> Chunks:
    """Return one of the standard test sets, such as ALL."""
    file = fetch(SOURCES["wsd-framework"]) / f"Evaluation_Datasets/{name}/{name}.data.xml"
    return scanner_of(model).test(Raganato(file))


def masc(model: SenseModel, development: bool) -> Chunks:
    """Return the tenth of MASC that is held out for choosing constants, or else the rest of it."""
    rest, tenth = scanner_of(model).training(Masc())
    return tenth if development else rest


def cached_vectors(model: SenseModel, text: Chunks) -> TargetVectors:
    """Return the vectors of a text's targets. They are encoded only if the cache lacks them."""
    return Passes(TableSpec(), model.encoder).store.vectors(text)


def annotated(model: SenseModel, text: Chunks) -> list[Annotated]:
    """Return the targets of a text that have a gold sense among their candidates."""
    inventory, words = model.inventory, []
    sentences = (sentence for chunk in range(len(text)) for sentence in text.sentences(chunk))
    documents = (sentence.document for sentence in sentences for _ in sentence.targets)
    for targets, batch in cached_vectors(model, text):
        by_target = batch.half().numpy().swapaxes(0, 1)
        for target, states, document in zip(targets, by_target, documents, strict=False):
            senses = inventory.candidates(target.lemma, target.pos)
            if gold := [sense for sense in senses if inventory.keys[sense] in target.keys]:
                words.append(Annotated(document, senses, gold, states))
    return words


def states_of(words: Sequence[Annotated]) -> Floats:
    """Stack the words' vectors as `[layers, words, dimension]`."""
    return np.stack([word.states for word in words], axis=1, dtype=np.float32)


def bare_mentions(candidates: Candidates) -> list[Mention]:
    """Return mentions with no sentence and no penalties, for words that are encoded already."""
    return [Mention((), 0, 0, dict.fromkeys(senses, 0.0)) for senses in candidates]


def rankings(
    model: SenseModel, words: Sequence[Annotated], candidates: Candidates
) -> list[Ranking]:
    """Rank the given candidates of each word."""
    model.prepare(sense for senses in candidates for sense in senses)  # faster than batch by batch
    mentions, ranked = bare_mentions(candidates), list[Ranking]()
    for start in range(0, len(words), _WORDS_AT_ONCE):
        part = slice(start, start + _WORDS_AT_ONCE)
        ranked += model.rank(mentions[part], states_of(words[part]))
    return ranked


def best_senses(ranked: Iterable[Ranking]) -> list[int | None]:
    """Return each ranking's first sense, or None for a word with no candidates."""
    return [next(iter(ranking.senses), None) for ranking in ranked]


def with_table(model: SenseModel, table: SenseTable) -> SenseModel:
    """Return a model that has another table, for the same inventory and encoder."""
    return replace(model, deferred=DeferredTable(lambda _: table), folder=None)


def teaching_options(description: str | None) -> tuple[bool, dict[str, TeachingConstants]]:
    """Parse the command line. Return whether to use development data, and the constants to try."""
    parser = argparse.ArgumentParser(description=description)
    parser.add_argument("data", choices=["test", "development"])
    parser.add_argument(
        "constants", nargs="*", help="NAME=VALUE[,…], of UseWeights or DefinitionEmbedder"
    )
    given = parser.parse_args()
    tried = {setting: _constants(setting.split(",")) for setting in given.constants}
    return given.data == "development", {"defaults": _constants([])} | tried


def _constants(settings: Iterable[str]) -> TeachingConstants:
    values = {name: float(value) for name, value in (setting.split("=") for setting in settings)}
    embedder = {name: values.pop(name) for name in _EMBEDDER_CONSTANTS if name in values}
    return TeachingConstants(UseWeights(**values), embedder)
