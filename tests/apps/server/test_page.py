"""Each of the page's jobs, in headless Chromium."""

import csv
import io
import json
import re
import shutil

import pytest
from playwright.sync_api import expect, sync_playwright

from tests.apps.server.conftest import MODEL, PATIENCE, TABLE, TEXT, TOKEN
from tests.miniature.documents import write_pdf
from tests.miniature.own import write

BROWSER = next(
    filter(None, map(shutil.which, ["chromium", "chromium-browser", "google-chrome"])), None
)

pytestmark = [
    pytest.mark.english,
    pytest.mark.slow,
    pytest.mark.skipif(not BROWSER, reason="needs Chromium on the PATH"),
]

expect.set_options(timeout=1000 * PATIENCE)


@pytest.fixture(scope="module")
def browser():
    with sync_playwright() as playwright:
        quiet = ["--disable-gpu", "--disable-background-networking"]
        yield playwright.chromium.launch(executable_path=BROWSER, args=quiet)


@pytest.fixture
def visit(browser):
    """No page may have an error in a script, or ask for anything from another host."""
    contexts, faults = [], []

    def visit(server, path="/", **options):
        contexts.append(context := browser.new_context(**options))
        page, own = context.new_page(), (server.address, "blob:")
        page.on("pageerror", lambda error: faults.append(error))
        page.on("request", lambda asked: asked.url.startswith(own) or faults.append(asked.url))
        page.on("console", lambda line: "Security Policy" in line.text and faults.append(line.text))
        page.goto(server.address + path)
        return page

    yield visit
    for context in contexts:
        context.close()
    assert faults == []


@pytest.fixture
def page(server, visit):
    return visit(server)


def click(page, name):
    page.get_by_role("button", name=name).first.click()


def tag(page, text=TEXT):
    page.get_by_label("Your text").fill(text)
    click(page, "Find senses")
    expect(page.locator("#text mark").first).to_be_visible()


def mark(page, word):
    return page.locator("#text mark", has_text=word).first


def downloaded(page, name):
    page.get_by_text("Download", exact=True).click()
    with page.expect_download() as download:
        click(page, name)
    return download.value.path().read_bytes()


def test_the_example_is_tagged_and_coloured(page):
    click(page, "Try an example")
    expect(mark(page, "bank")).to_be_visible()
    click(page, "New")
    tag(page, "A hamster ate stew.")
    colour = "own => getComputedStyle(own).backgroundColor"
    assert mark(page, "hamster").evaluate(colour) != mark(page, "stew").evaluate(colour)
    page.locator("#legend button").first.click()
    expect(page.locator("#text .dimmed")).to_have_count(1)


def test_text_stays_text_and_marks_stay_on_their_words(page):
    text = f"👩‍👩‍👧 🐭 <img src=x onerror=alert(1)> &amp; {TEXT}"
    tag(page, text)
    expect(page.locator("#text mark[data-kind]")).to_have_text(["mice", "hot dogs", "bank"])
    assert page.locator("#text").text_content() == text
    mark(page, "bank").click()
    click(page, "Use this")
    expect(page.locator("#text .corrected")).to_have_text("bank")


def test_a_word_opens_its_senses(page):
    tag(page, "A hamster saw a gizmo.")
    mark(page, "hamster").click()
    panel = page.locator("#panel")
    expect(panel).to_contain_text(re.compile(r"100%.*a rodent with pouches.*A kind ofrodent, pet"))
    expect(panel.locator("dd").last.get_by_role("link")).to_have_count(5)
    mark(page, "gizmo").click()
    expect(panel).to_contain_text("nearest to how it is used here")
    expect(panel.locator(".sense")).to_have_count(5)


def test_one_click_corrects_and_one_undoes_even_after_a_reload(server, page):
    tag(page, f"{TEXT}\n\nNobody came. {TEXT}")
    before = server.keys()["bank"]
    mark(page, "bank").click()
    click(page, "Use this")
    expect(page.locator("#text .corrected")).to_have_count(2)
    assert server.keys()["bank"] != before
    page.reload()
    page.locator("#text .corrected").first.click()
    page.locator("#panel").get_by_role("button", name="Undo").click()
    expect(page.locator("#text .corrected")).to_have_count(0)
    assert server.keys()["bank"] == before


def test_a_term_is_added_and_removed(server, page):
    tag(page, "A gizmo is in the bank.\n\nThose gizmos are bright.")
    mark(page, "gizmo").click()
    page.get_by_text("Add a meaning of your own").click()
    page.get_by_label("Definition").fill(" ")
    click(page, "Add the term")
    expect(page.locator("#panel").get_by_role("alert")).to_have_text("Definition is empty.")
    page.get_by_label("Definition").fill("a <b>small</b> tool")
    click(page, "Add the term")
    expect(mark(page, "gizmos")).to_have_attribute("title", "a <b>small</b> tool")
    expect(page.locator("#panel")).to_contain_text("a <b>small</b> tool")
    click(page, "Remove this term")
    expect(mark(page, "gizmos")).to_have_class("unknown")
    assert server.get("/terms") == {"terms": []}


def test_a_phrase_is_added_where_it_was_chosen(server, page):
    tag(page, text := "The mouse pad is old, but these mouse pads are new.")
    page.locator("#text mark", has_text="mouse").nth(1).click()
    page.get_by_text("Add a meaning of your own").click()
    page.get_by_label("Word or phrase").fill("mouse pad")
    page.get_by_label("Definition").fill("a mat")
    page.get_by_role("button", name="Add the term").focus()
    for key in ("ArrowRight", "Enter"):
        page.keyboard.press(key)
    expect(page.locator("#text .corrected")).to_have_text("mouse pads")
    assert server.get("/corrections")["corrections"][0]["start"] == text.index("mouse pads")


def test_a_rows_numbers_come_back_as_they_were(page, tmp_path):
    fields = '"id": 1234567890123456789, "score": NaN'
    page.set_input_files("#file", write(tmp_path / "a.jsonl", f'{{{fields}, "text": "{TEXT}"}}'))
    expect(mark(page, "bank")).to_be_visible()
    assert fields in downloaded(page, "as JSON Lines").decode()


def test_a_document_is_dropped_or_opened(page, tmp_path):
    holding = """text => {
        const own = new DataTransfer();
        own.items.add(new File([text], "a.MD"));
        return own;
    }"""
    transfer = page.evaluate_handle(holding, f"It is in the `bank`. {TEXT}")
    expect(page.locator("#composer")).to_be_visible()
    page.dispatch_event("body", "drop", {"dataTransfer": transfer})
    expect(page.locator("#text mark[data-kind]")).to_have_text(["mice", "hot dogs", "bank"])
    page.set_input_files("#file", write_pdf(tmp_path / "b.pdf", [["A hamster."]]))
    expect(mark(page, "hamster")).to_be_visible()
    expect(page.locator("#text p")).to_have_attribute("data-place", "page 1")


def test_downloads_are_the_files_of_the_command_line(page, lmms, tmp_path, monkeypatch):
    long = " ".join(f"A 🐭 hamster ate {number} stews slowly." for number in range(100))
    rows = write(tmp_path / "rows.csv", f'id,body\n=1+1,{TEXT}\n2,\n3,"{long}"\n')
    page.set_input_files("#file", rows)
    expect(page.get_by_role("alert")).to_contain_text("rows.csv needs a CSV header")
    page.get_by_label("Column with the text").fill("body")
    click(page, "Read it again")
    expect(page.locator("#text mark", has_text="hamster")).to_have_count(100)

    def table(content):
        found = list(csv.DictReader(io.StringIO(content.decode("utf-8-sig"))))
        odds = [float(row.pop(n) or 0) for row in found for n in list(row) if "confidence" in n]
        return found, pytest.approx(odds, abs=2e-4)

    monkeypatch.chdir(tmp_path)
    options = f"table={TABLE}", f"model.name={MODEL}", "input=rows.csv", "task.column=body"
    options += ("trainer.precision=auto",)  # as the server has it: bf16 on some CPUs
    for task, name in [("tag", "as CSV"), ("vocabulary", "A vocabulary list")]:
        assert lmms(f"task={task}", *options, f"output={task}.csv").status == 0
        (ours, odds), theirs = (
            table(downloaded(page, name)),
            (tmp_path / f"{task}.csv").read_bytes(),
        )
        assert (ours, odds.expected) == table(theirs)
    first, *_ = lines = list(map(json.loads, downloaded(page, "as JSON Lines").splitlines()))
    assert (first["fields"], [len(line["words"]) for line in lines]) == (
        {"id": "=1+1"},
        [3, 0, 200],
    )


def test_a_long_text_shows_its_progress_and_can_be_stopped(server, page):
    hold = server.held(after=3)
    tag(page, "\n\n".join(f"The mice ate {number} hot dogs." for number in range(300)))
    expect(page.locator("#progress")).to_contain_text(re.compile(r"Tagging [1-9]\d?%"))
    click(page, "Stop")
    hold.released.set()
    page.get_by_text("Download", exact=True).click()
    click(page, "as CSV")
    expect(page.locator("#toast")).to_contain_text("not all tagged yet")
    click(page, "Go on")
    expect(page.locator("#text mark", has_text="mice")).to_have_count(300)
    expect(page.locator("#progress")).to_be_hidden()


def test_a_word_is_looked_up_on_a_map_that_moves(page):
    page.get_by_role("link", name="Look up").click()
    page.get_by_label("A word to look up").fill("banks")
    page.keyboard.press("Enter")
    expect(page.locator(".node.own")).to_have_count(4)
    neighbour = page.locator(".node:not(.own)").first
    expect(neighbour).to_be_visible()
    page.wait_for_load_state("networkidle")
    neighbour.hover()  # which waits until the map is still
    before, area = neighbour.bounding_box(), page.locator("#map").bounding_box()
    page.mouse.move(area["x"] + 10, area["y"] + 10)
    page.mouse.down()
    page.mouse.move(area["x"] + 40, area["y"] + 10)
    page.mouse.up()
    assert neighbour.bounding_box()["x"] == pytest.approx(before["x"] + 30, abs=1)

    word = neighbour.text_content()
    neighbour.click()
    page.get_by_role("link", name="all its senses").click()
    expect(page.locator(".node.own.chosen")).to_contain_text(word)
    page.go_back()
    expect(page.locator(".node.own")).to_have_count(4)


def test_the_keyboard_alone_corrects_a_word(server, page):
    expect(page.get_by_label("Your text")).to_be_focused()
    page.keyboard.type("A hamster on the bank.")
    page.keyboard.press("Control+Enter")
    expect(mark(page, "bank")).to_be_visible()
    for key, word in [("ArrowRight", "hamster"), ("ArrowRight", "bank")]:
        page.keyboard.press(key)
        expect(page.locator("#panel h2")).to_have_text(word)
    expect(page.locator("#panel .sense")).to_have_count(4)
    for key in ("Enter", "Tab", "Tab", "Tab", "Enter"):  # past the link and Close, to Confirm
        page.keyboard.press(key)
    expect(page.locator("#text .corrected")).to_have_text("bank")
    page.keyboard.press("Escape")
    expect(page.locator("#panel")).to_be_hidden()
    expect(mark(page, "bank")).to_be_focused()


def test_a_draft_survives_a_reload_and_a_dead_server_gets_words(server, page):
    page.get_by_label("Your text").fill(TEXT)
    page.reload()
    expect(page.get_by_label("Your text")).to_have_value(TEXT)
    server.close()
    click(page, "Find senses")
    expect(page.get_by_role("alert")).to_contain_text("The server does not answer.")
    expect(page.get_by_label("Your text")).to_have_value(TEXT)


def test_it_fits_a_phone_and_has_a_dark_mode(server, visit):
    phone = {"viewport": {"width": 320, "height": 640}, "has_touch": True, "color_scheme": "dark"}
    tag(page := visit(server, **phone), f"{'x' * 100} {TEXT}")
    mark(page, "bank").tap()
    expect(page.locator("#panel .sense")).to_have_count(4)
    assert page.evaluate("document.documentElement.scrollWidth") == 320
    assert mark(page, "bank").bounding_box()["y"] < page.locator("#panel").bounding_box()["y"]
    background = page.evaluate("getComputedStyle(document.documentElement).backgroundColor")
    assert max(map(int, re.findall(r"\d+", background))) < 50


def test_the_page_asks_for_the_token(start, visit):
    page = visit(start(token=TOKEN))
    click(page, "Try an example")
    page.get_by_label("Token").fill("a-wrong-one")
    click(page, "Continue")
    expect(page.locator("dialog")).to_contain_text("That token was not right.")
    page.get_by_label("Token").fill(TOKEN)
    click(page, "Continue")
    expect(mark(page, "bank")).to_be_visible()


def test_the_docs_show_every_route(server, visit):
    paths = server.get("/openapi.json")["paths"]
    routes = [f"{method.upper()} {path}" for path, methods in paths.items() for method in methods]
    expect(visit(server, "/docs").locator("summary > code")).to_have_text(routes)
