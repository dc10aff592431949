import os
import shutil
from dataclasses import replace
from pathlib import Path

import pytest

from lmms_pl import DataError
from lmms_pl.corpora.glosses import gloss_sentences
from lmms_pl.inventory.wordnet import WordNet
from lmms_pl.storage.cache import Cache
from tests.miniature.wordnet import key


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


def test_wordnet_is_walked_once(inventory, monkeypatch):
    monkeypatch.delattr("lmms_pl.inventory.wordnet._nltk_reader")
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


@pytest.mark.skipif(not Path("/proc/self/fd").exists(), reason="needs Linux")
def test_indexing_deletes_no_file_that_is_still_open(monkeypatch):
    still_open, remove = [], shutil.rmtree

    def watched(folder, **options):
        files = (file.resolve() for file in Path("/proc/self/fd").iterdir())
        still_open.extend(file for file in files if file.is_relative_to(folder))
        remove(folder, **options)

    monkeypatch.setattr(shutil, "rmtree", watched)
    assert WordNet().load(Cache()).keys
    assert WordNet().relations(Cache()).examples
    assert still_open == []
