"""The readers of the kNN study."""

import pytest

from lmms_pl import DataError
from lmms_pl.corpora.all_words import Raganato, Ufsac
from lmms_pl.corpora.coarsewsd import CoarseWsd
from lmms_pl.corpora.reworded import Reworded
from lmms_pl.corpora.senseval import Senseval2, Senseval3
from lmms_pl.text.sentences import Target
from tests.miniature.corpora import write_raganato
from tests.miniature.samples import FORMS, instances
from tests.miniature.wordnet import key

TEXT, KEY = "senseval2_ls/test/eng-lex-samp.evaluation.xml", "senseval2_ls/test/key"


@pytest.mark.parametrize("kind", [Senseval2, Senseval3])
def test_an_instance_is_the_sentence_of_its_head(kind):
    for corpus in (kind(), kind().test_set()):
        expected = [
            (name, [*before, FORMS[item], *after, "."], len(before), labels.strip("UP ").split())
            for item, name, before, after, labels in instances(corpus.part)
        ]
        assert [(t.id, s.words, t.start, [*t.keys]) for s in corpus for t in s.targets] == expected


def test_entities_markup_satellites_and_second_heads(own_data):
    context = (
        "[hi]Caf\xe9s[/hi] &bquo;<head sats='x'>call</head> <sat id='x'>for</sat>&equo; "
        "&frac12 ; &amp; &lsqb;sic&rsqb; [as we do] \x97 a <head>call</head>"
    )
    text = f'<lexelt item="call.v"><instance id="c"><context>{context}</context></instance>'
    (own_data / TEXT).write_bytes(text.encode("latin-1"))
    (own_data / KEY).write_bytes(b"call c P call_for%2:32:04::\r\n")
    (sentence,) = Senseval2().test_set()
    assert " ".join(sentence.words) == 'Cafés " call for " ½ & [sic] [as we do] — a call'
    assert sentence.targets == [Target(2, 3, "c", "call", "verb", ("call_for%2:32:04::",))]


@pytest.mark.parametrize(
    ("source", "context", "expected"),
    [
        (
            ' docsrc="wsj_1"',
            "It was ``burnt.'' So Mr.\nPaul of U.S. Corp. Ltd sold -LCB- the -RCB-\n"
            "<head>art</head> works\nat once.  He left.",
            "So Mr. Paul of U.S. Corp. Ltd sold { the } art works at once.",
        ),
        (
            "",
            "A title\nWho? We like <head>art</head> &amp; hellip a lot! They do not.",
            "We like art … a lot!",
        ),
        (' docsrc="bnc_1"', "No.\nIs it? No, it is <head>art</head>", "Is it? No, it is art"),
    ],
    ids=["wrapped", "a paragraph on a line", "a sentence on a line"],
)
def test_each_layout_of_senseval2_gives_the_sentence(own_data, source, context, expected):
    text = f'<lexelt item="art.n"><instance id="a"{source}>\n<context>\n{context}\n</context>'
    (own_data / TEXT).write_text(text)
    (own_data / KEY).write_text("art a x\n")
    (sentence,) = Senseval2().test_set()
    assert " ".join(sentence.words) == expected


@pytest.mark.parametrize(
    ("file", "damage", "message"),
    [
        (TEXT, lambda data: data[:-90], "no instance run.v.test13. Is the file cut short"),
        (TEXT, lambda data: data.replace(b"<head>", b"", 1), "bank.n.test0 has no <head>"),
        (KEY, lambda data: data.partition(b"\n")[2], "bank.n.test0 appears twice, or .* lacks it"),
        (KEY, lambda data: data + data, "line 43: the id bank.n.test0 appears twice"),
        (KEY, lambda data: b"id sense\n", "line 1: expected a word, an id and its senses"),
    ],
)
def test_a_damaged_sample_is_refused(own_data, file, damage, message):
    (own_data / file).write_bytes(damage((own_data / file).read_bytes()))
    with pytest.raises(DataError, match=message):
        list(Senseval2().test_set())


def test_the_missing_test_key_of_senseval2_is_explained(own_data):
    (own_data / KEY).unlink()
    with pytest.raises(DataError, match=f"published apart .* {own_data / KEY}"):
        Senseval2().test_set().files()


def test_ufsac(tmp_path, lmms):
    clever = key("clever").replace("%5", "%3")
    sentence = f"""<sentence><word surface_form="&quot;" pos="``"/>
        <word surface_form="Bright" lemma="bright" pos="JJ" wn30_key="{clever};{key("shiny")}"/>
        <word surface_form="hot_dogs" pos="FW" wn171_key="old" wn30_key="{key("hot dog")}"/>
        </sentence>"""
    document = (
        f"<document><paragraph>{sentence}</paragraph><paragraph>{sentence}</paragraph></document>"
    )
    path = tmp_path / "own.xml"
    path.write_text(f"<corpus>{document * 2}</corpus>")
    *_, last = sentences = list(Ufsac(path))
    assert [(s.document, s.position) for s in sentences[1:3]] == [("d000", 1), ("d001", 0)]
    assert last.words == ['"', "Bright", "hot", "dogs"]
    assert last.targets == [
        Target(1, 2, "d001.s001.t000", "bright", "adj", (key("clever"), key("shiny"))),
        Target(2, 4, "d001.s001.t001", "hot_dog", "noun", (key("hot dog"),)),
    ]
    options = "corpus=ufsac", f"corpus.path={path}"
    assert lmms("task=knn", *options, f"task.data={path}").metrics["knn/k_1/f1"] == 100
    assert "corpus own" in lmms("task=wsd", *options).out


def test_coarsewsd_has_its_own_labels_and_test_set():
    first, *others = CoarseWsd().test_set()
    assert first.targets == [Target(2, 3, "bank.1", "bank", "noun", ("bank_bank_(geography)",))]
    assert (len(others), len(list(CoarseWsd()))) == (5, 11)


@pytest.mark.parametrize(
    ("targets", "context", "expected"),
    [
        (False, False, ["His Mice ran, as *hotdogs* banked", "His Mice ran, as hotdogs *banked*"]),
        (True, False, ["His Mice ran, as *hot dog* banked", "His Mice ran, as hotdogs *bank*"]),
        (False, True, ["His mouse run, as *hotdogs* bank", "His mouse run, as hot dog *banked*"]),
        (True, True, ["His mouse run, as *hot dog* bank", "His mouse run, as hot dog *bank*"]),
    ],
)
def test_lemmas_in_the_place_of_words(inventory, tmp_path, targets, context, expected):
    def marked(lemmas):
        return [
            " ".join([*s.words[:start], f"*{' '.join(s.words[start:end])}*", *s.words[end:]])
            for s in Reworded(Raganato(path, lemmas=lemmas), inventory, targets, context)
            for start, end, *_ in s.targets
        ]

    written = "His Mice ran, as hotdogs/hot_dog/hot_dog banked/tilt/bank"
    path = write_raganato(tmp_path, "own", {"d": [written]})
    assert marked(None) == expected
    assert marked(["bank"]) == expected[1:]
    with pytest.raises(DataError, match=r"own has none of corpus\.lemmas: mouse"):
        marked(["mouse"])
