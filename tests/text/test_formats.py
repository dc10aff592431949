"""Each format gives its prose alone, and says where that stands."""

import datetime
import logging
import sys

import pytest

from lmms_pl import ConfigError, DataError
from lmms_pl.text.documents.collection import Documents
from tests.miniature.documents import write_docx, write_epub, write_pdf, write_xlsx, write_zip
from tests.miniature.own import write

MARKDOWN = """---
title: hidden
---
# Pets

A **mouse** ran by the [river
bank][far] and `import string` ![alt](x.png) salt &amp; stew.

    indented code

| food | price |
|---|---|
| hot dog | <b>low</b> |

<script>let hidden</script>

[far]: https://example.org/hidden
"""
HTML = """<!doctype html><title>hidden</title><style>p {color: red}</style>
<h1>Pets</h1><!-- hidden -->
<p>A mo<b>use</b>   ran<sup>2</sup><br>home<span hidden> hidden</span>.
<ul><li>One<li style="display: none">hidden<li>Caf&eacute; <code>ls</code></ul>
<pre>hidden</pre><div>Before<p>inside</p>after</div>
"""
SRT = """1
00:00:01,000 --> 00:00:02,000
{\\an8}<i>We sat on the</i>

2
00:00:02,100 --> 00:00:03,000
bank.

3
01:00:06,000 --> 01:00:08,000
ANN: [sighs] Stew &amp; bread
"""
VTT = """WEBVTT

STYLE
::cue { color: red }

intro
00:01.000 --> 00:02.000 align:start line:0
<v Ann>We sat on the</v>

NOTE hidden

00:02.100 --> 00:03.000
<c.loud>bank.</c>
"""
CONLLU = """# sent_id = a
# text = Mice can't run.
1\tMice\tmouse\tNOUN\t_\t_\t_\t_\t_\t_
2-3\tcan't\t_\t_\t_\t_\t_\t_\t_\t_
2\tca\t_\t_\t_\t_\t_\t_\t_\t_
3\tn't\t_\t_\t_\t_\t_\t_\t_\t_
4\trun\t_\t_\t_\t_\t_\t_\t_\tNote=kept
4.1\tfar\t_\t_\t_\t_\t_\t_\t_\t_
5\t.\t_\t_\t_\t_\t_\t_\t_\t_
"""
TEXTS = {"a.md": MARKDOWN, "a.html": HTML, "a.srt": SRT, "a.vtt": VTT, "a.conllu": CONLLU}


def read(path, **options):
    return list(Documents(path, **options))


def not_prose(document):
    return [document.text[start:end] for start, end in document.not_prose]


@pytest.fixture
def said(caplog, monkeypatch):
    monkeypatch.setattr(logging.getLogger("lmms_pl"), "propagate", True)
    return caplog


def test_markdown(tmp_path):
    found = read(write(tmp_path / "a.md", MARKDOWN))
    assert [(d.line, d.text) for d in found] == [
        (4, "Pets"),
        (6, "A mouse ran by the river bank and import string salt & stew."),
        *[(11, "food"), (11, "price"), (13, "hot dog"), (13, "low")],
    ]
    assert (not_prose(found[1]), found[1].place(0, 1)) == (["import string"], {"chapter": "Pets"})


def test_html(tmp_path):
    found = read(write(tmp_path / "a.html", HTML))
    assert [(d.line, d.text) for d in found] == [
        *[(2, "Pets"), (3, "A mouse ran²\nhome."), (4, "One"), (4, "Café ls")],
        *[(5, "Before"), (5, "inside"), (5, "after")],
    ]
    assert not_prose(found[3]) == ["ls"]


def test_a_page_in_the_encoding_that_it_declares(tmp_path):
    page = '<meta http-equiv=Content-Type content="text/html; charset=windows-1252"><p>Café'
    (tmp_path / "a.htm").write_text(page, encoding="cp1252")
    assert [d.text for d in read(tmp_path / "a.htm")] == ["Café"]


def test_no_text_is_lost_below_many_open_tags(tmp_path):
    assert read(write(tmp_path / "a.html", "<font>a " * 3000 + "end"))[-1].text.endswith("a end")


@pytest.mark.parametrize(("name", "mark"), [("a.srt", ","), ("a.vtt", ".")])
def test_a_sentence_runs_across_cues_and_each_word_has_its_times(tmp_path, name, mark):
    first = read(write(tmp_path / name, TEXTS[name]))[0]
    assert first.text == "We sat on the\nbank."
    times = [time.replace(",", mark) for time in ("00:00:01,000", "00:00:02,100", "00:00:03,000")]
    assert first.place(14, 18) == {"cue_start": times[1], "cue_end": times[2]}
    assert first.place(10, 18) == {"cue_start": times[0], "cue_end": times[2]}


def test_speakers_and_sounds_are_not_speech(tmp_path):
    last = read(write(tmp_path / "a.srt", SRT))[-1]
    assert (last.text, not_prose(last)) == ("ANN: [sighs] Stew & bread", ["ANN:", "[sighs]"])


def test_automatic_captions_give_each_line_once(tmp_path):
    cues = [" \nwe<00:00:01.500><c> sat</c>", "we sat\n ", "we sat\non<00:00:03.500><c> it</c>"]
    text = "".join(f"\n00:00:0{n}.000 --> 00:00:0{n + 1}.000\n{c}\n" for n, c in enumerate(cues))
    assert [d.text for d in read(write(tmp_path / "a.vtt", f"WEBVTT\n{text}"))] == ["we sat\non it"]


def test_conllu_has_its_own_tokens(tmp_path):
    (found,) = read(write(tmp_path / "a.conllu", CONLLU))
    assert (found.text, found.place(0, 1)) == ("Mice can't run.", {"sentence": "a"})
    assert [found.text[t.start : t.end] for t in found.tokens] == ["Mice", "ca", "n't", "run", "."]
    assert (found.tokens[0].lemma, found.tokens[0].pos) == ("mouse", "NOUN")


@pytest.mark.parametrize("name", TEXTS)
def test_a_file_is_the_same_however_it_was_saved(tmp_path, name):
    path, text = write(tmp_path / name, TEXTS[name]), TEXTS[name]
    clean = read(path)
    for saved in ("\ufeff" + text.replace("\n", "\r\n"), text.replace("\n", "\r"), text.rstrip()):
        assert read(write(path, saved)) == clean
    path.write_text(text, encoding="utf-16")
    assert read(path, encoding="utf-16") == clean
    with pytest.raises(DataError, match=r"task\.encoding"):
        read(path)


@pytest.mark.parametrize(
    ("name", "text", "message"),
    [
        ("a.srt", "Just some prose.", "line 1: this is not a cue"),
        ("a.srt", SRT.replace("00:00:02,100", "2.1"), "cannot be read"),
        ("a.vtt", VTT.replace("00:02.100", "2.1"), "cannot be read"),
        ("a.vtt", SRT, "is not WebVTT"),
        ("a.conllu", CONLLU.replace("run\t_\t", "run "), "line 7: CoNLL-U has ten fields"),
        ("a.docx", "text", "cannot be read as a Word document"),
        ("a.xlsx", "text", "cannot be read as an Excel workbook"),
        ("a.epub", "text", "cannot be read as an EPUB"),
        ("a.pdf", "text", "cannot be read as a PDF"),
        ("a.rtf", "{\\rtf1 text}", r"Save it as \.docx"),
        ("a.png", "PNG\0\0\0\rIHDR", "is a binary file"),
    ],
)
def test_a_file_that_is_not_its_format_gets_a_message(tmp_path, name, text, message):
    with pytest.raises(DataError, match=message):
        read(write(tmp_path / name, text))


def test_docx_with_tracked_changes_and_a_table(tmp_path):
    body = """<w:p><w:pPr><w:pStyle w:val="Heading1"/></w:pPr><w:r><w:t>Pets</w:t></w:r></w:p>
        <w:p><w:r><w:t>A mo</w:t></w:r><w:ins><w:r><w:t>use &lt;b&gt;</w:t></w:r></w:ins>
        <w:del><w:r><w:delText>hidden</w:delText></w:r></w:del></w:p>
        <w:tbl><w:tr><w:tc><w:p><w:r><w:t>Stew</w:t></w:r></w:p></w:tc></w:tr></w:tbl>"""
    found = read(write_docx(tmp_path / "a.docx", body))
    assert [d.text for d in found] == ["Pets", "A mouse <b>", "Stew"]
    assert found[1].place(0, 1) == {"chapter": "Pets"}


def test_epub_in_reading_order_with_its_chapters(tmp_path):
    pages = ["<p>Cover</p>", "<h2>The Café</h2><p>A&nbsp;mouse.</p>", "<p>It ran.</p>"]
    assert [
        (d.text, d.place(0, 1)["chapter"]) for d in read(write_epub(tmp_path / "a.epub", pages))
    ] == [
        ("Cover", "1"),
        *[(text, "The Café") for text in ("The Café", "A\u00a0mouse.", "It ran.")],
    ]
    lock = {"META-INF/encryption.xml": '<e><CipherReference URI="b/part%201.xhtml"/></e>'}
    with pytest.raises(DataError, match="DRM"):
        read(write_epub(tmp_path / "a.epub", pages, lock))


def test_pdf_sentences_run_across_pages_without_their_heads_and_numbers(tmp_path, said):
    bodies = [
        ["The Trip", "We tied up the canoe and slept on the"],
        ["bank.", "It rained."],
    ]
    pages = [["Annual Report", *body, f"- {n} -"] for n, body in enumerate([*bodies, ["End."]], 1)]
    found = read(write_pdf(tmp_path / "a.pdf", [*pages, []]))
    texts = [
        "The Trip",
        "We tied up the canoe and slept on the\nbank.",
        "It rained.",
        "End.",
    ]
    assert [d.text for d in found] == texts
    assert [found[1].place(start, start + 2) for start in (0, 38)] == [{"page": 1}, {"page": 2}]
    assert "page 4: there is no text" in said.text


def test_a_scan_and_a_locked_pdf_get_a_message(tmp_path):
    with pytest.raises(DataError, match="OCR"):
        read(write_pdf(tmp_path / "a.pdf", [[]]))
    with pytest.raises(DataError, match="password"):
        read(write_pdf(tmp_path / "a.pdf", [["A mouse."]], password="secret"))


def test_rows_keep_their_numbers_and_columns_in_every_format(tmp_path):
    table = [["ID", "Body", "day"], ["007", "A\nmouse", "2024-05-01"], ["8", "", ""], ["", "", ""]]
    table += [["9", "Stew", ""]]
    csv = "".join(",".join(f'"{cell}"' for cell in row) + "\n" for row in table) + ",,\n\n"
    sheet = [
        ["Reviews"],
        table[0],
        ["007", "A\nmouse", datetime.date(2024, 5, 1)],
        [8],
        [],
        [9, "Stew"],
    ]
    files = write(tmp_path / "a.csv", csv), write(tmp_path / "b.csv", csv.replace('"\n', '"\r\r\n'))
    for path in (*files, write_xlsx(tmp_path / "a.xlsx", notes=[["other"]], May=sheet)):
        found = read(path, column="body")
        assert [(d.row, d.text, d.fields) for d in found] == [
            (row, text, {"ID": name, "day": day})
            for row, (name, text, day) in enumerate(table[1:], 1)
        ]
        assert read(path, column="body", keep=["id"])[0].fields == {"ID": "007"}
    assert ([d.line for d in found], found[0].place(0, 1)) == ([3, 4, 5, 6], {"sheet": "May"})
    with pytest.raises(ConfigError, match="keep names stars"):
        read(path, column="body", keep=["stars"])


def test_one_column_keeps_its_empty_rows(tmp_path):
    for ending in ("\n", "\r\r\n"):
        found = read(write(tmp_path / "a.csv", "text\nA\n\nB\n\n".replace("\n", ending)))
        assert [(d.row, d.text) for d in found] == [(1, "A"), (2, ""), (3, "B")]


def test_json_fields_keep_their_types(tmp_path):
    line = '{"Id": 7, "text": 12.50, "tags": [1.5, "2"], "exact": 0.12345678901234567890123}'
    (found,) = read(write(tmp_path / "a.jsonl", line))
    assert found.text == "12.50"
    assert found.fields == {"Id": 7, "tags": [1.5, "2"], "exact": "0.12345678901234567890123"}


def test_a_folder_lists_each_file_that_it_leaves_out(tmp_path, said, monkeypatch):
    folder = write(tmp_path / "in/a.md", "A mouse.").parent
    write_pdf(folder / "scan.pdf", [[]]), write_docx(folder / "b.docx", "")
    write(folder / "c.png", "x"), write(folder / "d.txt", "\0\0\0\1")
    monkeypatch.setitem(sys.modules, "mammoth", None)
    assert [d.text for d in read(folder)] == ["A mouse."]
    for cause in (
        "scan.pdf has no text",
        "lmms-pl[documents]",
        "c.png is not",
        "d.txt is a binary",
    ):
        assert said.text.count(cause) == 1


@pytest.mark.parametrize("name", ["a.docx", "a.xlsx", "a.epub"])
@pytest.mark.parametrize("member", ["word/document.xml", "cover.png"])
def test_a_file_that_unpacks_past_the_limit_is_refused(tmp_path, monkeypatch, name, member):
    monkeypatch.setattr("lmms_pl.text.documents.packages.LARGEST_UNPACKED", 10_000)
    with pytest.raises(DataError, match="unpacks to over 10,000 bytes"):
        read(write_zip(tmp_path / name, {member: " " * 10_001}))


@pytest.mark.parametrize("limit", ["pdf.LARGEST_PAGE", "pdf.MOST_PAGES", "packages.LARGEST_FILE"])
def test_a_pdf_past_a_limit_is_refused(tmp_path, monkeypatch, limit):
    monkeypatch.setattr(f"lmms_pl.text.documents.{limit}", 1)
    with pytest.raises(DataError, match="over 1 "):
        read(write_pdf(tmp_path / "a.pdf", [["A mouse."]] * 2))
