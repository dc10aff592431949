"""Stored tables: writing, opening, and using them."""

import json
import shutil
from dataclasses import replace
from functools import partial
from pathlib import Path

import numpy as np
import pytest
import torch
from safetensors.numpy import load_file

from lmms_pl.tables.stored import open_table, save_table
from lmms_pl.tables.table import Affine, Calibration
from tests.conftest import FIXTURES, best_senses, contents, model_of
from tests.miniature.models import write_model
from tests.miniature.wordnet import key

FORMAT_1 = FIXTURES / "tables/format-1"
RELEASED = FIXTURES / "released"


@pytest.fixture
def table(lmms, tmp_path):
    assert lmms("task=embed", "method=lmms-sp", f"output={tmp_path}/table").status == 0
    return tmp_path / "table"


def scores(outcome):
    return {name: value for name, value in outcome.metrics.items() if "encode" not in name}


def test_a_table_has_every_sense_and_reads_without_this_package(table, inventory, tiny_bert):
    manifest = json.loads((table / "table.json").read_text())
    keys = json.loads((table / "inventory/text.json").read_text())["keys"]
    arrays = load_file(table / "table.safetensors")
    assert (manifest["format"], manifest["model"]["name"]) == (1, str(tiny_bert))
    assert keys == inventory.keys
    assert (arrays["vectors"].shape, arrays["vectors"].dtype) == ((len(keys), 16), np.float16)
    np.testing.assert_allclose(np.linalg.norm(arrays["vectors"], axis=1), 1, atol=2e-3)
    assert [arrays["origins"][keys.index(key(name))] for name in ("pet", "hamster")] == [0, 2]
    files = [file for file in table.rglob("*") if file.is_file()]
    assert {file.suffix for file in files} == {".json", ".safetensors", ".md", ".txt", ".xz"}
    assert len({file.stat().st_mode for file in files}) == 1


@pytest.mark.skipif(not Path("/proc/self/maps").exists(), reason="needs Linux")
def test_a_table_opens_by_memory_map(table):
    stored = open_table(table)
    maps = [line for line in Path("/proc/self/maps").read_text().splitlines() if str(table) in line]
    spans = [range(*(int(end, 16) for end in line.split()[0].split("-"))) for line in maps]
    assert any(stored.rows.values.ctypes.data in span for span in spans)


def test_a_table_of_format_1_still_opens_whole():
    table = open_table(FORMAT_1)
    bank = table.inventory.candidates("bank", "noun")
    assert (table.model.name, table.provenance.options["method"]) == ("tiny-bert", "lmms-sp")
    assert (table.level, table.temperature) == ("sensekey", 0.5)
    assert table.space.layer_weights.tolist() == [1, 2]
    assert [table.labels[row] for row in bank] == [key(s) for s in ("shore", "lender", "row")]
    assert table.rows.values[bank].tolist() == [[1, 0], [0, 1], [-1, 0]]
    assert table.rows.origin[bank].tolist() == [0, 0, 3]
    assert table.inventory.synset("bank.n.02") == table.inventory.synset_of[bank[1]]
    # The map swaps the two dimensions, and the prior decides the last word.
    states = torch.tensor([[0.0, 1], [1, 0], [0, -1], [0.9, 1]]).expand(2, 4, 2)
    assert best_senses(model_of(table), states, [bank] * 4) == [bank[i] for i in (0, 1, 2, 1)]


def test_a_table_that_the_first_release_wrote_opens_whole_and_gives_its_answers(lmms, inventory):
    table, arrays = (
        open_table(RELEASED / "table"),
        load_file(RELEASED / "table/table.safetensors"),
    )
    rows, (matrix, bias) = table.rows, table.space.query_map
    opened = {"vectors": rows.values, "origins": rows.origin, "prior": rows.prior}
    np.testing.assert_equal(opened | {"query_matrix": matrix, "query_bias": bias}, arrays)
    examples = {"examples": None}  # which that release did not store
    np.testing.assert_equal(contents(table.inventory) | examples, contents(inventory) | examples)
    outcome = lmms(f"table={RELEASED}/table", f"model.name={RELEASED}/model")
    assert outcome.predictions("ALL.key.txt") == (RELEASED / "ALL.key.txt").read_text()
    then = json.loads((RELEASED / "run/metrics.json").read_text())
    assert outcome.metrics["wsd/ALL/ece"] == pytest.approx(then["wsd/ALL/ece"], abs=1e-2)


def test_the_optional_parts_are_stored_and_an_export_says_that_it_lacks_them(lmms, table, tmp_path):
    stored = open_table(table)
    random = partial(np.random.default_rng(0).random, dtype=np.float32)
    prior, affine = random(len(stored.rows)), Affine(random((16, 16)).T, random(16))
    rows, space = replace(stored.rows, prior=prior), replace(stored.space, query_map=affine)
    save_table(replace(stored, rows=rows, space=space, calibration=Calibration(0.03)), table)
    opened = open_table(table)
    np.testing.assert_equal((opened.rows.prior, opened.space.query_map), (prior, affine))
    assert opened.temperature == 0.03
    exported = lmms("task=export", f"table={table}", f"output={tmp_path}/vectors.txt")
    assert "lacks the table's map for queries, prior, temperature" in exported.out


def test_a_table_serves_every_task_as_if_just_built(lmms, table, own_data):
    tasks = ["task=wsd", "task=usm", "task=wic", "task=gwcs", "task=scws", "task=sid"]
    levels = {"task=sid": "level=synset-indirect"}
    built = [scores(lmms(task, "profile=sp-wsd", levels.get(task, "level=auto"))) for task in tasks]
    shutil.rmtree(own_data / "nltk_data")  # it needs neither WordNet nor SemCor
    assert [scores(lmms(task, f"table={table}")) for task in tasks] == built


def test_a_table_brings_its_model(lmms, tmp_path):
    lmms("task=embed", f"output={tmp_path}/table", "model.max_length=8")
    adopted = lmms(f"table={tmp_path}/table", default_model=False)
    assert "WSD with tiny-bert" in adopted.out
    assert lmms("model.max_length=8").metrics["encode/tokens"] == 0


def test_another_model_is_refused_but_a_copy_is_not(lmms, table, tiny_bert, tmp_path):
    other = write_model(tmp_path / "other", seed=1)
    error = lmms(f"table={table}", f"model.name={other}").error
    assert str(tiny_bert) in error
    assert str(other) in error
    copy = shutil.copytree(tiny_bert, tmp_path / "copy")
    (copy / "README.md").write_text("The same weights.")
    assert scores(lmms(f"table={table}", f"model.name={copy}")) == scores(lmms(f"table={table}"))


def test_another_inventory_is_refused(lmms, table, own_data):
    for file in (own_data / "nltk_data/corpora/wordnet").glob("data.*"):
        file.write_text(file.read_text().replace("3.0", "3.1").replace("sleepy", "drowsy"))
    named = "inventory=wndb", f"inventory.path={own_data}/nltk_data/corpora/wordnet"
    error = lmms(f"table={table}", *named).error
    assert "inventory WordNet 3.0 (" in error
    assert "this run has WordNet 3.1 (" in error


def test_levels_of_a_table(lmms, table, tmp_path):
    assert "serves level=sensekey or" in lmms(f"table={table}", "level=synset").error
    lmms("task=embed", "method=lmms-sp", f"output={tmp_path}/synsets", "level=synset")
    stored = lmms("task=usm", f"table={tmp_path}/synsets")
    assert scores(stored) == scores(lmms("task=usm", "level=synset", "profile=sp-wsd"))


def test_a_table_is_not_scored_on_documents_that_it_learned_from(lmms, table):
    assert "held-out documents" in lmms(f"table={table}", "task.data=validation").error


@pytest.mark.parametrize(
    ("file", "damage", "message"),
    [
        ("table.safetensors", lambda data: data[:-9], "is damaged"),
        ("inventory/text.json", lambda data: data[:-9], "is damaged"),
        ("table.json", lambda data: data[:-9], "is damaged"),
        ("table.json", lambda data: data.replace(b"sensekey", b"synset"), "do not belong together"),
        ("table.json", lambda data: data.replace(b'"format": 1', b'"format": 9'), "Upgrade"),
    ],
)
def test_a_damaged_table_is_refused_by_name(lmms, table, file, damage, message):
    """Even without its seal, which is optional."""
    (table / "seal.json").unlink()
    (table / file).write_bytes(damage((table / file).read_bytes()))
    error = lmms(f"table={table}").error
    assert str(table) in error
    assert message in error


def test_only_a_table_is_ever_replaced(lmms, table):
    lmms("task=embed", f"output={table}", "method=lmms-2019")
    assert open_table(table).space.width == 32
    (table.parent / "mine").mkdir()
    (table.parent / "mine/table.safetensors").touch()
    assert "such as table.safetensors" in lmms("task=embed", f"output={table.parent}/mine").error
    (table / "notes.txt").write_text("mine")
    assert "such as notes.txt" in lmms("task=embed", f"output={table}").error
    assert "is a file" in lmms("task=embed", f"output={table}/notes.txt").error
    assert "cannot be written" in lmms("task=embed", f"output={table}/notes.txt/new").error
    assert (table / "notes.txt").read_text() == "mine"
    assert open_table(table).space.width == 32


def test_the_jobs_of_a_sweep_do_not_replace_each_others_tables(lmms, tmp_path):
    sweep = "--multirun", "task=embed", "profile=layer", "profile.layer=1,2"
    assert "An earlier job of this sweep" in lmms(*sweep, f"output={tmp_path}/one").error
    lmms(*sweep, f"output={tmp_path}/${{hydra:job.num}}")
    made_with = [open_table(tmp_path / name).provenance.options for name in ("one", "0", "1")]
    assert [options["profile"] for options in made_with] == ["layer 1", "layer 1", "layer 2"]


def test_options_that_a_table_stands_in_for_are_named(lmms, table):
    assert "not changed by method.glosses" in lmms(f"table={table}", "method.glosses=none").err
