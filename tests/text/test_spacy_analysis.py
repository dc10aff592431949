"""What is done to make spaCy faster changes none of its answers."""

from itertools import permutations

import numpy as np
import pytest
import spacy
import torch
from thinc.api import NumpyOps

from lmms_pl.text.languages import spacy_analysis
from lmms_pl.text.languages.cleaning import Passage, passages
from lmms_pl.text.languages.english import PIPELINE

pytestmark = pytest.mark.english

TEXTS = [
    "The mice are nesting on the bank of the river. They left on the third day.",
    "Yesterday Mary Baker flew to Paris, where her brother runs a small shop.",
    "Go!",
    "It was John Smith who gave it up.",
]


def test_the_analysis_is_that_of_spacy_itself():
    found = spacy_analysis.analyse(
        TEXTS, spacy_analysis.load(PIPELINE), lambda text: [Passage.of(text, 0, len(text))]
    )
    ours = [token for _, tokens in found for token in tokens]
    theirs = [token for doc in spacy.load(PIPELINE).pipe(TEXTS) for token in doc]
    assert [(t.lemma, t.tag, t.dependency) for t in ours] == [
        (t.lemma_.lower(), t.tag_, t.dep_) for t in theirs
    ]
    entities = [t.entity for t in ours if t.pos == "PROPN"]
    assert entities == [t.ent_type_ for t in theirs if t.pos_ == "PROPN"]
    assert entities.count("PERSON") == 4


@pytest.mark.parametrize("trans1", [False, True])
@pytest.mark.parametrize("trans2", [False, True])
def test_products_are_in_float32_even_under_autocast(trans1, trans2):
    ops = spacy_analysis.load(PIPELINE).get_pipe("tok2vec").model.ops
    assert type(ops) is not NumpyOps
    x, y = np.random.default_rng(0).random((2, 5, 5), dtype=np.float32)
    with torch.autocast("cpu"):
        found = ops.gemm(x, y, trans1=trans1, trans2=trans2)
    expected = NumpyOps().gemm(x, y, trans1=trans1, trans2=trans2)
    np.testing.assert_allclose(found, expected, rtol=1e-5)


@pytest.mark.english
def test_the_lemmatizers_cache_stays_bounded(monkeypatch):
    monkeypatch.setattr(spacy_analysis, "_LEMMAS_REMEMBERED", 50)
    nlp, words = spacy_analysis.load("en_core_web_sm"), map("".join, permutations("abdeo"))
    for word in words:
        list(spacy_analysis.analyse([f"The {word}s ran."], nlp, lambda text: passages(text, bool)))
    assert len(nlp.get_pipe("lemmatizer").cache) <= 50
