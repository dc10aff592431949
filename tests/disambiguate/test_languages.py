"""A table of English synsets under Spanish words, or under a dictionary's."""

import json
import pickle
from unittest.mock import Mock

import pytest
import spacy

from lmms_pl import ConfigError, DataError, SenseTagger
from lmms_pl.builder.methods.lmms import Lmms
from lmms_pl.builder.methods.smoothed import Smoothed
from lmms_pl.corpora.elexis import Elexis
from lmms_pl.corpora.pairs import MclPairs
from lmms_pl.lexicon.glossary import Glossary
from lmms_pl.lexicon.language_codes import known_language
from lmms_pl.lexicon.omw import Lexicon
from lmms_pl.text.languages import spacy_analysis
from tests.conftest import FIXTURES, stored
from tests.miniature import spanish
from tests.miniature.own import write
from tests.miniature.wordnet import offset

TEXT = "Los ratones corren a la caja de ahorros y al banco."


@pytest.fixture
def table(make_builder, tmp_path):
    builder = make_builder(method=Smoothed(glosses="shared"), level="synset")
    stored(builder, tmp_path / "table")
    return tmp_path / "table"


@pytest.fixture
def elexis(data):
    folder = data / "elexis-wsd"
    corpus = folder / "corpora/elexis-wsd-es_corpus.conllu"
    return corpus, folder / "sense_inventories/elexis-wsd-es_sense-inventory.tsv"


def test_words_get_wordnets_synsets(table):
    tagger = SenseTagger(table, language="es")
    assert [w.lemma for w in tagger.tag(TEXT)] == ["ratón", "correr", "caja_de_ahorros", "banco"]
    row, lender = sorted(tagger.senses("bancos"), key=lambda sense: sense.gloss)
    assert (lender.key, lender.synset) == (f"banco%{offset('lender')}-n", "bank.n.02")
    assert (lender.gloss, lender.synonyms) == ("empresa que presta", ("caja_de_ahorros",))
    assert lender.examples == ("pregunta en un banco",)
    assert row.gloss == "a row of switches"
    assert [sense.pos for sense in tagger.senses("listo")] == ["adj"]
    assert tagger.senses("slope") == tagger.senses("GAP!") == []
    assert tagger.credits[0] == "Made-up Wordnet (http://example.org/), licence: CC BY 3.0"


def test_match_reaches_synsets_that_have_no_word_in_the_language(table):
    spanish_text, english = SenseTagger(table, language="es"), SenseTagger(table)
    ours, theirs = (t.match("un banco", "banco", k=50) for t in (spanish_text, english))
    assert [sense.synset for sense in ours] == [sense.synset for sense in theirs]
    assert {"orilla", "hamster"} <= {sense.lemma for sense in ours}


def test_lessons_and_the_language_are_saved(table, tmp_path):
    (terms := tmp_path / "terms.csv").write_text("term,definition\ntuit,un mensaje corto\n")
    tagger = SenseTagger(table, language="es", terms=terms)
    wrong = tagger.tag(TEXT)[-1].others[0]
    tagger.learn(TEXT, "banco", wrong)
    tagger.save(tmp_path / "saved")
    for again in (SenseTagger(tmp_path / "saved"), pickle.loads(pickle.dumps(tagger))):
        assert again.tag(TEXT)[-1].key == wrong.key
        assert again.tag("Leo un tuit.")[0].key == "tuit"
        assert again.credits == tagger.credits
    with pytest.raises(ConfigError, match="is for language=es"):
        SenseTagger(tmp_path / "saved", language="fr")


def test_a_dictionary_needs_only_its_definitions(table, elexis, tmp_path):
    tagger = SenseTagger(table, language="es", inventory=elexis[1])
    first = tagger.disambiguate("un banco", "banco")
    assert tagger.senses("banco")[0].gloss == "Asiento largo & duro."
    assert [word.key[0] for word in tagger.tag(TEXT)] == ["r", "c", "b"]
    assert len(tagger.match(TEXT, "banco", k=9)) == 4
    tagger.save(tmp_path / "saved")
    for later in (tagger, SenseTagger(tmp_path / "saved")):  # which have met every word
        word = later.disambiguate("un banco", "banco")
        assert (word.key, word.confidence) == (first.key, pytest.approx(first.confidence, abs=1e-3))


@pytest.mark.parametrize(("evidence", "gain"), [(3.0, 2**0.5), (1.0, 1)])
def test_the_first_sense_is_favoured_only_on_evidence(table, tmp_path, monkeypatch, evidence, gain):
    monkeypatch.setattr(
        "lmms_pl.disambiguate.dictionaries.evidence_of_order", lambda words: evidence
    )
    words = ["banco", *(f"palabra{number}" for number in range(20))]
    file = tmp_path / f"{evidence}.csv"
    file.write_text("lemma,definition\n" + 4 * "".join(f"{w},igual {evidence}\n" for w in words))
    word = SenseTagger(table, language="es", inventory=file).disambiguate("un banco", "banco")
    assert word.confidence / word.others[0].confidence == pytest.approx(gain, rel=0.01)


def test_a_dictionary_takes_a_table_that_has_no_map_from_definitions(
    make_builder, elexis, tmp_path
):
    stored(make_builder(method=Lmms(glosses="none")), tmp_path / "table")
    tagger = SenseTagger(tmp_path / "table", language="es", inventory=elexis[1])
    assert tagger.disambiguate("un banco", "banco").key in ("b-0", "b-1")


def test_a_language_with_no_wordnet_takes_a_dictionary(table, tmp_path):
    with pytest.raises(ConfigError, match="Somali has no open wordnet"):
        SenseTagger(table, language="so")
    (file := tmp_path / "so.csv").write_text("lemma,definition\nguri,meel\nguri,qoys\n")
    tagger = SenseTagger(table, language="so", inventory=file)
    word = tagger.disambiguate("Guryaha waa weyn", "Guryaha", lemma="guri")
    assert {word.key, word.others[0].key} == {"guri.1", "guri.2"}


def test_an_english_model_is_refused():
    for options in ({"model": "roberta-base"}, {"model": "bert-base-uncased"}):
        with pytest.raises(ConfigError, match="needs a multilingual model"):
            SenseTagger(language="es", **options)


def test_spacy_takes_a_language(table):
    nlp = spacy.blank("es")
    assert nlp.add_pipe("lmms", name="usual")._settings.language == "es"
    nlp.replace_pipe("usual", "lmms", config={"table": str(table), "language": "es"})
    assert nlp(TEXT)[1]._.sense.lemma == "ratón"


def test_the_command_builds_a_table_for_another_model_once(lmms, tmp_path):
    (text := tmp_path / "text.txt").write_text(TEXT, encoding="utf-8")
    first, second = (
        lmms("task=tag", "language=es", f"input={text}", "task.format=jsonl") for _ in range(2)
    )
    assert json.loads(first.out)["words"][0]["lemma"] == "ratón"
    assert second.out == first.out
    assert "CC BY 3.0" in second.err
    assert ["Building" in run.err for run in (first, second)] == [True, False]


def test_elexis_is_scored_on_its_dictionary(lmms, table, elexis):
    options = f"task.data={elexis[0]}", "inventory=csv", f"inventory.path={elexis[1]}"
    run = lmms("task=wsd", "language=es", f"table={table}", *options)
    answers = run.predictions("elexis-wsd-es_corpus.key.txt").splitlines()
    assert [line.split()[0] for line in answers] == ["1.2", "2.2", "3.2"]
    assert run.metrics["wsd/ambiguous/first_sense_baseline"] == 50
    assert "automatic" not in run.out


def test_english_labels_are_projected_where_they_leave_no_doubt(lmms, table, elexis):
    inventory = SenseTagger(table, language="es").model.inventory
    keys = [t.keys for sentence in Elexis(elexis[0]).against(inventory) for t in sentence.targets]
    assert keys == [(f"banco%{offset('lender')}-n",), (f"ratón%{offset('mouse')}-n",)]
    run = lmms("task=wsd", "language=es", f"table={table}", f"task.data={elexis[0]}")
    assert "wsd/ambiguous/f1" in run.metrics
    assert "automatic" in run.out


def test_a_contraction_is_one_word_for_the_model(tmp_path):
    rows = ["1-2\tal\t_\t_", "1\ta\ta\tADP", "2\tel\tel\tDET", "3\tbanco\tbanco\tNOUN"]
    (file := tmp_path / "x.conllu").write_text("".join(r + "\t_" * 5 + "\tWSD=b\n" for r in rows))
    (sentence,) = Elexis(file)
    assert (sentence.words, sentence.targets[-1][:2]) == (["al", "banco"], (1, 2))


def test_mcl_wic_takes_its_threshold_from_english(lmms, table, tmp_path):
    same, other = "the banco of the river", "a hot dog may run to a banco"
    pairs = [(same, other, "F"), (other, other, "T"), (same, same, "F")]
    file = spanish.write_pairs(tmp_path / "dev.es-es.data", "banco", pairs)
    run = lmms("task=wic", "language=es", f"table={table}", f"task.data={file}")
    assert run.predictions("wic-dev.es-es.txt").split()[1:] == ["T", "T"]
    right = 1 + (run.predictions("wic-dev.es-es.txt")[0] == "F")
    assert run.metrics["wic/dev_es_es/accuracy"] == pytest.approx(100 * right / 3, abs=0.1)
    file.with_suffix(".gold").unlink()
    assert "nothing is scored" in lmms("task=wic", f"table={table}", f"task.data={file}").out


def test_mcl_wic_reads_ranges_and_names_bad_ones(tmp_path):
    row = {"id": "a", "sentence1": "他在银行里", "ranges1": "2-4", "sentence2": "up it gave"}
    (file := tmp_path / "x.data").write_text(json.dumps([row | {"ranges2": "0-2,6-10"}]))
    assert [s.words[s.targets[0].start] for s in MclPairs(file)] == ["银行", "gave"]
    file.write_text(json.dumps([row | {"ranges2": "6-40"}]))
    with pytest.raises(DataError, match="6-40 are no word of sentence2"):
        list(MclPairs(file))


def test_a_dictionarys_senses_are_numbered_if_they_have_no_names(inventory, tmp_path):
    (file := tmp_path / "d.csv").write_text("Lemma;POS;Definition\nsí, claro;;a\nsí, claro;adv;b\n")
    entries = Glossary(file).entries(inventory)
    assert [(e.label, e.lemmas) for e in entries][1] == ("sí, claro.2", ["sí,_claro"])


def test_a_wordnets_rows_of_another_language_are_not_its_words(table):
    assert SenseTagger(table, language="es").senses("baba") == []


def test_rows_are_read_under_the_code_that_their_file_gives_its_language(tmp_path):
    rows = "# Wiktionary\tarn\thttp://example.org/\tCC BY-SA\n00000001-n\tarn:lemma\tبيت\n"
    rows += "00000001-n\tarb:lemma:root\tبتت\n"
    (lexicon := Lexicon(known_language("ar"))).add(write(tmp_path / "wn-wikt-arb.tab", rows))
    assert lexicon.lemmas == {"00000001n": {"بيت": 1}}


@pytest.mark.parametrize(
    ("language", "word", "text"),
    [
        ("su", "imah", "Kuring balik ka imah sanggeus rengse digawe di sawah."),
        ("yi", "הויז", "מיר וווינען אין אַ גרויס הויז לעבן דעם טייך."),
        ("sd", "گهر", "اسان جو گهر درياهه جي ڀرسان آهي."),
    ],
)
def test_a_language_that_the_identifier_lacks_is_not_foreign(table, tmp_path, language, word, text):
    dictionary = write(tmp_path / "words.csv", f"lemma,definition\n{word},house\n")
    tagger = SenseTagger(table, language=language, inventory=dictionary)
    assert [found.text for found in tagger.tag(text)] == [word]


@pytest.mark.parametrize(("licence", "used"), [("CC BY-NC-SA 3.0", False), ("GNU GPL 3.0", True)])
def test_an_installed_pipeline_is_credited_and_is_not_used_if_non_commercial(
    table, monkeypatch, tmp_path, licence, used
):
    nlp, name = spacy.blank("es"), "es_core_news_sm"
    nlp.add_pipe("sentencizer")
    nlp.meta["license"] = licence
    nlp.to_disk(tmp_path / name)
    monkeypatch.setattr(spacy.util, "is_package", name.__eq__)
    monkeypatch.setattr(spacy.util, "get_package_path", tmp_path.joinpath)
    monkeypatch.setattr(spacy_analysis, "load", Mock(return_value=nlp))
    uncached = spacy_analysis.installed_pipeline.__wrapped__
    monkeypatch.setattr(spacy_analysis, "installed_pipeline", uncached)
    tagger = SenseTagger(table, language="es")
    assert tagger.tag(TEXT)
    assert spacy_analysis.load.called == used
    assert (f"spaCy's {name}, licence: {licence}" in tagger.credits) == used


def test_every_saved_table_has_its_licences(table, tmp_path):
    SenseTagger(table, language="es").save(tmp_path / "spanish")
    SenseTagger(FIXTURES / "released/model", table=FIXTURES / "released/table").save(
        tmp_path / "old"
    )
    for folder in (table, tmp_path / "spanish", tmp_path / "old"):
        assert "WordNet 3.0 Copyright 2006" in (folder / "NOTICE.txt").read_text()
    assert "licence: CC BY 3.0" in (tmp_path / "spanish/NOTICE.txt").read_text()
    assert "\nlicense_link: NOTICE.txt\n" in (table / "README.md").read_text()
