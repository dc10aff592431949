"""Languages other than English, with no spaCy pipeline and no model."""

import pytest

from lmms_pl import ConfigError
from lmms_pl.lexicon.glossary import Glossary
from lmms_pl.lexicon.language_codes import KNOWN, known_language
from lmms_pl.text.languages.general import GeneralLanguage
from lmms_pl.text.mentions import MentionFinder, language_of
from lmms_pl.text.sentences import words_of
from lmms_pl.text.spans import offsets


@pytest.fixture
def found(inventory, tmp_path, monkeypatch):
    """The words of a text that have candidates, and their lemmas."""
    monkeypatch.setattr(
        "lmms_pl.text.languages.spacy_analysis.installed_pipeline", lambda code: None
    )

    def find(code, lemmas, text):
        rows = "".join(f"{lemma},a meaning\n" for lemma in lemmas.split(","))
        (file := tmp_path / "words.csv").write_text(f"lemma,definition\n{rows}", encoding="utf-8")
        words = Glossary(file).in_language(code, inventory)
        finder = MentionFinder(words, language_of(words))
        return [
            (text[tokens[m.start].start : tokens[m.end - 1].end], words.lemmas[min(m.senses)])
            for _, tokens in finder.language.analyse([text], words)
            for m in finder.mentions(tokens)
        ]

    return find


@pytest.mark.parametrize(
    ("code", "lemmas", "text", "expected"),
    [
        (
            "es",
            "banco,la,sentar",
            "Se sentó en los bancos de la plaza.",
            "sentó=sentar bancos=banco",
        ),
        ("es", "rosa", "Rosas para Rosa, y una rosa.", "Rosas=rosa rosa=rosa"),
        ("it", "acqua,casa,della", "L\u2019acqua della casa", "acqua=acqua casa=casa"),
        ("it", "carta di credito", "le carte di credito", "carte di credito=carta_di_credito"),
        ("zh", "银,银行,钱", "他在银行存钱。", "银行=银行 钱=钱"),
        ("ja", "座る,本,は", "彼は座って本を見た。", "座っ=座る 本=本"),
        ("ko", "은행", "그는 은행에 갔다.", "은행에=은행"),
        ("so", "guri", "Waa guri weyn.", "guri=guri"),
    ],
)
def test_words_are_found_in_their_own_text(found, code, lemmas, text, expected):
    assert " ".join(map("=".join, found(code, lemmas, text))) == expected


def test_a_long_text_without_spaces_is_not_taken_for_data(found):
    assert len(found("zh", "银行", "他在银行里工作," * 700)) == 700


def test_text_in_the_wrong_language_is_left_alone_with_advice(found, caplog):
    english = "The general told the children that they should not have been playing there."
    text = f"El general llegó tarde a la reunión. {english} {english}"
    assert found("es", "general", text) == [("general", "general")]
    (message,) = caplog.messages
    assert "English" in message
    assert "language=en" in message


def test_an_unknown_code_gets_the_list():
    with pytest.raises(ConfigError, match=r"language=sp is not one of: .* es \(Spanish\)"):
        known_language("sp")
    assert all(known_language(code.upper()).code == code for code in KNOWN)


def test_words_of_other_scripts_stay_whole():
    assert words_of("किताब पढ़ो") == ["किताब", "पढ़ो"]
    assert offsets("他在银行存钱", "银行") == (2, 4)
    assert offsets("用Python写", "Python") == (1, 7)


@pytest.mark.parametrize(
    "sentences",
    [
        ["Un gato dormía.", "¿Dónde está el perro?", "¡Qué día!"],
        ["Dijo «basta.»", "«¿Por qué?»", "(Nadie lo sabe.)", '"Ven."', "Fin."],
    ],
)
def test_an_opening_mark_belongs_to_its_own_sentence(inventory, sentences):
    text = " ".join(sentences)
    found = GeneralLanguage("es").analyse([text], inventory)
    assert [text[tokens[0].start : tokens[-1].end] for _, tokens in found] == sentences
