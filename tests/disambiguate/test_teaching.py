"""Terms and corrections, with a tiny model and the miniature WordNet."""

import json
import pickle
import shutil
from concurrent.futures import ThreadPoolExecutor
from unittest.mock import ANY

import pytest
import spacy

from lmms_pl import ConfigError, DataError, SenseTagger
from tests.conftest import FIXTURES
from tests.miniature.own import write
from tests.miniature.wordnet import key

pytestmark = pytest.mark.english

TEXT = "The mice ate hot dogs on the bank."
BANKS = [key(name) for name in ("shore", "lender", "row", "tilt")]
TERMS = """sense,lemmas,definition,parent,examples
memory-bank,bank; memory bank,a unit of storage,bank.n.01,The banks hold data. | A bank failed.
SAM,SAM,a file of reads,memory-bank,
build-server,Jenkins,a server that builds code,,
"""


@pytest.fixture
def table(lmms, tmp_path):
    assert lmms("task=embed", "method.glosses=shared", f"output={tmp_path}/table").status == 0
    return tmp_path / "table"


@pytest.fixture
def terms(tmp_path):
    return write(tmp_path / "terms.csv", TERMS)


def keys(tagger, text=TEXT):
    return {word.text: word.key for word in tagger.tag(text)}


def odds(tagger, text):
    word = tagger.disambiguate(text, "bank")
    return {sense.key: sense.confidence for sense in (word, *word.others)}


def contents(folder):
    return {file: file.read_bytes() for file in folder.rglob("*") if file.is_file()}


def test_a_term_stands_beside_the_inventorys_senses(table, terms):
    tagger = SenseTagger(table, terms=terms)
    assert set(odds(tagger, TEXT)) == {*BANKS, "memory-bank"}
    assert keys(tagger)["mice"] == keys(SenseTagger(table))["mice"]
    assert keys(tagger, "We added two memory banks.") == {"memory banks": "memory-bank"}
    *_, term = senses = tagger.senses("bank")
    assert (term.gloss, term.hypernyms, term.offset) == ("a unit of storage", ("bank.n.01",), None)
    assert term.examples == ("The banks hold data.", "A bank failed.")
    assert term.supersense == tagger.senses("SAM")[0].supersense == senses[0].supersense

    near = [sense.key for sense in tagger.neighbours("memory-bank", k=1000)]
    assert {"SAM", *BANKS} < set(near)
    assert "memory-bank" not in near
    assert "memory-bank" in [sense.key for sense in tagger.match(TEXT, "bank", k=1000)]


def test_capitals_count(table, terms):
    tagger = SenseTagger(table, terms=terms)
    assert keys(tagger, "We read the SAM with Sam.") == {"SAM": "SAM"}
    assert tagger.disambiguate("We met Sam.", "Sam") is None
    assert keys(tagger, "We restarted Jenkins.") == {"Jenkins": "build-server"}
    only = write(terms, "term,definition\nBank,a firm\n")
    tagger = SenseTagger(table, terms=only)
    assert ["Bank" in odds(tagger, f"It is the {w}.") for w in ("Bank", "bank")] == [True, False]


def test_an_example_draws_its_like(table, terms):
    text, row = "The bank holds data.", "term,definition,examples\nbank,a unit of storage,{}\n"
    bare, shown = (SenseTagger(table, terms=write(terms, row.format(x))) for x in ("", text))
    assert odds(shown, text)["bank"] > odds(bare, text)["bank"]


@pytest.mark.parametrize("source", ["built", "released"])
def test_terms_need_no_map_in_the_table(source, tiny_bert, tmp_path):
    terms = write(tmp_path / "terms.csv", "term,definition\ngizmo,a small tool\n")
    if source == "built":
        tagger = SenseTagger(tiny_bert, terms=terms)
    else:
        folder = next(FIXTURES.glob("released/**/table.json")).parent
        tagger = SenseTagger(FIXTURES / "released/model", table=folder, terms=terms)
    assert keys(tagger, "Two gizmos broke.")["gizmos"] == "gizmo"


@pytest.mark.parametrize("sense", BANKS)
def test_a_correction_holds_wherever_its_sentence_stands(table, sense):
    tagger = SenseTagger(table)
    similar = "The mice sat on the bank."
    before = odds(tagger, similar)[sense]
    tagger.learn(f"It rained. {TEXT} We left.", "bank", sense)
    for text in (TEXT, f"Nobody came. {TEXT}", TEXT.replace(" ", "  ")):
        assert keys(tagger, text)["bank"] == sense
    assert odds(tagger, TEXT) == dict.fromkeys(BANKS, 0) | {sense: 1}
    assert odds(tagger, similar)[sense] > before


def test_a_later_correction_replaces_an_earlier_one(table):
    twice, once = SenseTagger(table), SenseTagger(table)
    twice.learn(TEXT, "bank", BANKS[0])
    for tagger in (twice, once):
        tagger.learn(TEXT, (29, 33), tagger.senses("bank")[1])
    assert odds(twice, "A bank shut.") == odds(once, "A bank shut.")
    assert keys(twice) == keys(once)


def test_a_correction_can_part_an_expression(table, tmp_path):
    tagger = SenseTagger(table, terms=write(tmp_path / "t.csv", "term,definition\ndog,a pawl\n"))
    tagger.learn(TEXT, "dogs", "dog")
    assert list(keys(tagger)) == ["mice", "dogs", "bank"]


@pytest.mark.parametrize(
    ("span", "sense", "message"),
    [
        ("bank", "bank.n.77", "has no sense 'bank.n.77'.*bank.n.01"),
        ("bank", "mouse.n.01", "mouse.n.01 is not a sense of 'bank'.*bank.n.01"),
        ("the", "bank.n.01", "Add it as a term"),
        ("river", "bank.n.01", "'river' is not a word of the text"),
        ((30, 99), "bank.n.01", "is not a span"),
    ],
)
def test_a_bad_correction_changes_nothing(table, span, sense, message):
    tagger = SenseTagger(table)
    before = tagger.tag(TEXT)
    with pytest.raises(ConfigError, match=f"(?s){message}"):
        tagger.learn(TEXT, span, sense)
    assert tagger.tag(TEXT) == before


def test_threads_may_learn_and_tag_at_once(table):
    tagger = SenseTagger(table)

    def correct(number):
        tagger.learn(text := f"They saw {number} mice on the bank.", "bank", BANKS[number % 4])
        return keys(tagger, text)["bank"]

    with ThreadPoolExecutor(4) as pool:
        assert list(pool.map(correct, range(12))) == 3 * BANKS


def test_what_is_saved_opens_anywhere_and_can_be_undone(table, terms, tmp_path):
    original, tagger = contents(table), SenseTagger(table, terms=terms)
    untaught = odds(tagger, "A bank shut.")
    tagger.learn(f"A secret. {TEXT}", "bank", "memory-bank")
    tagger.save(saved := tmp_path / "saved")
    assert contents(table) == original
    assert saved.stat().st_mode & 0o077 == 0
    row = {"text": TEXT, "target": "bank", "start": 29, "sense": "memory-bank"}
    assert json.loads((saved / "corrections.jsonl").read_text()) == row | {"lmms_pl": ANY}

    copies = [pickle.loads(pickle.dumps(tagger)), SenseTagger(saved, terms=terms)]
    copies.append(SenseTagger(shutil.make_archive(tmp_path / "moved", "zip", saved)))
    for copy in copies:
        assert keys(copy)["bank"] == "memory-bank"
        assert odds(copy, "A bank shut.") == pytest.approx(odds(tagger, "A bank shut."), abs=1e-4)
    write(saved / "corrections.jsonl", "")
    assert odds(SenseTagger(saved), "A bank shut.") == pytest.approx(untaught, abs=1e-4)


def test_saving_loses_nobodys_work(table, tiny_bert, tmp_path):
    first = SenseTagger(tiny_bert)
    first.save(saved := tmp_path / "saved")
    second = SenseTagger(saved)
    second.learn(TEXT, "bank", BANKS[2])
    second.save(saved)
    second.save(saved)
    kept = contents(tmp_path)
    for tagger, folder, message in [
        (first, saved, "have changed since"),
        (SenseTagger(table), saved, "another tagger's"),
        (SenseTagger(table), table, "not empty"),
    ]:
        with pytest.raises(ConfigError, match=message):
            tagger.save(folder)
    assert contents(saved) | contents(table) == {
        file: x for file, x in kept.items() if {saved, table} & set(file.parents)
    }
    assert keys(SenseTagger(saved))["bank"] == BANKS[2]


def test_the_command_line_and_spacy_take_the_files(lmms, table, terms, tmp_path):
    fixes = write(tmp_path / "fixes.csv", f"text,target,sense\n{TEXT},bank,memory-bank\n")
    options = {"table": str(table), "terms": str(terms), "corrections": str(fixes)}
    given = [f"{name}={value}" for name, value in options.items()]
    text = write(tmp_path / "a.txt", TEXT)
    ran = lmms("task=tag", f"input={text}", "task.format=jsonl", *given)
    assert json.loads(ran.out)["words"][-1]["key"] == "memory-bank"
    nlp = spacy.load("en_core_web_sm")
    nlp.add_pipe("lmms", config=options)
    assert nlp(TEXT)._.senses[-1].key == "memory-bank"

    assert "is the input" in lmms("task=tag", f"input={text}", f"output={fixes}", *given).err
    assert "takes no terms=" in lmms("task=wsd", *given).err
    SenseTagger(**options).save(saved := tmp_path / "saved")
    assert "has terms and corrections" in lmms("task=wsd", f"table={saved}").err
    assert "holds other files" in lmms("task=embed", f"output={saved}").err


@pytest.mark.parametrize(
    ("option", "content", "message"),
    [
        ("terms", "term,definition\na,x\nb,y\na,z\n", "line 4: the term 'a' is on line 2 too"),
        ("terms", "sense,term,definition\na,w,x\nb,w,X\n", "line 3: the term 'b' is on line 2"),
        ("terms", "term,definition\na,\n", "line 2: definition is empty"),
        ("terms", "word,definition\na,x\n", "line 2: there is no 'term' or 'lemmas'"),
        ("terms", "term,definition,parent\na,x,bank\n", "line 2: the parent 'bank'.*bank.n.01"),
        ("terms", "term,definition,parent\na,x,b\nb,y,a\n", "line 2: the parents of 'a' lead back"),
        ("terms", "sense,term,definition\nbank.n.01,a,x\n", "line 2: 'bank.n.01' is taken"),
        ("terms", "term,definition,example\ncog,x,No.\n", "line 2: the example 'No.' does not"),
        ("corrections", "text,target,sense\nA bank.,bank,nope\n", "line 2: .* no sense 'nope'"),
        ("corrections", "text,target,sense\nA bank.,cat,bank.n.01\n", "line 2: the target 'cat'"),
        ("corrections", "text,target,sense\nbank or bank,bank,bank.n.01\n", "line 2: .* than once"),
    ],
    ids=range(11),
)
def test_a_bad_row_is_named_by_its_line(option, content, message, tiny_bert, tmp_path):
    with pytest.raises(DataError, match=message):
        SenseTagger(tiny_bert, **{option: write(tmp_path / "file.csv", content)})


def test_whatever_was_learned_opens_again_with_no_more_than_its_sentences(table, tmp_path):
    terms = write(tmp_path / "t.csv", "term,definition\nkm,a length\ndog,a pawl\n")
    fixes = write(
        tmp_path / "c.csv", f"text,target,sense\nA secret. {TEXT},hot dogs,hot_dog.n.01\n"
    )
    tagger = SenseTagger(table, terms=terms, corrections=fixes)
    tagger.learn("We ran 10km to it \ud83d", (9, 11), "km")
    tagger.save(saved := tmp_path / "saved")
    assert "secret" not in (saved / "corrections.jsonl").read_text()

    again = SenseTagger(saved)
    again.learn(TEXT, "dogs", "dog")
    again.save(saved)
    rows = map(json.loads, (saved / "corrections.jsonl").read_text().splitlines())
    assert [row["target"] for row in rows] == ["dogs", "km"]
    with pytest.raises(DataError, match=r"line 2: the term 'b' is in .*terms.jsonl, line 1 too"):
        SenseTagger(saved, terms=write(terms, "sense,term,definition\nb,km,a length\n"))


def test_a_term_keeps_its_comma_and_a_cell_may_hold_a_list(table, terms):
    row = '"profit, net; gain",a sum,"[""A gain | no loss."", ""Two gains.""]"'
    tagger = SenseTagger(table, terms=write(terms, f"term,definition,examples\n{row}\n"))
    (gain,) = tagger.senses("gain")
    assert (gain.key, gain.examples) == ("profit, net", ("A gain | no loss.", "Two gains."))
    assert tagger.senses("net") == []


def test_a_filter_never_brings_back_what_a_correction_ruled_out(lmms, table, tmp_path):
    terms = write(tmp_path / "t.csv", "term,definition\nmice,a program\n")
    fixes = write(tmp_path / "c.csv", f"text,target,sense\n{TEXT},mice,mice\n")
    options = f"table={table}", f"terms={terms}", f"corrections={fixes}", "task.lemmas=[mouse,bank]"
    ran = lmms(
        "task=tag", f"input={write(tmp_path / 'a.txt', TEXT)}", "task.format=jsonl", *options
    )
    assert [word["text"] for word in json.loads(ran.out)["words"]] == ["bank"]


def test_terms_and_corrections_that_a_release_saved_give_its_answers(tmp_path):
    saved = shutil.copytree(FIXTURES / "released/table", tmp_path / "saved")
    shutil.copytree(FIXTURES / "taught", saved, dirs_exist_ok=True)
    tagger = SenseTagger(FIXTURES / "released/model", table=saved)
    words = tagger.tag("The mice ran to the bank. It is a bank. A gizmo is on the bank.")[2:]
    assert [word.key for word in words] == ["bank%1:03:00::", "memory-bank", "gizmo", "memory-bank"]
    assert [word.confidence for word in words] == pytest.approx([1, 1, 1, 0.9965], abs=2e-3)
    assert words[2].hypernyms == ("mouse.n.01",)
