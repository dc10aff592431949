"""The user's own corpus, glossary and wordnet."""

import json
import shutil

import numpy as np
import pytest
import torch

from lmms_pl import ConfigError, DataError
from lmms_pl.builder.methods.lmms import Lmms
from lmms_pl.builder.methods.smoothed import Smoothed
from lmms_pl.corpora.user import Labels, UserCorpus
from lmms_pl.lexicon.glossary import Glossary
from lmms_pl.lexicon.wordnet import Wndb
from lmms_pl.storage.cache import Cache
from lmms_pl.tables.rows import Origin
from lmms_pl.tables.stored import open_table
from tests.conftest import rows_of
from tests.miniature.own import CORPUS, GLOSSARY, as_jsonl, write
from tests.miniature.wordnet import key, offset


def targets(corpus, inventory):
    sentences = corpus.against(inventory)
    return [(s.words[t.start : t.end], t.lemma, t.keys) for s in sentences for t in s.targets]


def labelled(path):
    corpus = UserCorpus(path)
    return targets(corpus, Labels(corpus).load(Cache()))


def test_labels_stay_as_typed_and_inflections_share_a_lemma(tmp_path):
    found = labelled(write(tmp_path / "own.csv", CORPUS))
    assert {(lemma, keys) for _, lemma, keys in found} == {
        ("mouse", ("007",)),
        ("mouse", ("NA",)),
        ("bank", ("river_side",)),
        ("bank", ("money",)),
    }
    assert (["mice"], "mouse", ("007",)) in found


@pytest.mark.parametrize(
    "saved",
    [
        lambda text: "\ufeff" + text.replace("\n", "\r\n"),
        lambda text: text.replace("\n", "\n\n"),
        lambda text: text.replace(",", ";"),
        lambda text: text.replace(",", "\t"),
        lambda text: text.replace(",", ", "),
        lambda text: (
            "Our annotations,,\n\n" + text.replace("text,target,sense", "Text,TARGET,Sense")
        ),
        lambda text: "".join(",".join(r.split(",")[::-1]) + "\n" for r in text.splitlines()),
        as_jsonl,
    ],
)
def test_a_corpus_reads_the_same_however_it_was_saved(tmp_path, saved):
    clean = labelled(write(tmp_path / "clean.csv", CORPUS))
    assert labelled(write(tmp_path / "mine é.csv", saved(CORPUS))) == clean


def test_wordnet_senses_may_be_keys_names_or_offsets(tmp_path, inventory):
    labels = key("shore").upper(), "bank.n.01", f"{offset('shore')}n"
    rows = "".join(f"Reeds line the banks.,bank,{label}\n" for label in labels)
    corpus = UserCorpus(write(tmp_path / "own.csv", f"text,target,sense\n{rows}"))
    assert not corpus.has_own_labels
    assert targets(corpus, inventory) == [(["banks"], "bank", (key("shore"),))] * 3


def test_start_chooses_among_repeats(tmp_path, inventory):
    rows = "text,target,sense,start\nA bank by the bank,bank,bank.n.01,14\n"
    (sentence,) = UserCorpus(write(tmp_path / "own.csv", rows)).against(inventory)
    assert sentence.targets[0][:2] == (4, 5)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("text,word,sense\na,a,a\n", "needs a CSV header.* text, target, sense"),
        ("text,target,sense\nThe embankment,bank,a\n", "line 2: the target 'bank' is not a word"),
        ("text,target,sense\nA bank,bank,a\nA bank,bank,\n", "line 3: sense is empty"),
        ("text,target,sense\nWell, a bank,bank,a\n", "line 2: .* this row has 4"),
        ('text,target,sense\n"A bank,bank,a\nA bank,bank,b\n', "line 2: a quoted field"),
        ("text,target,sense,start\nA bank,bank,a,3\n", "not at character 3"),
        ("text,target,sense,id\nA bank,bank,a,x\nA bank,bank,a,x\n", "line 3: the id x appears"),
        ('{"text": "A bank", "target": "bank", "sense": "a"}\n{"text": "A', "line 2: this is not"),
        ("text,target,sense\n", "has no senses"),
    ],
)
def test_a_fault_in_a_corpus_is_named(tmp_path, text, message):
    with pytest.raises(DataError, match=message):
        labelled(write(tmp_path / "own.csv", text))


def test_another_encoding_is_an_option(tmp_path, inventory):
    path = tmp_path / "own.csv"
    path.write_text("text,target,sense\nA café bank,bank,bank.n.01\n", encoding="cp1252")
    with pytest.raises(DataError, match=r"corpus\.encoding"):
        targets(UserCorpus(path), inventory)
    assert next(iter(UserCorpus(path, "cp1252").against(inventory))).words[1] == "café"


def test_a_glossary_has_lemmas_parents_and_any_part_of_speech(tmp_path):
    inventory = Glossary(write(tmp_path / "terms.csv", GLOSSARY)).load(Cache())
    assert [inventory.label(s) for s in inventory.candidates("mouse", "verb")] == ["007", "NA"]
    assert [inventory.label(s) for s in inventory.candidates("Pull request")] == ["pr"]
    names = inventory.synset_names
    assert [(names[a], names[b]) for a, b in inventory.hypernyms.T] == [("NA", "device")]
    again = Glossary(write(tmp_path / "terms.jsonl", as_jsonl(GLOSSARY))).load(Cache())
    assert again.fingerprint == inventory.fingerprint


@pytest.mark.parametrize(
    ("rows", "message"),
    [
        ("a,x,,\na,y,,\n", "line 3: the sense 'a' is on line 2 too"),
        ("a,x,,b\n", "line 2: the parent 'b' is not another sense"),
        ("a,,words,\n", "line 2: lemmas is empty"),
    ],
)
def test_a_fault_in_a_glossary_is_named(tmp_path, rows, message):
    with pytest.raises(DataError, match=message):
        Glossary(write(tmp_path / "t.csv", f"sense,lemmas,definition,parent\n{rows}")).load(Cache())


@pytest.mark.parametrize("method", [Lmms(), Smoothed()])
def test_a_glossary_needs_no_examples(make_builder, tmp_path, method):
    source = Glossary(write(tmp_path / "terms.csv", GLOSSARY))
    table = rows_of(make_builder(inventory=source, method=method))
    assert Origin.ANNOTATED not in table.origins
    torch.testing.assert_close(table.vectors.float().norm(dim=1), torch.ones(8), atol=1e-2, rtol=0)
    assert len(table.vectors.unique(dim=0)) == 8


@pytest.mark.parametrize("method", [Lmms(), Smoothed()])
def test_a_label_with_no_definition_is_its_centroid(make_builder, tmp_path, method):
    corpus = UserCorpus(write(tmp_path / "own.csv", CORPUS))
    builder = make_builder(corpus=corpus, method=method)
    table, chunks = rows_of(builder).table, builder.passes.scanner(builder.inventory).test(corpus)
    ((found, states),) = builder.passes.store.vectors(chunks)
    queries = table.space.project(table.space.pool(states.numpy()))
    money = queries[[target.keys == ("money",) for target in found]].mean(axis=0)
    row = table.unit_vectors([builder.inventory.ids["money"]])[0]
    np.testing.assert_allclose(row, money / np.linalg.norm(money), atol=2e-3)


def test_semcor_joins_only_wordnets_senses(make_builder, tmp_path):
    path = write(
        tmp_path / "own.csv", "text,target,sense\nMy hamster sleeps,hamster,hamster.n.01\n"
    )

    def annotated(**options):
        builder = make_builder(**options)
        return {builder.inventory.keys[s] for s in builder.provenance().annotated}

    alone, both = (annotated(corpus=UserCorpus(path, with_semcor=added)) for added in (False, True))
    assert (alone, both) == ({key("hamster")}, alone | annotated())
    with pytest.raises(ConfigError, match="only to WordNet's senses"):
        annotated(corpus=UserCorpus(write(path, CORPUS), with_semcor=True))


def test_a_table_of_your_own_is_stored_and_scored(lmms, tmp_path):
    corpus, terms = write(tmp_path / "own.csv", CORPUS), write(tmp_path / "terms.csv", GLOSSARY)
    own = "corpus=csv", f"corpus.path={corpus}", "inventory=csv", f"inventory.path={terms}"
    assert lmms("task=embed", *own, f"output={tmp_path}/table").metrics["table/rows"] == 8
    assert open_table(tmp_path / "table").provenance.options["inventory"] == "terms.csv"
    built = lmms(*own, "method=smoothed", f"task.data={corpus}")
    stored = lmms(f"table={tmp_path}/table", f"task.data={corpus}")
    assert stored.metrics["wsd/own/f1"] == built.metrics["wsd/own/f1"]
    answers = {line.split()[1] for line in stored.predictions("own.key.txt").splitlines()}
    assert answers <= {"007", "NA", "river_side", "money"}


def test_another_wordnet_reports_the_keys_that_it_lacks(lmms, data, tmp_path):
    folder = shutil.copytree(data / "nltk_data/corpora/wordnet", tmp_path / "wn31/dict")
    for file in folder.glob("data.*"):
        file.write_text(file.read_text().replace("3.0", "3.1").replace(" pet 0 ", " pet 1 "))
    for name in ("lexnames", "cntlist.rev"):
        (folder / name).unlink()
    outcome = lmms("inventory=wndb", f"inventory.path={folder.parent}")
    assert "wsd/ALL/f1" in outcome.metrics
    assert "WordNet 3.1 lacks 1 of the keys in SemCor" in outcome.out
    assert f"SemCor,{key('pet')}," in (outcome.folder / "lacking_keys.csv").read_text()
    with pytest.raises(DataError, match=r"no data\.noun"):
        Wndb(outcome.folder)


def test_json_may_list_lemmas_and_number_senses(tmp_path):
    row = {"sense": 1.10, "lemmas": ["a, b", "c"], "definition": None}
    inventory = Glossary(write(tmp_path / "t.jsonl", json.dumps(row))).load(Cache())
    assert (inventory.synset_names, inventory.lemmas) == (["1.1"], ["a,_b", "c"])


@pytest.mark.parametrize("label", ["mouse.n.01", key("mouse"), f"{offset('mouse')}n"])
def test_a_label_of_another_word_is_refused_with_the_words_own(tmp_path, inventory, label):
    rows = f"text,target,sense\nA bank,bank,bank.n.01\nThe bank lent,bank,{label}\n"
    with pytest.raises(DataError, match=r"line 3: .* not a sense of 'bank'.* bank.n.01, bank.n.02"):
        targets(UserCorpus(write(tmp_path / "own.csv", rows)), inventory)


def test_a_glossarys_label_of_another_word_is_refused(tmp_path):
    inventory = Glossary(write(tmp_path / "terms.csv", GLOSSARY)).load(Cache())
    corpus = UserCorpus(write(tmp_path / "own.csv", "text,target,sense\nA bank,bank,007\n"))
    with pytest.raises(DataError, match=r"line 2: .* Its senses are river side, money"):
        targets(corpus, inventory)


def test_a_synonyms_key_or_a_part_of_an_expression_is_no_other_word(tmp_path, inventory):
    rows = (
        f"text,target,sense\nA bank,bank,{key('shore', 'riverside')}\nTwo dogs,dogs,hot_dog.n.01\n"
    )
    found = targets(UserCorpus(write(tmp_path / "own.csv", rows)), inventory)
    assert [keys for *_, keys in found] == [(key("shore"),), (key("hot dog"),)]


@pytest.mark.parametrize(
    ("target", "lemma"),
    [
        *((typed, "bank") for typed in ("bank.", "(bank)", "“bank”,", "banks!")),
        *((typed, typed.lower()) for typed in ("C++", ".NET", "401(k)", "U.S.")),
    ],
)
def test_a_target_loses_its_sentences_punctuation_and_keeps_its_own(tmp_path, target, lemma):
    row = json.dumps({"text": f"It is {target} now", "target": target, "sense": "x"})
    ((words, found, _),) = labelled(write(tmp_path / "own.jsonl", row))
    assert (found, "".join(words).lower().removesuffix("s")) == (lemma, lemma)


def test_labels_that_differ_only_in_case_are_named_on_every_run(lmms, tmp_path):
    path = write(tmp_path / "own.csv", CORPUS + "The bank shut.,bank,Money\n")
    for _ in range(2):
        outcome = lmms("corpus=csv", f"corpus.path={path}", f"task.data={path}", "profile=layer")
        assert "different senses: 'money' and 'Money'" in outcome.err


@pytest.mark.parametrize(
    ("cell", "lemmas"),
    [
        ("1,2-dichloroethane", ["1,2-dichloroethane"]),
        ("N,N-dimethylformamide, DMF", ["DMF", "N,N-dimethylformamide"]),
        ("10,000 metres,10k", ["10,000_metres", "10k"]),
        ("f(x,y)", ["f(x,y)"]),
        ("Acme, Inc.", ["Acme,_Inc."]),
        ("sofa,couch, R&D", ["couch", "R&D", "sofa"]),
    ],
)
def test_a_comma_within_a_term_does_not_part_it(tmp_path, cell, lemmas):
    path = write(tmp_path / "t.csv", f'sense,lemmas,definition\na,"{cell}",b\n')
    assert Glossary(path).load(Cache()).lemmas == lemmas
