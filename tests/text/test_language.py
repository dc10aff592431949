"""Tagging knows a language only through its protocol."""

import re
from dataclasses import replace

import pytest

from lmms_pl import ConfigError, SenseTagger
from lmms_pl.text.languages.language import Language, Parsed, Reading, Token
from lmms_pl.text.mentions import LANGUAGES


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


def test_another_language_finds_its_own_words(make_builder, monkeypatch):
    model = make_builder().sense_model()
    model = replace(model, inventory=replace(model.inventory, language="xx"))
    with pytest.raises(ConfigError, match="language=xx is not one of: af"):
        SenseTagger(model)
    monkeypatch.setitem(LANGUAGES, "xx", Backwards())
    words = SenseTagger(model).tag("tep retsmah bank wets")
    assert [(word.text, word.lemma) for word in words] == [("retsmah", "hamster"), ("wets", "stew")]
