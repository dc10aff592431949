"""Annotated words with their vectors, for the benchmarks that teach the bundled table."""

import argparse
from collections.abc import Iterable, Sequence
from typing import NamedTuple

import torch
from torch import Tensor

from lmms_pl.building.pipeline import Pipeline
from lmms_pl.corpora.chunks import Chunks
from lmms_pl.corpora.masc import Masc
from lmms_pl.corpora.raganato import Raganato
from lmms_pl.encoding.model import Model
from lmms_pl.senses.scorer import Candidates, Scorer
from lmms_pl.senses.taught import Teaching
from lmms_pl.storage.downloads import fetch
from lmms_pl.storage.sources import SOURCES
from lmms_pl.tables.addresses import BUNDLED, BUNDLED_MODEL

_WORDS_AT_ONCE = 2048


class Annotated(NamedTuple):
    document: str
    candidates: list[int]
    gold: list[int]  # never empty
    states: Tensor  # [layers, dimension]


def bundled() -> Pipeline:
    return Pipeline(Model(BUNDLED_MODEL), table=BUNDLED)


def standard_set(pipeline: Pipeline, name: str) -> Chunks:
    """One of the standard test sets, such as ALL."""
    file = fetch(SOURCES["wsd-framework"]) / f"Evaluation_Datasets/{name}/{name}.data.xml"
    return pipeline.scanner.test(Raganato(file))


def masc(pipeline: Pipeline, development: bool) -> Chunks:
    """The tenth of its documents that is held out for choosing constants, or else the rest."""
    rest, tenth = pipeline.scanner.training(Masc())
    return tenth if development else rest


def annotated(pipeline: Pipeline, text: Chunks) -> list[Annotated]:
    inventory, words = pipeline.inventory, []
    sentences = (sentence for chunk in range(len(text)) for sentence in text.sentences(chunk))
    documents = (sentence.document for sentence in sentences for _ in sentence.targets)
    for targets, states in pipeline.store.vectors(text):
        for target, own, document in zip(targets, states.half().unbind(1), documents, strict=False):
            senses = inventory.candidates(target.lemma, target.pos)
            if gold := [sense for sense in senses if inventory.keys[sense] in target.keys]:
                words.append(Annotated(document, senses, gold, own))
    return words


def states_of(words: Sequence[Annotated]) -> Tensor:
    """`[layers, words, dimension]`."""
    return torch.stack([word.states for word in words], dim=1).float()


def chosen(scorer: Scorer, words: Sequence[Annotated], candidates: Candidates) -> list[int | None]:
    parts = (slice(n, n + _WORDS_AT_ONCE) for n in range(0, len(words), _WORDS_AT_ONCE))
    return [
        s for part in parts for s in scorer.disambiguate(states_of(words[part]), candidates[part])
    ]


def options(description: str | None) -> tuple[bool, dict[str, Teaching]]:
    """Whether to use the development data, and the constants to try, by their names."""
    parser = argparse.ArgumentParser(description=description)
    parser.add_argument("data", choices=["test", "development"])
    parser.add_argument("constants", nargs="*", help="NAME=VALUE[,…], from senses/taught.py")
    given = parser.parse_args()
    tried = {setting: _teaching(setting.split(",")) for setting in given.constants}
    return given.data == "development", {"defaults": Teaching()} | tried


def _teaching(settings: Iterable[str]) -> Teaching:
    return Teaching(**{name: float(value) for name, value in (s.split("=") for s in settings)})
