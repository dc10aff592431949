"""The tab-separated benchmarks, as people save them and as they get them wrong."""

import csv

import pytest

from lmms_pl import DataError
from lmms_pl.corpora.coarsewsd import CoarseWsd
from lmms_pl.corpora.pairs import CoSimLex, ScwsPairs, WicPairs, read_semeval2017, read_sid
from tests.miniature.pairs import write_rows

WIC, WIC_GOLD = "WiC_dataset/dev/dev.data.txt", "WiC_dataset/dev/dev.gold.txt"
COSIMLEX, SCWS = "cosimlex/cosimlex_en.csv", "SCWS/ratings.txt"
SEMEVAL, COARSE = "semeval2017_task2", "CoarseWSD-20_nshot/set1/bank_10"


@pytest.fixture
def read_all(own_data, inventory):
    write_rows(own_data / "sid.txt", [("a", "b", 1.5, "bn:1n", "bn:2n", "bank.n.01", "pet.n.01")])

    def read():
        wic, scws = WicPairs(own_data / WIC), ScwsPairs(own_data / SCWS)
        cosimlex, coarse = CoSimLex(own_data / COSIMLEX), CoarseWsd([own_data / COARSE])
        sentences = [(s.words, s.targets) for c in (wic, scws, cosimlex, coarse) for s in c]
        rated = read_sid(own_data / "sid.txt", inventory)
        rated += read_semeval2017(own_data / SEMEVAL, inventory)
        return sentences, wic.gold(), scws.ratings(), cosimlex.ratings(), [r[1:] for r in rated]

    return read


def test_files_from_windows_read_as_clean_ones(read_all, own_data):
    clean = read_all()
    files = [own_data / name for name in (WIC, WIC_GOLD, COSIMLEX, SCWS, "sid.txt")]
    for file in (*files, *(own_data / SEMEVAL).iterdir(), *(own_data / COARSE).iterdir()):
        text = file.read_text().replace("\n", " \t\r\n\r\n")
        file.write_bytes(text.encode("utf-8-sig"))
    assert read_all() == clean


@pytest.mark.parametrize("quoting", [csv.QUOTE_MINIMAL, csv.QUOTE_ALL])
def test_files_from_a_spreadsheet_read_as_clean_ones(read_all, own_data, quoting):
    wic = own_data / WIC
    wic.write_text(wic.read_text() + 'run\tV\t1-1\t" Run home "\t" Run " , he said\n')
    (own_data / WIC_GOLD).unlink()
    clean = read_all()
    assert ['"', "Run", "home", '"'] in [words for words, _ in clean[0]]
    for path in (own_data / name for name in (WIC, COSIMLEX, SCWS, "sid.txt")):
        rows = [line.split("\t") for line in path.read_text().splitlines()]
        with path.open("w", newline="") as file:
            csv.writer(file, "excel-tab", quoting=quoting).writerows(rows)
    assert read_all() == clean


@pytest.mark.parametrize(
    ("file", "old", "new", "message"),
    [
        (WIC, "4-1", "4-9", "line 1: '9' is not the index of one of the 6 words"),
        (WIC, "4-1", "Apr", "line 1: 'Apr' is not a pair of indices"),
        (WIC, "\tV\t", "\tX\t", "line 3: 'X' is not a part of speech"),
        (WIC, "\t", ",", "line 1: expected 5 tab-separated fields, not 1"),
        (WIC_GOLD, "T\n", "", "has 3 lines, but .* has 5"),
        (WIC_GOLD, "T", "maybe", "line 2: 'maybe' is neither T nor F"),
        (COSIMLEX, "word2\t", "other\t", "line 1: the header lacks word2"),
        (COSIMLEX, "<strong>mice</strong>", "mice", "line 3: a context needs 2 <strong>"),
        (COSIMLEX, "\tbanks\t", "\tshores\t", "line 2: context1 marks"),
        (COSIMLEX, "8.1", "8,1", "line 2: '8,1' is not a number"),
        (COSIMLEX, "8.1\t", "", "line 2: 9 fields, under a header of 10"),
        (SCWS, "<b> pet </b>", "pet", "line 3: a context needs 1 <b>"),
        (SCWS, "7.5", "nan", "line 1: 'nan' is not a number"),
        ("sid.txt", "pet.n.01", "12345678n", "line 1: WordNet 3.0 has no synset '12345678n'"),
        ("sid.txt", "1.5", "high", "line 1: 'high' is not a number"),
        (f"{SEMEVAL}/en.test.gold.txt", "4.0\n", "", "has 7 lines, but .* has 8"),
        (f"{COARSE}/train.gold.txt", "1", "2", "line 4: .* has no class '2'"),
        (f"{COARSE}/classes_map.txt", "}", "", "not a JSON object"),
    ],
)
def test_a_fault_is_named_with_its_line(read_all, own_data, file, old, new, message):
    path = own_data / file
    path.write_text(path.read_text().replace(old, new))
    with pytest.raises(DataError, match=message):
        read_all()


def test_cosimlex_gives_word1_first_wherever_it_stands(data):
    sentence = list(CoSimLex(data / COSIMLEX))[-1]
    found = [(t.lemma, sentence.words[t.start : t.end]) for t in sentence.targets]
    assert found == [("run", ["ran"]), ("hot_dog", ["hot", "dogs"])]


def test_gwcs_without_ratings_only_predicts(lmms, data, tmp_path):
    rows = [line.split("\t") for line in (data / COSIMLEX).read_text().splitlines()]
    path = write_rows(tmp_path / "data_en.tsv", [row[:4] + row[6:] for row in rows])
    unrated, name = lmms("task=gwcs", f"task.data={path}"), "results_subtask2_en.tsv"
    assert unrated.predictions(name) == lmms("task=gwcs").predictions(name)
    assert set(unrated.metrics) == {"encode/tokens", "encode/seconds"}
