"""Tagging knows a language only through its protocol."""

import re
from dataclasses import replace
from types import SimpleNamespace

import pytest

from lmms_pl import ConfigError
from lmms_pl.languages.choosing import LANGUAGES
from lmms_pl.languages.language import Language, Parsed, Reading, Token
from lmms_pl.tagging.annotator import Annotator
from tests.conftest import table_of


class Backwards(Language):
    """Its words are English nouns spelled backwards, and `tep` is an article."""

    version = "1"

    def analyse(self, texts, inventory):
        for number, text in enumerate(texts):
            words = re.finditer(r"\w+", text)
            yield Parsed(
                number, [Token(w[0], *w.span(), w[0][::-1], "NOUN", "", "", 0, "") for w in words]
            )

    def base_forms(self, word, pos, inventory):
        return [word[::-1]]

    def readings(self, tokens, place, inventory, penalties):
        return [Reading(tokens[place].lemma, "noun", 0)]

    def is_function_word(self, tokens, place):
        return tokens[place].text == "tep"

    def is_particle(self, token):
        return False

    def leaves_alone(self, tokens, place, inventory):
        return self.is_function_word(tokens, place)


def test_another_language_finds_its_own_words(make_pipeline, monkeypatch):
    pipeline = make_pipeline()
    inventory = replace(pipeline.inventory, language="xx")
    source = SimpleNamespace(
        inventory=inventory,
        encoder=pipeline.encoder,
        scorer_for_text=lambda: table_of(pipeline),
        examples=list,
    )
    with pytest.raises(ConfigError, match="language=xx is not one of: af"):
        Annotator(source)
    monkeypatch.setitem(LANGUAGES, "xx", Backwards())
    (words,) = Annotator(source).tag(["tep retsmah bank wets"])
    assert [(word.text, word.lemma) for word in words] == [("retsmah", "hamster"), ("wets", "stew")]
