"""Users' files in other encodings and past the limits, and disks that are full."""

import tracemalloc

import pytest
from safetensors import SafetensorError

from lmms_pl import DataError
from lmms_pl.corpora.all_words import Raganato, Ufsac
from lmms_pl.corpora.corpus import read_keys
from lmms_pl.storage.text import LONGEST
from lmms_pl.text.documents.collection import Documents
from tests.miniature.corpora import TRAINING, write_raganato


def recoded(source, folder, encoding):
    folder.mkdir(exist_ok=True)
    for file in source.parent.iterdir():
        (folder / file.name).write_text(file.read_text(encoding="utf-8"), encoding=encoding)
    return folder / source.name


@pytest.mark.parametrize(
    ("task", "file"),
    [
        ("wsd", "WSD_Evaluation_Framework/Evaluation_Datasets/ALL/ALL.data.xml"),
        ("wic", "WiC_dataset/dev/dev.data.txt"),
        ("gwcs", "cosimlex/cosimlex_en.csv"),
        ("scws", "SCWS/ratings.txt"),
    ],
)
def test_another_encoding_is_an_option(lmms, data, tmp_path, task, file):
    clean = lmms(f"task={task}", f"task.data={data / file}")
    saved = (
        f"task={task}",
        f"task.data='{recoded(data / file, tmp_path / 'mes données', 'utf-16')}'",
    )
    assert "task.encoding=" in lmms(*saved).error
    assert lmms(*saved, "task.encoding=utf-16").scores == clean.scores | {"encode/tokens": 0}


def test_xml_in_another_encoding_or_after_a_blank_line(tmp_path):
    path = write_raganato(tmp_path / "clean", "x", {"d": [f"café {TRAINING[0]}"]})
    clean, other = list(Raganato(path)), recoded(path, tmp_path / "other", "cp1252")
    with pytest.raises(DataError, match=r"corpus\.encoding="):
        list(Raganato(other))
    assert list(Raganato(other, "cp1252")) == clean
    assert Raganato(other, "cp1252").fingerprint != Raganato(other, "cp1250").fingerprint
    path.write_bytes(b"\xef\xbb\xbf\r\n" + path.read_bytes())
    assert list(Raganato(path)) == clean


@pytest.mark.parametrize(
    ("name", "head", "filler", "read", "message"),
    [
        ("a.txt", "fine\n", "word ", Documents, "line 2: it is over 10,000,000"),
        ("a.key", "", "word ", read_keys, "line 1: it is over"),
        ("a.csv", 'text\n"', "word" * 25 + "\n", Documents, "line 2: a field is over"),
        ("a.jsonl", '{"text": ', "[" * 200_000 + "\n", Documents, "nested too deeply"),
        ("a.xml", "<corpus><sentence>", f'<word a="{"w" * 90}"/>', Ufsac, "without a whole"),
        ("a.xml", "<corpus>", "<a>", Ufsac, "depth"),
    ],
    ids=range(6),
)
def test_a_file_past_a_limit_is_refused_unread(tmp_path, name, head, filler, read, message):
    path = tmp_path / name
    path.write_text(head + filler * (12 * LONGEST // len(filler)))
    tracemalloc.start()
    try:
        with pytest.raises(DataError, match=message):
            list(read(path))
        assert tracemalloc.get_traced_memory()[1] < 10 * LONGEST
    finally:
        tracemalloc.stop()
        path.unlink()


def test_a_full_disk_leaves_the_earlier_table(lmms, tmp_path, monkeypatch):
    def fill(tensors, path):
        path.write_bytes(b"half")
        raise SafetensorError("Error while serializing: I/O error: No space left on device")

    embed = "task=embed", "method=lmms-sp", f"output={tmp_path}/out/table"
    lmms(*embed)
    before = {file: file.read_bytes() for file in (tmp_path / "out").rglob("*.*")}
    monkeypatch.setattr("lmms_pl.storage.arrays.save_file", fill)
    assert "No space left on device" in lmms(*embed, "method.glosses=none").error
    assert {file: file.read_bytes() for file in (tmp_path / "out").rglob("*.*")} == before
