"""What a document of plain text is."""

import textwrap

import pytest

from lmms_pl import DataError
from lmms_pl.text.documents.collection import Documents
from tests.miniature.own import write

PARAGRAPHS = [
    "The ferry left the north shore at dawn, with Captain Alvarez at the wheel. Nobody on board "
    "had slept. By noon the wind had dropped, and a well-known heron stood on the rail as if it "
    "had paid for a ticket. They reached Port Ellen at six.",
    "Next morning the harbour master came down with a list of charges. He read them out slowly, "
    "one by one, while the crew went on mending the nets and the cook fried eggs for everyone.",
    "Nobody paid.",
]
SENTENCES = [s if s.endswith(".") else f"{s}." for p in PARAGRAPHS for s in p.split(". ")]


@pytest.fixture
def texts(tmp_path):
    def read(text, **options):
        found = Documents(write(tmp_path / "in.txt", text), **options)
        return [document.text.replace("-\n", "-").replace("\n", " ") for document in found]

    return read


@pytest.mark.parametrize("width", [32, 40, 60, 72, 79, 100])
@pytest.mark.parametrize("copies", [1, 70])
def test_wrapped_prose_is_read_as_paragraphs(texts, width, copies):
    wrapped = "\n\n".join(textwrap.fill(paragraph, width) for paragraph in PARAGRAPHS * copies)
    assert texts(wrapped) == PARAGRAPHS * copies
    assert texts("\ufeff" + wrapped.replace("\n", "\r\n")) == PARAGRAPHS * copies


@pytest.mark.parametrize(
    "items",
    [
        SENTENCES,
        PARAGRAPHS,
        ["The bank refused the loan.", "The mouse ran to the bank.", "The stew was much too hot."],
        ["river bank", "bank loan", "mouse", "hot dog"],
        ["how to open a bank account online", "where do field mice nest in winter", "bank hours"],
        ["Senate Passes Bill To Cut Fuel Tax", "Storm Shuts Port For A Second Day"],
        [
            "Great phone but the battery died in a week",
            "terrible screen",
            "Would not buy it again.",
        ],
        [
            "omg the bank was closed again today",
            "lol",
            "so done with this.",
            "going home now i guess",
        ],
        ["- Buy milk and eggs at the corner shop", "- call the bank about the card.", "- run"],
    ],
    ids=range(9),
)
def test_one_item_a_line_stays_so(texts, items):
    assert texts("\n".join(items)) == items


def test_long_items_that_were_wrapped_are_whole_again(texts):
    assert texts("\n".join(textwrap.fill(sentence, 60) for sentence in SENTENCES)) == SENTENCES


def test_a_heading_above_a_paragraph_stands_apart(texts):
    assert texts(f"Chapter One\n{textwrap.fill(PARAGRAPHS[0])}") == ["Chapter One", PARAGRAPHS[0]]


@pytest.mark.parametrize(
    ("unit", "found"),
    [("line", ["A b", "C d", "E"]), ("paragraph", ["A b C d", "E"]), ("file", ["A b C d  E"])],
)
def test_the_unit_can_be_named(texts, unit, found):
    assert texts("A b\nC d\n\nE\n", unit=unit) == found


def test_a_document_past_the_limit_is_refused(texts, monkeypatch):
    monkeypatch.setattr("lmms_pl.text.documents.plain.LONGEST", 10)
    with pytest.raises(DataError, match=r"line 3: .* task\.unit=line"):
        texts("a\n\nbank\nbank\nbank", unit="paragraph")
