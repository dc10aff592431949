"""Rows that could be misread in silence."""

import pytest

from lmms_pl import DataError
from lmms_pl.text.documents.collection import Documents
from tests.miniature.own import write


@pytest.mark.parametrize(
    ("name", "text", "documents"),
    [
        ("a.json", '[{"text":"One."},\n{"text":"Two."}]', [(1, "One."), (2, "Two.")]),
        ("a.json", '[\n {\n  "Text": "A,\\n]"\n }\n ,\n "B"\n]\n', [(2, "A,\n]"), (6, "B")]),
        ("a.tsv", 'id\ttext\n1\t"Hi," she said.\n', [(2, '"Hi," she said.')]),
        ("a.tsv", 'id\ttext\n1\t"One\n2\tTwo\n3\tSix\n', [(2, '"One'), (3, "Two"), (4, "Six")]),
        ("a.tsv", 'id\ttext\n1\t"One\n2\tA "b" c\n', [(2, '"One'), (3, 'A "b" c')]),
        ("a.tsv", 'id\ttext\n1\t"A ""b""\nc"\n2\td\n', [(2, 'A "b"\nc'), (4, "d")]),
        ("a.csv", 'id,text\n1,"Yes, no\nor, maybe"\n', [(2, "Yes, no\nor, maybe")]),
        ("a.csv", 'text\n"Hi," she said.\nText\n', [(2, '"Hi," she said.'), (3, "Text")]),
        ("a.csv", "[draft] Reviews,\nid,text\n1,One\n", [(3, "One")]),
        ("a.csv", "Exported,2024-05-01\n\nid,text\n1,One\n", [(4, "One")]),
        ("a.csv", "Reviews\n\ntext\nOne\n", [(4, "One")]),
        ("a.csv", "text,note\nOne\n", [(2, "One")]),
    ],
)
def test_rows_are_read_as_they_were_meant(tmp_path, name, text, documents):
    for saved in (text, "\ufeff" + text.replace("\n", "\r\n")):
        found = Documents(write(tmp_path / name, saved))
        assert [(d.line, d.text.replace("\r", "")) for d in found] == documents


@pytest.mark.parametrize(
    ("name", "text", "message"),
    [
        ("a.csv", "kind,body\nimage,One\ntext,Two\nimage,Six\n", "are kind, body.*task.column"),
        ("a.csv", "kind,body\n\nimage,One\n\ntext,Two\n\nimage,Six\n", "are kind, body"),
        ("a.csv", "kind,body\nimage,One\n\ntext,Two\nimage,Six\n", "are kind, body"),
        ("a.csv", ",kind\n0,text\n1,image\n", "task.column"),
        ("a.csv", "body\nOne\ntext\nTwo\n", "are body"),
        ("a.tsv", 'id\ttext\n1\t"One\n2\tTwo\n3\tIt is 5"\n4\tSix\n', "line 2: a quote opens"),
        ("a.csv", 'id,text\n1,"One\n2,Two\n3,It is 5"\n4,Six\n', "line 2: a quote opens"),
        (
            "a.csv",
            "id,title,text\n1,a,One\n2,Two\n",
            "line 3: the header has 3 fields, and this row has 2.*text is missing",
        ),
        ("a.json", '[{"text": "One"},\n{"text": "Two"', "line 2: this is not JSON"),
        ("a.json", '[{"text": "One"},\n null]', "line 2: this item"),
        ("a.json", '[{"text": "One"},\n {"body": "Two"}]', "line 2: there is no 'text'"),
    ],
)
def test_rows_that_are_in_doubt_get_a_message(tmp_path, name, text, message):
    with pytest.raises(DataError, match=message):
        list(Documents(write(tmp_path / name, text)))


@pytest.mark.parametrize("encoding", ["utf-16-le", "utf-16-be", "utf-32-le"])
@pytest.mark.parametrize("name", ["a.txt", "a.csv"])
def test_wide_text_with_no_mark_names_the_option(tmp_path, name, encoding):
    (tmp_path / name).write_text("text\nThe bank.\n", encoding=encoding)
    with pytest.raises(DataError, match=r"task\.encoding=.*utf-16-le"):
        list(Documents(tmp_path / name))
    assert list(Documents(tmp_path / name, encoding=encoding))[-1].text == "The bank."


def test_an_array_past_the_limit_is_refused(tmp_path, monkeypatch):
    monkeypatch.setattr("lmms_pl.storage.records.LONGEST_ARRAY", 100)
    with pytest.raises(DataError, match=r"over 100 characters\. Use JSON Lines"):
        list(Documents(write(tmp_path / "a.json", "[\n" + '"One",\n' * 50)))
