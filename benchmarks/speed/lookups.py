"""Opening a table of all of WordNet, and looking words up in it, against the usual recipe."""

from collections.abc import Sequence
from pathlib import Path

import torch
from torch import Tensor

from benchmarks.speed import usual
from benchmarks.speed.setting import FirstOfSemCor, Rows, Setting, timed
from benchmarks.standins import random_table
from lmms_pl.corpora.sentence import Target
from lmms_pl.inventory.wordnet import WordNet
from lmms_pl.senses.matching import Matcher
from lmms_pl.senses.stored import StoredTable
from lmms_pl.senses.table import SenseTable
from lmms_pl.storage.cache import Cache

# As many as ALL has, in the batches in which tasks read them. The usual recipe takes the first few.
_WORDS, _AT_ONCE, _USUAL_WORDS = 7253, 512, 100


def measure(setting: Setting) -> Rows:
    model, inventory = setting.model, WordNet().load(Cache())
    folder, text = setting.folder / "table", setting.folder / "vectors.txt"
    made = random_table(model, inventory)
    made.save(folder)
    usual.write_vectors(text, inventory.keys, made.table.vectors.float().numpy())

    (stored, ours), (script, theirs) = timed(StoredTable.open, folder), timed(usual.Table, text)
    yield "opening a table", f"{ours:.2f} s against {theirs:.1f} s: {theirs / ours:,.0f} times"
    ours, theirs = _megabytes(*folder.rglob("*.*")), _megabytes(text)
    yield "its size", f"{ours:,.0f} MB against {theirs:,.0f} MB: {ours / theirs:.1%}"

    targets = (t for s in FirstOfSemCor(10) for t in s.targets if t.keys[0] in inventory.ids)
    words = list(targets)[:_WORDS]
    states = torch.randn(model.layers, len(words), model.dimension)
    _, first = timed(_wsd, stored.table, states, words)
    yield "WSD, with indexing and paging in the table", f"{1000 * first / len(words):.3f} ms a word"
    for name, own, other in (("WSD", _wsd, _usual_wsd), ("USM", _usm, _usual_usm)):
        answers, ours = timed(own, stored.table, states, words)
        expected, theirs = timed(other, script, stored.table.pool(states[:, :_USUAL_WORDS]), words)
        if answers[:_USUAL_WORDS] != expected:
            raise SystemExit(f"The two recipes disagree on {name}.")
        ours, theirs = 1000 * ours / len(answers), 1000 * theirs / len(expected)
        yield (
            f"{name}, a word",
            f"{ours:.3f} ms against {theirs:.1f} ms: {theirs / ours:,.0f} times",
        )


def _megabytes(*files: Path) -> float:
    return sum(file.stat().st_size for file in files) / 1e6


def _wsd(table: SenseTable, states: Tensor, words: Sequence[Target]) -> list[str | None]:
    inventory, senses = table.inventory, []
    for start in range(0, len(words), _AT_ONCE):
        candidates = [inventory.candidates(t.lemma, t.pos) for t in words[start : start + _AT_ONCE]]
        senses += table.disambiguate(states[:, start : start + _AT_ONCE], candidates)
    return [None if sense is None else inventory.keys[sense] for sense in senses]


def _usm(table: SenseTable, states: Tensor, words: Sequence[Target]) -> list[str]:
    """Each word's nearest key. It ranks the gold as well, which is what takes a full sort."""
    inventory, matcher, matches = table.inventory, Matcher(table), []
    for start in range(0, len(words), _AT_ONCE):
        gold = [[inventory.ids[t.keys[0]]] for t in words[start : start + _AT_ONCE]]
        matches += matcher.match(states[:, start : start + _AT_ONCE], gold)
    return [inventory.keys[match.row] for match in matches]


def _usual_wsd(table: usual.Table, vectors: Tensor, words: Sequence[Target]) -> list[str | None]:
    pairs = zip(vectors.numpy(), words, strict=False)
    return [table.disambiguate(vector, word.lemma, word.pos) for vector, word in pairs]


def _usual_usm(table: usual.Table, vectors: Tensor, words: Sequence[Target]) -> list[str]:
    nearest = []
    for vector, word in zip(vectors.numpy(), words, strict=False):
        ranking = table.ranking(vector)
        ranking.index(word.keys[0])
        nearest.append(ranking[0])
    return nearest
