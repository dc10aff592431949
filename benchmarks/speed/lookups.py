"""Opening a table of all of WordNet, and looking words up in it, against the usual recipe."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np
import torch

from benchmarks.annotated import bare_mentions, best_senses
from benchmarks.speed import usual
from benchmarks.speed.setting import FirstOfSemCor, Rows, Setting, timed
from benchmarks.standins import random_table
from lmms_pl import SenseModel, load
from lmms_pl.lexicon.wordnet import WordNet
from lmms_pl.storage.cache import Cache
from lmms_pl.tables.matching import Matcher
from lmms_pl.tables.rows import Floats
from lmms_pl.tables.stored import save_table
from lmms_pl.text.sentences import Target

# As many as ALL has, in the batches in which tasks read them. The usual recipe takes the first few.
_WORDS, _AT_ONCE, _USUAL_WORDS = 7253, 512, 100


def measure(setting: Setting) -> Rows:
    model, inventory = setting.model, WordNet().load(Cache())
    folder, text = setting.folder / "table", setting.folder / "vectors.txt"
    made = random_table(model, inventory)
    save_table(made, folder)
    usual.write_vectors(text, inventory.keys, made.rows.values.astype(np.float32))

    (loaded, ours), (script, theirs) = timed(_opened, folder), timed(usual.Table, text)
    yield "opening a table", f"{ours:.2f} s against {theirs:.1f} s: {theirs / ours:,.0f} times"
    ours, theirs = _megabytes(*folder.rglob("*.*")), _megabytes(text)
    yield "its size", f"{ours:,.0f} MB against {theirs:,.0f} MB: {ours / theirs:.1%}"

    targets = (t for s in FirstOfSemCor(10) for t in s.targets if t.keys[0] in inventory.ids)
    words = list(targets)[:_WORDS]
    states = torch.randn(model.layers, len(words), model.dimension).numpy()
    pooled = loaded.table.space.pool(states[:, :_USUAL_WORDS])
    _, first = timed(_wsd, loaded, states, words)
    yield "WSD, with indexing and paging in the table", f"{1000 * first / len(words):.3f} ms a word"
    for name, our_way, usual_way in (("WSD", _wsd, _usual_wsd), ("USM", _usm, _usual_usm)):
        answers, ours = timed(our_way, loaded, states, words)
        expected, theirs = timed(usual_way, script, pooled, words)
        if answers[:_USUAL_WORDS] != expected:
            raise SystemExit(f"The two recipes disagree on {name}.")
        ours, theirs = 1000 * ours / len(answers), 1000 * theirs / len(expected)
        yield (
            f"{name}, a word",
            f"{ours:.3f} ms against {theirs:.1f} ms: {theirs / ours:,.0f} times",
        )


def _opened(folder: Path) -> SenseModel:
    model = load(folder)
    model.prepare([])  # or the rest of opening would be put off until the first word
    return model


def _megabytes(*files: Path) -> float:
    return sum(file.stat().st_size for file in files) / 1e6


def _wsd(model: SenseModel, states: Floats, words: Sequence[Target]) -> list[str | None]:
    inventory, senses = model.inventory, []
    for start in range(0, len(words), _AT_ONCE):
        candidates = [inventory.candidates(t.lemma, t.pos) for t in words[start : start + _AT_ONCE]]
        ranked = model.rank(bare_mentions(candidates), states[:, start : start + _AT_ONCE])
        senses += best_senses(ranked)
    return [None if sense is None else inventory.keys[sense] for sense in senses]


def _usm(model: SenseModel, states: Floats, words: Sequence[Target]) -> list[str]:
    """Return each word's nearest key. Rank its gold too, which costs the usual recipe a sort."""
    inventory, matcher, matches = model.inventory, Matcher(model.table), []
    for start in range(0, len(words), _AT_ONCE):
        gold = [[inventory.ids[t.keys[0]]] for t in words[start : start + _AT_ONCE]]
        matches += matcher.match(states[:, start : start + _AT_ONCE], gold)
    return [inventory.keys[match.row] for match in matches]


def _usual_wsd(table: usual.Table, vectors: Floats, words: Sequence[Target]) -> list[str | None]:
    pairs = zip(vectors, words, strict=False)
    return [table.disambiguate(vector, word.lemma, word.pos) for vector, word in pairs]


def _usual_usm(table: usual.Table, vectors: Floats, words: Sequence[Target]) -> list[str]:
    nearest = []
    for vector, word in zip(vectors, words, strict=False):
        ranking = table.ranking(vector)
        ranking.index(word.keys[0])
        nearest.append(ranking[0])
    return nearest
