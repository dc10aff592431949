import os
import shutil
from dataclasses import replace

import nltk
import numpy as np
import pytest
from nltk.corpus.reader.wordnet import WordNetCorpusReader

from lmms_pl import DataError
from lmms_pl.disambiguate.vector_cache import gloss_sentences
from lmms_pl.lexicon.wordnet import WordNet
from lmms_pl.storage.cache import Cache
from tests.conftest import contents
from tests.miniature.wordnet import key, offset


@pytest.mark.parametrize(
    ("definition", "shown"),
    [
        ("extremely hot; ; - Nathaniel Hawthorne; -F.Trollope", "extremely hot"),
        ("wordy; ; -T.S.Eliot; (archaic)", "wordy; (archaic)"),
        ("giving advice; ,", "giving advice"),
        ("a mark (`;'); a well-known stop", "a mark (`;'); a well-known stop"),
    ],
)
def test_a_gloss_is_shown_without_the_remains_of_its_examples(inventory, definition, shown):
    assert replace(inventory, definitions=[definition]).gloss(0) == shown
    assert replace(inventory, definitions=[definition], offsets=[""]).gloss(0) == definition


@pytest.mark.parametrize(
    ("word", "synsets"),
    [
        (("bank", "noun"), ["shore", "lender", "row"]),
        (("bank", None), ["shore", "lender", "row", "tilt"]),
        (("bright", "adj"), ["shiny", "clever"]),
        (("Hot dog", "noun"), ["hot dog"]),
        (("mickey", "noun"), ["mickey"]),
        (("bank", "adv"), []),
        (("frobnicator", None), []),
    ],
)
def test_candidates_come_in_sense_order(inventory, word, synsets):
    assert [inventory.keys[sense] for sense in inventory.candidates(*word)] == [*map(key, synsets)]


def test_a_gloss_has_the_lemma_its_synonyms_and_no_examples(inventory):
    (gloss,) = gloss_sentences(inventory, [inventory.ids[key("lender", "savings_bank")]])
    assert " ".join(gloss.words) == "savings bank - bank , savings bank - a firm that lends"
    assert [target[:2] for target in gloss.targets] == [(0, len(gloss.words)), (0, 2)]


def test_wordnet_is_read_once(inventory, monkeypatch):
    monkeypatch.delattr("lmms_pl.lexicon.wndb.Database.__init__")
    assert WordNet().load(Cache()).keys == inventory.keys


def test_a_zip_gives_the_same_inventory(inventory, own_data):
    folder = own_data / "nltk_data/corpora/wordnet"
    shutil.make_archive(folder, "zip", folder.parent, folder.name)
    shutil.rmtree(folder)
    assert WordNet().load(Cache()).fingerprint == inventory.fingerprint


def test_files_as_conda_installs_them_are_read(inventory, own_data, tmp_path):
    for file in (own_data / "nltk_data/corpora/wordnet").iterdir():
        file.chmod(0o664)
        os.link(file, tmp_path / file.name)
    umask = os.umask(0o002)
    try:
        assert WordNet().load(Cache(tmp_path / "fresh")).fingerprint == inventory.fingerprint
    finally:
        os.umask(umask)


def test_an_incomplete_wordnet_is_refused_by_name(own_data):
    (own_data / "nltk_data/corpora/wordnet/data.verb").unlink()
    with pytest.raises(DataError, match=r"Cannot read WordNet.*data\.verb"):
        WordNet().load(Cache())


@pytest.mark.parametrize("file", ["data.noun", "index.verb"])
def test_a_damaged_wordnet_is_refused(own_data, file):
    path = own_data / "nltk_data/corpora/wordnet" / file
    path.write_text(path.read_text().replace(offset("slope"), "00000007", 1))
    with pytest.raises(DataError, match="is damaged"):
        WordNet().load(Cache())


def test_a_wordnet_that_windows_has_saved_is_the_same(inventory, own_data):
    for file in (own_data / "nltk_data/corpora/wordnet").iterdir():
        file.write_text(file.read_text(), encoding="utf-8-sig", newline="\r\n")
    np.testing.assert_equal(contents(WordNet().load(Cache())), contents(inventory))


def test_keys_names_and_links_are_those_of_nltk(inventory, own_data, monkeypatch):
    monkeypatch.setattr(nltk.data, "path", [str(own_data)])
    monkeypatch.setattr(WordNetCorpusReader, "map_wn", lambda *_: None)
    with pytest.warns(UserWarning, match="multilingual"):
        reader = WordNetCorpusReader(str(own_data / "nltk_data/corpora/wordnet"), None)
    synsets, names = list(reader.all_synsets()), inventory.synset_names
    assert names == [synset.name() for synset in synsets]
    assert inventory.definitions == [synset.definition() for synset in synsets]
    assert WordNet().relations(Cache()).examples == [synset.examples() for synset in synsets]
    ours = {k: names[synset] for k, synset in zip(inventory.keys, inventory.synset_of, strict=True)}
    assert ours == {lemma.key(): s.name() for s in synsets for lemma in s.lemmas()}
    links = {
        (s.name(), up.name()) for s in synsets for up in s.hypernyms() + s.instance_hypernyms()
    }
    assert {(names[low], names[high]) for low, high in inventory.hypernyms.T} == links
