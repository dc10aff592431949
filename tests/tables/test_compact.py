"""Compact tables: packing, its effect on scores, and format 2."""

import json
import lzma
import re
import shutil
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest
import torch
from torch.nn.functional import normalize

from lmms_pl import DataError
from lmms_pl.builder.compaction import compacted
from lmms_pl.tables.matching import Matcher
from lmms_pl.tables.packed import COARSE, FINE
from lmms_pl.tables.rows import Origin
from lmms_pl.tables.stored import open_table
from tests.conftest import FIXTURES, best_senses, model_of, table_with
from tests.miniature.wordnet import key

FORMAT_2, RELEASED = FIXTURES / "tables/format-2", FIXTURES / "released"
ROWS, WIDTH = 1500, 20


@pytest.fixture(scope="module")
def tables():
    """A table with more rows than a codebook has entries, and the same one packed."""
    small, draw = open_table(RELEASED / "table"), torch.Generator().manual_seed(0)
    lemmas = [f"word{row // 2 if row < ROWS // 2 else row}" for row in range(ROWS)]
    inventory = replace(small.inventory, keys=lemmas, lemmas=lemmas, synset_of=np.arange(ROWS) % 5)
    vectors = normalize(torch.randn(ROWS, WIDTH, generator=draw) * torch.linspace(2, 0.5, WIDTH))
    origins = torch.zeros(ROWS, dtype=torch.uint8)
    vectors[7], origins[7] = 0, Origin.NONE
    full = table_with(inventory, vectors.numpy(), origins.numpy())
    return full, compacted(full, spans=(3, 8))


def test_ambiguous_words_get_more_bytes_and_nearer_vectors(tables):
    _, packed = tables
    assert [tier.codes.shape for tier in packed.rows.values.tiers] == [(749, 7), (750, 3)]
    fine, coarse = (packed.rows.gain[packed.rows.values.tier_of == tier] for tier in (FINE, COARSE))
    assert 1 < fine.mean() < 1.03 < coarse.mean() < 1.2


def test_a_row_keeps_its_score_against_its_own_vector(tables):
    full, packed = tables
    rows = [row for row in range(ROWS) if row != 7]
    scores = packed.similarities(full.unit_vectors(rows)[None], np.array(rows)[:, None])
    np.testing.assert_allclose(scores, 1, rtol=1e-5)


def test_every_way_to_score_agrees_and_is_near_the_full_table(tables):
    full, packed = tables
    states = torch.randn(1, 1, WIDTH, generator=torch.Generator().manual_seed(1)).numpy()
    rows = [row for row in range(ROWS) if row != 7]
    (scores,), (true,) = (model_of(table).scores(states, [rows]) for table in (packed, full))
    np.testing.assert_allclose(
        packed.rows.cosines(*packed.space.queries(states))[rows], scores, atol=1e-5
    )
    assert Matcher(packed).nearest(states) == [rows[scores.argmax()]]
    assert 0 < abs(scores - true).mean() < 0.07


def test_a_row_without_a_vector_still_has_none(tables):
    _, packed = tables
    assert not packed.unit_vectors([7]).any()
    assert best_senses(model_of(packed), np.ones((1, 1, WIDTH)), [[7, 8]]) == [8]


@pytest.mark.parametrize("method", ["smoothed", "lmms-sp", "lmms-2019"])
def test_a_compact_table_serves_the_tasks_as_its_full_one_does(lmms, tmp_path, method):
    for compact in ("false", "true"):
        lmms(
            "task=embed",
            f"method={method}",
            f"task.compact={compact}",
            f"output={tmp_path}/{compact}",
        )
    assert json.loads((tmp_path / "true/table.json").read_text())["format"] == 2
    for task, score in (
        ("wsd", "wsd/ALL/f1"),
        ("usm", "usm/ALL/p_at_5"),
        ("sid", "sid/all/pearson"),
    ):
        full, packed = (lmms(f"task={task}", f"table={tmp_path}/{c}") for c in ("false", "true"))
        assert packed.metrics[score] == pytest.approx(full.metrics[score], abs=0.5)
    assert lmms("task=export", f"table={tmp_path}/true", f"output={tmp_path}/v.txt").status == 0


def test_a_table_of_format_2_still_opens_whole(lmms, inventory):
    table, full = (open_table(folder) for folder in (FORMAT_2, RELEASED / "table"))
    assert (table.inventory.keys, table.temperature) == (inventory.keys, full.temperature)
    assert table.rows.origin.tolist() == full.rows.origin.tolist()
    states = np.random.default_rng(0).standard_normal(
        (len(full.space.layer_weights), 9, 16), np.float32
    )
    every = [list(range(len(inventory.keys)))] * 9
    torch.testing.assert_close(
        model_of(table).scores(states, every),
        model_of(full).scores(states, every),
        atol=3e-3,
        rtol=0,
    )


def test_the_docs_read_format_2_with_numpy_alone(tmp_path, monkeypatch, inventory):
    page = (Path(__file__).parents[2] / "docs/table-format.md").read_text(encoding="utf-8")
    code = re.search(r"## Format 2.*?```python\n(.*?)```", page, re.S)[1]
    shutil.copytree(FORMAT_2, tmp_path / "tables/small")
    monkeypatch.chdir(tmp_path)
    exec(code.replace("bank%1:17:01::", key("shore")), names := {})
    table = open_table(FORMAT_2)
    for row, name in enumerate(inventory.keys):
        np.testing.assert_allclose(names["vector"](name), table.unit_vectors([row])[0], atol=1e-6)


@pytest.mark.parametrize(
    ("file", "damage"),
    [
        ("inventory/text.json.xz", lambda data: data[:-40]),
        ("table.json", lambda data: data.replace(b'"fine": ', b'"fine": 1')),
        ("table.json", lambda data: data.replace(b'"spans"', b'"other"')),
    ],
)
def test_a_damaged_compact_table_is_refused(tmp_path, file, damage):
    table = shutil.copytree(FORMAT_2, tmp_path / "table")
    (table / "seal.json").unlink()
    (table / file).write_bytes(damage((table / file).read_bytes()))
    with pytest.raises(DataError, match="is damaged"):
        open_table(table)


def test_an_inventory_that_unpacks_past_the_limit_is_refused(monkeypatch):
    size = len(lzma.decompress((FORMAT_2 / "inventory/text.json.xz").read_bytes()))
    monkeypatch.setattr("lmms_pl.storage.files.MOST_UNPACKED_XZ", size - 1)
    with pytest.raises(DataError, match="unpacks to over"):
        open_table(FORMAT_2)


def test_a_card_describes_the_table_and_an_edited_one_is_never_replaced(lmms, tmp_path, tiny_bert):
    embed = "task=embed", f"output={tmp_path}/table"
    assert lmms(*embed).status == lmms(*embed, "task.compact=true").status == 0
    card = tmp_path / "table/README.md"
    assert card.read_text().startswith("---\nlibrary_name: lmms_pl\n")
    assert "| method | `smoothed` |" in card.read_text()
    assert str(tiny_bert) not in card.read_text()
    card.write_text("My own words.")
    assert lmms(f"table={tmp_path}/table").status == 0
    assert "that you have edited" in lmms(*embed).error
    assert card.read_text() == "My own words."
