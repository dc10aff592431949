"""The usage corpus: every file that comes with the package, and its reader."""

import json
import re
from collections import Counter
from itertools import islice

import pytest

from lmms_pl import DataError
from lmms_pl.corpora.usage import UsageCorpus
from lmms_pl.lexicon.usage import read_usage, usage_files
from lmms_pl.lexicon.wordnet import bundled_wordnet
from tests.miniature.own import write

SAMPLE = """\
# earth n
@ A2 our planet | the planet that we live on
1 70 | Seen from orbit, the *Earth* isn't quite round. | The *earth*'s core is hot.
@ B1 soil | the stuff that plants grow in | offensive
2 30 | She pressed the *earth* around the roots.
3 0 | It lay on *earth*.
4 0 | Life on *earth* is short.
5 0 | Fire and *earth* were elements.
6 0 | He came back to *earth*.
7 0 | Connect the *earth* first.
@ C1 a setting | the place where a story happens
+world noun.location 1 | In this *earth* he never died.
"""


@pytest.fixture(scope="module")
def wordnet():
    return bundled_wordnet()


def test_every_file_is_well_formed(wordnet):
    entries = [entry for file in usage_files() for entry in read_usage(file)]
    times = Counter((entry.lemma, entry.pos) for entry in entries)
    assert times
    assert [word for word, count in times.items() if count > 1] == []
    for entry in entries:
        is_ambiguous = len(entry.keys(wordnet)) > 1
        added = [sense.name for sense in entry.senses if sense.name]
        assert len(added) == len(set(added)), entry.location
        assert 85 <= sum(sense.share for sense in entry.senses) <= 115, entry.location
        for meaning in entry.meanings:
            assert len(meaning.hint.split()) <= 3, entry.location
            is_added = any(sense.name for sense in meaning.senses)
            assert len(meaning.senses) == 1 if is_added else meaning.senses, entry.location
        for sense in entry.senses:
            needed = 4 if sense.share and (is_ambiguous or sense.name) else 2
            assert len(set(sense.sentences)) >= needed, entry.location


def test_sense_numbers_count_synsets_and_the_marked_word_is_the_target(tmp_path, monkeypatch):
    file = write(tmp_path / "core-001.txt", SAMPLE)
    monkeypatch.setattr(UsageCorpus, "files", lambda _: [file])
    sentences = list(UsageCorpus())
    assert sentences[0].words[4:8] == ["the", "Earth", "is", "n't"]
    assert {s.words[t.start : t.end][0].lower() for s in sentences for t in s.targets} == {"earth"}
    assert len(sentences) == len({sentence.document for sentence in sentences}) == 8
    assert sentences[2].targets[0][3:] == ("earth", "noun", ("earth%1:27:00::",))
    ((planet, soil, setting),) = (entry.meanings for entry in read_usage(file))
    assert planet[:4] == ("A2", "our planet", "the planet that we live on", False)
    assert (soil.offensive, soil.definition) == (True, "the stuff that plants grow in")
    assert setting.senses[0][:4] == (None, "world", "noun.location", 1)


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("@ A2", "@ A3", "line 2: this is not a word"),
        ("the *Earth*", "the Earth", "line 3: put the word between asterisks"),
        ("noun.location", "noun.place", "line 12: noun.place is not one of"),
        ("7 0 |", "6 0 |", "line 1: list each of WordNet's 7 senses once"),
    ],
)
def test_a_faulty_line_is_named(tmp_path, wordnet, old, new, message):
    file = write(tmp_path / "core-001.txt", SAMPLE.replace(old, new))
    with pytest.raises(DataError, match=re.escape(message)):
        [entry.keys(wordnet) for entry in read_usage(file)]


def test_the_command_line_learns_from_it(lmms, monkeypatch, tmp_path, wordnet):
    """The miniature WordNet has keys of its own, so the real one stands in."""
    monkeypatch.setattr("lmms_pl.lexicon.wordnet.WordNet.load", lambda *_: wordnet)
    monkeypatch.setattr(UsageCorpus, "files", lambda _: usage_files()[:1])
    (sentence,) = islice(UsageCorpus(), 1)
    (target,) = sentence.targets
    row = {"text": " ".join(sentence.words), "target": sentence.words[target.start]}
    test = write(tmp_path / "test.jsonl", json.dumps(row | {"sense": target.keys[0]}))
    options = "corpus=usage", "corpus.lemmas=[be]", "profile=layer", "method.glosses=none"
    outcome = lmms(*options, f"task.data={test}")
    assert "corpus the model-written usage corpus (1 lemmas)" in " ".join(outcome.out.split())
    assert "wsd/test/unseen_sense/f1" not in outcome.metrics
