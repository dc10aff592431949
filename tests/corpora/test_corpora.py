import shutil

import pytest

from lmms_pl import DataError
from lmms_pl.corpora.all_words import Masc, Raganato, SemCor
from lmms_pl.corpora.chunks import write_chunks
from lmms_pl.corpora.xml import elements
from lmms_pl.text.sentences import Sentence, Target
from tests.miniature.corpora import write_raganato
from tests.miniature.wordnet import key


@pytest.fixture
def sample(tmp_path):
    texts = {
        "d0": ["café hot_dogs/hot_dog/hot_dog", "a bright/clever/bright mouse/mouse/mouse"],
        "d1": ["run/sprint/run"],
    }
    return Raganato(write_raganato(tmp_path / "mes données", "X", texts))


def test_semcor_words_spans_and_keys(own_data):
    (own_data / "nltk_data/corpora/semcor/brown1/tagfiles/br-a00.xml").write_text(
        """<contextfile><context><p><s>
        <wf pos="NNP" lemma="Group" lexsn="1:03:00::">Grand_Jury</wf> <punc>,</punc>
        <wf lemma="sure" lexsn="5:00:00:certain(p):02;3:00:01::">sure</wf>
        <wf lemma="untagged">R&amp;D</wf>
        </s></p></context></contextfile>"""
    )
    sure = ("sure%5:00:00:certain:02", "sure%3:00:01::")
    assert next(iter(SemCor())) == Sentence(
        "br-a00",
        0,
        ["Grand", "Jury", ",", "sure", "R&D"],
        [
            Target(0, 2, "br-a00.s000.t000", "group", "noun", ("group%1:03:00::",)),
            Target(3, 4, "br-a00.s000.t001", "sure", "adj", sure),
        ],
    )


def test_semcor_is_the_same_zipped(own_data):
    unzipped, folder = list(SemCor()), own_data / "nltk_data/corpora/semcor"
    shutil.make_archive(folder, "zip", folder.parent, folder.name)
    shutil.rmtree(folder)
    assert list(SemCor()) == unzipped


@pytest.mark.parametrize("lemmas", [["Hot dog"], "hot_dog"])
def test_lemmas_keep_only_their_targets(lemmas):
    assert {t.lemma for sentence in SemCor(lemmas=lemmas) for t in sentence.targets} == {"hot_dog"}


def test_masc_breaks_and_maps(own_data):
    (own_data / "masc_google/manual_map.txt").write_text(
        "one\tbe%2:42:05::;2:42:04::,exist%2:42:00::\ntwo\tapt%5:00:00:inclined(p):02\n"
    )
    (own_data / "masc_google/masc/written/a.xml").write_text(
        """<!DOCTYPE SimpleWsdDoc SYSTEM "simple-wsd-doc.dtd"><SimpleWsdDoc>
        <word text="It" break_level="PARAGRAPH_BREAK"/>
        <word text="is" lemma="be" pos="VERB" sense="one" break_level="LINE_BREAK"/>
        <word text="Apt" lemma="apt" pos="ADJ" sense="two" break_level="SENTENCE_BREAK"/>
        <word text="Odd" lemma="odd" pos="ADJ" sense="unmapped" break_level="PARAGRAPH_BREAK"/>
        </SimpleWsdDoc>"""
    )
    assert [(s.words, [t.keys for t in s.targets]) for s in Masc()] == [
        (["It", "is"], [("be%2:42:05::", "be%2:42:04::")]),
        (["Apt"], [("apt%5:00:00:inclined:02",)]),
        (["Odd"], []),
    ]


def test_raganato_words_spans_and_keys(sample):
    first, second, third = sample
    target = Target(1, 3, "d0.s000.t001", "hot_dog", "noun", (key("hot dog"),))
    assert first == Sentence("d0", 0, ["café", "hot", "dogs"], [target])
    assert [(s.document, s.position) for s in (second, third)] == [("d0", 1), ("d1", 0)]


def test_raganato_without_gold_has_no_keys(sample):
    sample.gold_path.unlink()
    assert [target.keys for sentence in sample for target in sentence.targets] == [()] * 4


def change(path, edit):
    path.write_bytes(edit(path.read_text(encoding="utf-8")).encode())


@pytest.mark.parametrize(
    "edit",
    [
        lambda text: "\ufeff" + text,
        lambda text: text.replace("\n", "\r\n"),
        lambda text: text.replace("\n", "  \n\n"),
        lambda text: text.rstrip(),
        lambda text: text.replace("%5", "%3").replace(">mouse<", ">\n  mouse<!-- sic -->\n<"),
        lambda text: text.replace("mouse%", "MOUSE%").replace('"NOUN"', '"NN"'),
        lambda text: text if "<" in text else "\n".join(text.replace(" ", "\t").split("\n")[::-1]),
    ],
)
def test_raganato_as_people_save_it(sample, edit):
    clean = list(sample)
    change(sample.path, edit)
    change(sample.gold_path, edit)
    assert list(sample) == clean


@pytest.mark.parametrize(
    ("file", "edit", "message"),
    [
        ("path", lambda text: text[:-30], r"X\.data\.xml is not well-formed.*line 1\d"),
        ("path", lambda text: text.replace("s001.t002", "s001.t001"), r"line 11: the id .* twice"),
        ("path", lambda text: text.replace(' lemma="run"', ""), "line 16: <instance> has no lemma"),
        ("path", lambda text: text.replace("d1.s000.t", "d1 t"), "line 16: a key file cannot"),
        ("gold_path", lambda text: text + "d9 a%1:00:00::", r"line 5: .* has no instance d9"),
        ("gold_path", lambda text: text + text, r"key\.txt, line 5: the id .* twice"),
        ("gold_path", lambda text: text[: text.index("d1")], r"line 16: .* no key for d1\.s000"),
    ],
)
def test_raganato_faults_name_the_file_and_line(sample, file, edit, message):
    change(getattr(sample, file), edit)
    with pytest.raises(DataError, match=message):
        list(sample)


def test_xml_reads_no_external_entity(sample, tmp_path):
    (tmp_path / "other").write_text("outside")
    doctype = f'<!DOCTYPE corpus [<!ENTITY x SYSTEM "{(tmp_path / "other").as_uri()}">]><corpus'
    change(sample.path, lambda text: text.replace("<corpus", doctype).replace(">run<", ">&x;<"))
    with pytest.raises(DataError, match="Entity 'x'"):
        list(sample)


def test_xml_is_dropped_as_it_is_read(tmp_path):
    (tmp_path / "a.xml").write_text(f"<a>{'<b><s/><s/></b>' * 50_000}</a>")
    held = [len(s.getparent().getparent()) for s in elements(tmp_path / "a.xml", "s")]
    assert len(held) == 100_000
    assert max(held) < 5_000


def test_chunks_keep_documents_whole_and_lose_only_unannotated_sentences(tmp_path):
    chunks = write_chunks(SemCor(), tmp_path, "SemCor", chunk_words=100)
    parts = [chunks.sentences(chunk) for chunk in range(len(chunks))]
    assert [s for part in parts for s in part] == [s for s in SemCor() if s.targets]
    assert len(parts) > 5
    assert sum(len({s.document for s in part}) for part in parts) == 20
    assert sum(chunks.counts.values()) == sum(chunks.targets)


def test_one_endless_document_is_still_cut(tmp_path):
    sentences = (Sentence("d", i, ["word"] * 10, [Target(0, 1)]) for i in range(100))
    assert write_chunks(sentences, tmp_path, "long", chunk_words=100).words == [200] * 5
