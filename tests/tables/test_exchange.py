"""Vectors out to other programs, and in from them."""

import numpy as np
import pytest
from gensim.models import KeyedVectors

from lmms_pl import DataError
from lmms_pl.tables.imports import import_vectors
from lmms_pl.tables.rows import Origin
from lmms_pl.tables.stored import open_table
from tests.miniature.wordnet import key

PET, CLEVER = key("pet"), key("clever")


@pytest.mark.parametrize(
    ("file", "options"),
    [
        ("senses.txt", ["method.glosses=none"]),  # in which many senses tie
        ("senses.bin", ["method=lmms-2019"]),
        ("synsets.vec", ["level=synset"]),
    ],
)
def test_gensim_loads_an_export_and_an_import_gives_it_back(lmms, tmp_path, file, options):
    first, second, file = tmp_path / "first", tmp_path / "second", tmp_path / file
    lmms("task=embed", "method=lmms-sp", f"output={first}", *options)
    exported = lmms("task=export", f"table={first}", f"output={file}")
    table = open_table(first)
    loaded = KeyedVectors.load_word2vec_format(file, binary=file.suffix == ".bin")
    assert len(loaded) == exported.metrics["export/rows"] == len(table.rows)
    np.testing.assert_array_equal(loaded[table.labels].astype(np.float16), table.rows.values)

    profile = "profile=file", f"profile.path={exported.folder}/profile.txt"
    lmms("task=import", f"input={file}", f"output={second}", *profile)
    imported = open_table(second)
    np.testing.assert_array_equal(imported.rows.values, table.rows.values)
    assert imported.annotated_senses() == table.annotated_senses()
    for task in ("task=wsd", "task=usm"):
        before, after = (lmms(task, f"table={folder}") for folder in (first, second))
        assert after.predictions("ALL.key.txt") == before.predictions("ALL.key.txt")


def test_the_projector_gets_a_line_of_metadata_for_each_vector(lmms, tmp_path):
    lmms("task=embed", "method=lmms-sp", f"output={tmp_path}/table")
    folder, table = tmp_path / "board", open_table(tmp_path / "table")
    assert lmms("task=export", f"table={tmp_path}/table", f"output={folder}").status == 0
    header, *rows = (
        line.split("\t") for line in (folder / "metadata.tsv").read_text().splitlines()
    )
    assert header == ["label", "synset", "part of speech", "origin", "gloss"]
    assert [key("hamster"), "hamster.n.01", "noun", "hypernym", "a rodent with pouches"] in rows
    expected = table.rows.values[[table.labels.index(row[0]) for row in rows]]
    np.testing.assert_array_equal(np.loadtxt(folder / "vectors.tsv", np.float16), expected)
    assert 'tensor_path: "vectors.tsv"' in (folder / "projector_config.pbtxt").read_text()


@pytest.fixture
def read(inventory, tmp_path):
    """For a model of two dimensions."""

    def vectors(name, content):
        path = tmp_path / name
        if isinstance(content, dict):
            np.savez_compressed(path, **content)
        else:
            path.write_bytes(content if isinstance(content, bytes) else content.encode())
        found = import_vectors(path, inventory, 2, "tiny")
        kept = np.flatnonzero(found.rows([]).origin == Origin.IMPORTED)
        return {inventory.keys[row]: found.vectors[row].tolist() for row in kept}

    return vectors


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("authors.txt", f"{PET} 0.0 3.0\n{CLEVER} -2e-1 0\n"),
        ("word2vec.txt", f"2 2\n{PET} 0 3\n{CLEVER} -1 0"),
        ("windows.txt", f"\ufeff{PET.upper()}\t0\t3 \r\n\r\n{CLEVER.replace('%5', '%3')} -1 0\r\n"),
        ("foreign.txt", f"{PET} 0 3\nfrob%1:01:00:: 1 1\n{CLEVER} -1 0\n"),
        ("authors.npz", {"labels": [PET, CLEVER], "vectors": np.float32([[0, 3], [-1, 0]])}),
        ("bytes.npz", {"labels": np.bytes_([PET, CLEVER]), "vectors": [[0.0, 3], [-1, 0]]}),
    ],
)
def test_every_form_of_file_gives_unit_vectors(read, name, content):
    assert read(name, content) == {PET: [0, 1], CLEVER: [-1, 0]}


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("a.txt", f"{PET} 1 2 3\n", "3 dimensions, but tiny needs 2, or 4 if concatenated"),
        ("a.txt", f"{PET} 1 2\n{CLEVER} 1\n", "line 2: 1 numbers, where others have 2"),
        ("a.txt", f"{PET} 1 0,5\n", "line 1: '0,5' is not a number"),
        ("a.txt", f"{PET} 1 nan\n", "line 1: not every number is finite"),
        ("a.txt", f"{PET} 1 2\n{PET} 1 2\n", "line 2: .* appears twice"),
        ("a.txt", f"{PET} 1 2\nbank.n.01 1 2\n", "line 2: .* mixes sense keys and synsets"),
        ("a.txt", f"2 2\n{PET} 1 2\n", "has 1 vectors, but its first line says 2"),
        ("a.txt", f"the 1 2\nof 1 2\n{PET} 1 2\n", "2 of the 3 labels .* such as the"),
        ("a.txt", "", "has no vectors"),
        ("a.txt", b"1 2\npet \x00\x00\x80\xbf", "not UTF-8 text"),
        ("a.bin", b"1 2\npet \x00\x00\x80\xbf", "cut short, at vector 1 of 1"),
        ("a.bin", f"{PET} 1 2\n", "lacks word2vec's first line"),
        ("a.npz", b"PK", "not a zip file"),
        ("a.npz", {"labels": [PET]}, "vectors.npy"),
        ("a.npz", {"labels": [PET], "vectors": np.ones((2, 2))}, "for each label"),
        ("a.npz", {"labels": np.array([PET], object), "vectors": np.ones((1, 2))}, "pickle"),
    ],
)
def test_a_file_that_cannot_be_meant_is_refused(read, name, content, message):
    with pytest.raises(DataError, match=message):
        read(name, content)


def test_what_an_import_assumes_or_lacks_is_said(lmms, tmp_path):
    synsets = {"bank.n.01": 1, "mouse.n.01": 2, "rodent.n.01": 3}
    lines = (f"{name} {first}{' 1' * 15}\n" for name, first in synsets.items())
    (tmp_path / "few.txt").write_text("".join(lines))
    options = f"input={tmp_path}/few.txt", f"output={tmp_path}/few", "level=synset-indirect"
    assert "tiny-bert, under the profile sp-wsd" in lmms("task=import", *options).out
    outcome = lmms("task=sid", f"table={tmp_path}/few")
    assert outcome.predictions("sid.tsv").split()[::2] == ["1", "2"]
    assert "no vector for 16 of its 19 rows" in outcome.out
    assert "level synset-indirect" in outcome.out
