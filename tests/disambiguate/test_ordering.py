import torch
from torch.nn.functional import normalize

from lmms_pl.disambiguate.dictionaries import (
    ENOUGH_EVIDENCE,
    evidence_of_order,
    senses_by_word,
    words_to_test,
)
from lmms_pl.lexicon.glossary import Glossary


def grown_words(count=40):
    """Each later sense has strayed further from its word's first."""
    torch.manual_seed(0)
    strayed = torch.arange(5)[:, None] * torch.randn(count, 5, 32) / 2
    return normalize(torch.randn(count, 1, 32) + strayed, dim=2)


def test_only_an_order_with_the_central_senses_first_is_evidence():
    words = grown_words()
    assert evidence_of_order(words.numpy()) > ENOUGH_EVIDENCE
    assert evidence_of_order(words.flip(1).numpy()) < -ENOUGH_EVIDENCE


def test_shuffled_senses_give_a_standard_normal():
    words = grown_words(20)
    shuffles = ([word[torch.randperm(5)].numpy() for word in words] for _ in range(200))
    found = torch.tensor([evidence_of_order(each) for each in shuffles])
    assert abs(found.mean()) < 0.2
    assert abs(found.std() - 1) < 0.15


def test_a_words_parts_of_speech_are_ordered_apart(inventory, tmp_path):
    rows = "lemma,pos,definition\nbajo,noun,a\nbajo,adj,b\nBajo,noun,c\n"
    (file := tmp_path / "d.csv").write_text(rows)
    dictionary = Glossary(file).in_language("es", inventory)
    assert senses_by_word(dictionary) == [[0, 2], [1]]
    assert words_to_test(dictionary) == []
