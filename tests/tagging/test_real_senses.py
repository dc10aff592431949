"""Tagging with bert-base-uncased, WordNet and SemCor. For speed, it learns only some words."""

import re
from functools import partial
from pathlib import Path

import pytest
from huggingface_hub import try_to_load_from_cache

from lmms_pl import SenseTagger
from lmms_pl.building.pipeline import Pipeline
from lmms_pl.building.validation import Validation
from lmms_pl.corpora.semcor import SemCor
from lmms_pl.storage.cache import Cache
from tests.corpora.test_real_data import need

pytestmark = [pytest.mark.real_data, pytest.mark.english]

LEMMAS = """bank mouse hot_dog give_up refuse loan fish river feed smoke finish report
    dog hot eat game look_at watch spring plant light"""


@pytest.fixture
def few_words(monkeypatch, tmp_path_factory):
    need("wordnet"), need("semcor")
    if not try_to_load_from_cache("google-bert/bert-base-uncased", "model.safetensors"):
        pytest.skip("needs bert-base-uncased")
    corpus = SemCor(lemmas=LEMMAS.split())
    cache = Cache(tmp_path_factory.getbasetemp() / "real-cache")
    monkeypatch.setattr("lmms_pl.corpora.semcor.SemCor", lambda: corpus)
    narrowed = partial(Pipeline, validation=Validation(corpus), cache=cache)
    monkeypatch.setattr("lmms_pl.building.pipeline.Pipeline", narrowed)


# A word that is given no key must have no sense.
SENSES = [
    ("We fished from the bank of the river.", "bank", "bank%1:17"),
    ("The bank refused her a loan.", "bank", "bank%1:14"),
    ("The children were feeding the mice.", "mice", "mouse%1:05"),
    ("They ate hot dogs at the game.", "hot dogs", "hot_dog%1:13"),
    ("He gave up smoking last year.", "gave up", "give_up%2"),
    ("She has finished the report.", "has", None),
    ("The frobnicator hummed.", "frobnicator", None),
    ("He gave it up.", "gave", "give_up%2"),
    ("It has been cold.", "has been", None),
    ("They have not seen a man.", "have not", None),
    ("They have not seen a man.", "man", "man%1"),
    ("She has a report.", "has", "have%2"),
    ("It may be a naïve plan.", "may", None),
    ("It may be a naïve plan.", "naïve", "naive%"),
    ("Sarah Bush has to go.", "Bush", None),
    ("Sarah Bush has to go.", "has", None),
    ("Two attorneys general met.", "attorneys general", "attorney_general%1"),
    ("A well-known man will co-operate.", "well-known", "well-known%"),
    ("A well-known man will co-operate.", "co-operate", "cooperate%2"),
]


def test_words_get_their_senses(few_words):
    tagged = SenseTagger().tag_many(text for text, _, _ in SENSES)
    found = []
    for (text, word, start), words in zip(SENSES, tagged, strict=True):
        key = {w.text: w.key for w in words}.get(word)
        found.append((text, word, key and key[: len(start or key)]))
    assert found == SENSES


def test_the_readme_prints_what_it_says(few_words, capsys):
    readme = (Path(__file__).parents[2] / "README.md").read_text(encoding="utf-8")
    code, printed = re.search(r"```python\n(.*?)```\s*```text\n(.*?)```", readme, re.S).groups()
    exec(code, {})
    assert capsys.readouterr().out == printed
