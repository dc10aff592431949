"""The code of docs/extending.md, as a user would save it and run it."""

import json
import re
import sys
from pathlib import Path

import pytest

from lmms_pl.storage.cache import Cache
from tests.miniature.own import write
from tests.miniature.wordnet import key

PAGE = (Path(__file__).parents[3] / "docs/extending.md").read_text(encoding="utf-8")


@pytest.fixture
def mine(lmms, tmp_path, monkeypatch):
    files = {}
    for name, text in re.findall(r"```\w+\n# (\S+\.(?:py|yaml))\n(.*?)```", PAGE, re.S):
        files[name] = files.get(name, "") + text + "\n\n"
    for name, text in files.items():
        write(tmp_path / "mine" / name, text)
    monkeypatch.chdir(tmp_path / "mine")
    monkeypatch.syspath_prepend(tmp_path / "mine")
    yield lambda *options: lmms(*options[:1], "--config-dir", "conf", *options[1:])
    sys.modules.pop("mine", None)


def test_a_method_of_ones_own_serves_every_kind_of_task(mine, lmms, tmp_path):
    mixed = mine("method=mixed")
    assert "method mixed, profile sp-wsd, half 2.0" in mixed.out
    assert mixed.metrics["wsd/ALL/f1"] > mixed.metrics["wsd/ALL/first_sense_baseline"]
    sweep = mine("method=mixed", "method.half=1e9,2", "--multirun")
    glosses_alone = lmms("method.glosses=only").scores
    assert sweep.jobs == {0: glosses_alone, 1: mixed.scores | {"encode/tokens": 0}}
    assert "usm/ALL/mrr" in mine("method=mixed", "task=usm", "level=synset").metrics
    mine("task=embed", "method=mixed", f"output={tmp_path}/table")
    assert lmms(f"table={tmp_path}/table").scores == sweep.jobs[1]


@pytest.mark.english
def test_a_scorer_of_ones_own_needs_no_vectors(mine, tmp_path):
    metrics = mine("method=first-sense").metrics
    assert metrics["wsd/ALL/f1"] == metrics["wsd/ALL/first_sense_baseline"]
    text = write(tmp_path / "text.txt", "The bank refused her a loan.")
    assert key("shore") in mine("task=tag", "method=first-sense", f"input={text}").out
    assert "needs sense vectors" in mine("method=first-sense", "task=usm").error


def test_a_profile_a_corpus_and_a_task_of_ones_own(mine):
    lines = f"the bank/{key('lender')} refused\na muddy river bank/{key('shore')}\n"
    write(Path("train.txt"), lines)
    write(Path("test.txt"), lines + f"a muddy river bank/{key('row')}\n")
    options = re.search(r"conf (profile=top-three.*?)```", PAGE, re.S)[1].replace("\\", "").split()
    outcome = mine(*options, "method.glosses=none")
    assert outcome.metrics["mine/accuracy"] == pytest.approx(200 / 3)
    assert sorted(json.loads((outcome.folder / "run.json").read_text())["layers"]["weight"]) == [
        0,
        0,
        1,
        1,
        1,
    ]


def test_an_edited_method_is_calibrated_again(mine):
    def temperatures(old, new):
        write(Path("mine.py"), Path("mine.py").read_text().replace(old, new, 1))
        sys.modules.pop("mine", None)
        assert "wsd/ALL/ece" in mine("method=mixed").metrics
        return len(Cache().entries("calibrations"))

    assert temperatures("    def needs", "    calibrate = True\n\n    def needs") == 1
    assert temperatures("", "") == 1
    assert temperatures("(1 - share)", "(2.5 - share)") == 2


def test_an_edit_to_a_methods_helper_or_to_a_reader_is_noticed(mine, monkeypatch):
    def entries(file, old, new):
        write(Path(file), Path(file).read_text().replace(old, new, 1))
        for module in ("mine", "my_helper"):
            monkeypatch.delitem(sys.modules, module, raising=False)
        assert mine("method=mixed", "corpus=slashed", "corpus.path=train.txt").status == 0
        return [len(Cache().entries(kind)) for kind in ("calibrations", "sentences")]

    write(Path("train.txt"), f"the bank/{key('lender')} refused\n")
    write(Path("my_helper.py"), "YES = True\n")
    calibrated = "    from my_helper import YES as calibrate\n\n    def needs"
    calibrations, sentences = entries("mine.py", "    def needs", calibrated)
    assert entries("my_helper.py", "", "") == [calibrations, sentences]
    assert entries("my_helper.py", "True", "not False") == [calibrations + 1, sentences + 1]
