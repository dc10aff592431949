"""What must hold for any input, tried on seeded random ones."""

import random
from collections import Counter
from dataclasses import fields

import numpy as np
import pytest
import torch

from lmms_pl.builder.lightning.datamodule import Shard
from lmms_pl.builder.methods.lmms import propagate
from lmms_pl.corpora.chunks import write_chunks
from lmms_pl.encoders.batching import Aligner, collate, group_by_length
from lmms_pl.lexicon.inventory import NO_LEXNAME, Inventory
from lmms_pl.tables.rows import ArrayRows, Origin
from lmms_pl.tables.stored import open_table, save_table
from lmms_pl.tables.table import (
    LEVELS,
    Affine,
    Calibration,
    ModelReference,
    Provenance,
    SenseTable,
    Space,
)
from lmms_pl.text.sentences import Sentence, Target
from tests.miniature import models

WORDS = [
    *models.WORDS,
    "Quixotic",
    "naïve",
    "e\u0301",
    "🙂",
    "",
    "\u200b",
    "[SEP]",
    "x" * 40,
    "1.5",
]


@pytest.fixture(params=range(20))
def draw(request):
    torch.manual_seed(request.param)
    return random.Random(request.param)


@pytest.fixture(scope="module")
def tokenizers():
    return [models.FAMILIES[name]()[1] for name in ("bert", "roberta", "xlnet", "gpt2")]


@pytest.fixture
def aligner(draw, tokenizers):
    return Aligner(draw.choice(tokenizers), draw.randint(3, 40), causal=draw.random() < 0.3)


@pytest.fixture
def sentences(draw):
    """Targets may overlap, repeat, and have several keys."""
    made = []
    for position in range(draw.randint(1, 30)):
        words = draw.choices(WORDS, k=draw.randint(1, 25))
        targets = []
        for _ in range(draw.randint(position == 0, 4)):
            start = draw.randrange(len(words))
            keys = tuple(draw.sample("abcdef", draw.randint(1, 2)))
            targets.append(Target(start, min(len(words), start + draw.randint(1, 3)), keys=keys))
        made.append(Sentence(f"d{position // 3}", position, words, targets))
    return made


def mean_ids(aligner, sentences):
    """Each target's vector, if a subword's were its id."""

    def of(word):
        alone = aligner.windows([Sentence("", 0, [word], [Target(0, 1)])])
        return np.mean([window.ids[share.position] for window in alone for share in window.shares])

    own = {word: of(word) for word in WORDS}
    spans = (s.words[t.start : t.end] for s in sentences for t in s.targets)
    return torch.tensor([np.mean([own[word] for word in span]) for span in spans]).float()


def test_a_target_is_the_mean_of_its_words_wherever_windows_end(aligner, sentences):
    expected = mean_ids(aligner, sentences)
    found, weights = torch.zeros(2, len(expected))
    for window in aligner.windows(sentences):
        assert len(window.ids) <= aligner.room + len(aligner.prefix + aligner.suffix)
        for position, target, weight in window.shares:
            found[target] += weight * window.ids[position]
            weights[target] += weight
    assert found.tolist() == pytest.approx(expected.tolist(), rel=1e-4)
    assert weights.tolist() == pytest.approx([1] * len(weights), rel=1e-4)


def test_batches_of_any_size_pool_the_same_subwords(draw, aligner, sentences):
    expected, max_tokens = mean_ids(aligner, sentences), draw.randint(1, 300)
    found, windows, subwords = torch.zeros_like(expected), aligner.windows(sentences), 0
    for group in group_by_length(windows, max_tokens):
        inputs = collate(group, aligner.padding)
        assert inputs.ids.numel() <= max_tokens or len(group) == 1
        assert inputs.mask.flatten()[inputs.positions].all()
        shares = inputs.ids.flatten()[inputs.positions] * inputs.weights
        found.index_add_(0, inputs.targets[inputs.slots], shares)
        subwords += int(inputs.mask.sum())
    assert found.tolist() == pytest.approx(expected.tolist(), rel=1e-4)
    assert subwords == sum(len(window.ids) for window in windows)


def test_any_number_of_ranks_counts_each_annotation_once(draw, aligner, sentences, tmp_path):
    chunks = write_chunks(sentences, tmp_path / "chunks", "random", draw.randint(1, 100))
    ranks, counts, ended = draw.randint(1, 9), torch.zeros(len(chunks.counts)), []
    for rank in range(ranks):
        for batch in Shard(chunks, aligner, draw.randint(1, 300), range(rank, len(chunks), ranks)):
            inputs, (slots, rows) = batch.inputs, batch.annotations
            parts = torch.zeros(len(inputs.targets)).index_add_(0, inputs.slots, inputs.weights)
            counts.index_add_(0, rows, parts[slots])
            assert batch.chunk not in ended
            ended += [batch.chunk] * batch.ends_chunk
    expected = Counter(key for s in sentences for t in s.targets for key in t.keys)
    assert dict(zip(chunks.counts, counts.tolist(), strict=True)) == pytest.approx(expected, 1e-4)
    assert sorted(ended) == list(range(len(chunks)))


@pytest.fixture
def inventory(draw):
    """Its hypernyms may form cycles."""
    synsets = range(draw.randint(2, 25))
    synset_of = [*synsets, *draw.choices(synsets, k=draw.randint(0, 25))]
    draw.shuffle(synset_of)
    links = {tuple(draw.sample(synsets, 2)) for _ in synsets}
    return Inventory(
        name="random",
        fingerprint="0" * 20,
        keys=[f"word%{sense}" for sense in range(len(synset_of))],
        lemmas=draw.choices(WORDS, k=len(synset_of)),
        synset_of=np.array(synset_of),
        synset_names=[f"{synset:03}" for synset in synsets],
        offsets=[""] * len(synsets),
        synonyms=draw.choices(WORDS, k=len(synsets)),
        definitions=draw.choices([*WORDS, 'a "b"\n'], k=len(synsets)),
        pos_of=np.array(draw.choices(range(5), k=len(synsets))),
        lexname_of=np.array(draw.choices([NO_LEXNAME, 0, 1, 2], k=len(synsets))),
        hypernyms=np.array(sorted(links)).T.copy(),
        irregular={"noun": {"mice": ["mouse"]}},
        language=draw.choice(["en", "es"]),
        ordered_by_frequency=draw.random() < 0.5,
    )


def propagated(inventory, centroids, sense):
    """The rule as the docs state it, for one sense."""

    def mean(vectors):
        known = [vector for vector in vectors if vector is not None]
        return torch.stack(known).mean(0) if known else None

    def of(synset):
        return mean(map(centroids.get, inventory.senses_in([synset])))

    synset = inventory.synset_of[sense]
    lexname = inventory.lexname_of[synset]
    named = np.flatnonzero(inventory.lexname_of == lexname) if lexname != NO_LEXNAME else []
    steps = {
        Origin.ANNOTATED: centroids.get(sense),
        Origin.SYNSET: of(synset),
        Origin.HYPERNYM: mean(of(up) for down, up in inventory.hypernyms.T if down == synset),
        Origin.LEXNAME: mean(map(of, named)),
        Origin.NONE: torch.zeros(3),
    }
    return next((origin, vector) for origin, vector in steps.items() if vector is not None)


def test_propagation_follows_its_rule_for_any_senses_in_any_order(draw, inventory):
    senses = range(len(inventory.keys))
    annotated = sorted(draw.sample(senses, draw.randint(1, len(senses) // 2)))
    centroids, wanted = torch.randn(len(annotated), 3), draw.sample(senses, len(senses) - 1)
    found = propagate(inventory, torch.tensor(annotated), centroids, torch.tensor(wanted))
    known = dict(zip(annotated, centroids, strict=True))
    origins, vectors = zip(*(propagated(inventory, known, sense) for sense in wanted), strict=True)
    torch.testing.assert_close(found[0], torch.stack(vectors))
    assert found[1].tolist() == list(origins)


def plain(value):
    if isinstance(value, Inventory | SenseTable | ArrayRows | Space):
        names = (field.name.removeprefix("read_") for field in fields(value))
        return {name: plain(getattr(value, name)) for name in names}
    if isinstance(value, Affine):
        return [*map(plain, value)]
    return (value.dtype, value.tolist()) if hasattr(value, "tolist") else value


def test_a_table_comes_back_exactly(draw, inventory, tmp_path):
    level, dimension = draw.choice(LEVELS), draw.randint(1, 9)
    rows = len(inventory.keys if level == "sensekey" else inventory.synset_names)
    width = dimension * draw.randint(1, 2)
    vectors = torch.nn.functional.normalize(torch.randn(rows, width)).half()
    origins = torch.randint(len(Origin), (rows,), dtype=torch.uint8)
    query_map = Affine(torch.randn(dimension, width).numpy(), torch.randn(width).numpy())
    table = SenseTable(
        inventory,
        level,
        ArrayRows(vectors.numpy(), origins.numpy(), draw.choice([None, torch.randn(rows).numpy()])),
        Space(torch.rand(4).numpy(), dimension, width, draw.choice([None, query_map])),
        Calibration(draw.choice([None, draw.random()])),
        Provenance({"corpus": "007"}),
        ModelReference("models/naïve", "version", "signature", draw.choice([None, 7]), dimension),
    )
    save_table(table, tmp_path / "my tablé")
    assert plain(open_table(tmp_path / "my tablé")) == plain(table)
