"""The page, in Chromium."""

import os
import shutil

import pytest
from playwright.sync_api import expect, sync_playwright

from tests.support import SAMPLE

CHROMIUM = shutil.which("chromium") or shutil.which("google-chrome")
TIMEOUT_MILLISECONDS = 120_000  # A first request may compile kernels.

pytestmark = pytest.mark.skipif(
    not (CHROMIUM or os.environ.get("CUBEPARSE_REQUIRE_BROWSER")), reason="needs chromium on PATH"
)
expect.set_options(timeout=TIMEOUT_MILLISECONDS)


@pytest.fixture(scope="module")
def browser():
    assert CHROMIUM, "CUBEPARSE_REQUIRE_BROWSER is set, and chromium is not on PATH"
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=CHROMIUM)


@pytest.fixture
def page(browser, client):
    """Also checks that no script fails, no policy is violated, and no other host is requested."""
    errors, urls = [], []
    with browser.new_page() as page:
        page.set_default_timeout(TIMEOUT_MILLISECONDS)
        page.on("pageerror", errors.append)
        page.on("console", lambda item: "Security Policy" in item.text and errors.append(item.text))
        page.on("request", lambda request: urls.append(request.url))
        response = page.goto(client.url)
        assert "default-src 'none'" in response.headers["content-security-policy"]
        expect(page.locator(".tree svg")).to_have_count(2)
        yield page
    assert errors == []
    assert [url for url in urls if not url.removeprefix("blob:").startswith(client.url)] == []


def parse_text(page, text):
    page.fill("#text", text)
    page.press("#text", "Control+Enter")


def search_sentences(page, query):
    page.fill("#query", query)
    page.press("#query", "Enter")


def open_file(page, name, data):
    with page.expect_file_chooser() as chooser:
        page.press("#open-file", "Enter")
    chooser.value.set_files({"name": name, "mimeType": "text/plain", "buffer": data})


def download_text(page, selector):
    with page.expect_download() as download:
        page.click(selector)
    return download.value.path().read_text("utf-8")


def test_tree_table_and_uncertain_arcs_show_the_parse(page, nlp):
    text = "I think that the time flies like fruit like arrows."
    words = nlp(text, confidence=True)[0]
    parse_text(page, text)
    expect(page.locator("h2")).to_have_text([text])
    page.click(".toggle-table")
    expect(page.locator("td:nth-child(7)")).to_have_text([word.deprel for word in words])
    uncertain_forms = [word.form for word in words if word.confidence < 0.8]
    assert 0 < len(uncertain_forms) < len(words)
    expect(page.locator("tr.uncertain td:nth-child(2)")).to_have_text(uncertain_forms)
    assert page.get_attribute("path.uncertain", "d").count("M") == len(uncertain_forms)


def test_keyboard_reaches_enhanced_graph_and_transitions(page, nlp):
    def tab_to(selector):
        for _ in range(30):
            page.keyboard.press("Tab")
            if page.locator(f"{selector}:focus").count():
                return
        pytest.fail(f"Tab does not reach {selector}")

    text = "Ann and Bob left."
    parse_text(page, text)
    expect(page.locator("h2")).to_have_text([text])
    expect(page.locator("path.extra")).to_have_count(0)
    tab_to("#enhanced")
    page.keyboard.press("Space")
    expect(page.locator("path.extra")).to_have_count(1)
    tab_to(".toggle-trace")
    page.keyboard.press("Enter")
    expect(page.locator(".trace")).to_be_visible()
    tab_to(".next-step")
    for step in nlp.trace(["Ann", "and", "Bob", "left", "."]):
        expect(page.locator(".transition span").first).to_have_text(step.move)
        expect(page.locator(".stack span")).to_have_text(step.stack)
        page.keyboard.press("Enter")
    expect(page.locator(".arcs span")).to_have_count(5)


def test_search_filters_and_highlights(page):
    parse_text(page, "It rains. I ate fish.")
    expect(page.locator("h2")).to_have_text(["It rains.", "I ate fish."])
    search_sentences(page, "pattern { V -[obj]-> O }")
    expect(page.locator("#status")).to_have_text("1 match in 1 of 2 sentences")
    expect(page.locator("rect.highlight + text")).to_have_text(["ate", "fish"])
    search_sentences(page, "pattern { V -[obj")
    expect(page.locator("#search-form .error")).to_be_visible()
    expect(page.locator("#query")).to_have_attribute("aria-invalid", "true")


def test_downloads_equal_the_command_output(page, run_parse_command):
    text = page.input_value("#text")
    for name, options in ("conllu", ["--confidence"]), ("csv", ["--confidence"]), ("svg", []):
        expected = run_parse_command(text, "--format", name, *options)
        assert download_text(page, f"[data-format={name}]") == expected
    assert "telescope" in download_text(page, ".sentence:last-child .save-tree")


def test_files_and_errors_beside_their_cause(page):
    open_file(page, "latin.txt", b"caf\xe9")
    expect(page.locator("#file-error")).to_contain_text("latin.txt is not UTF-8")
    open_file(page, "broken.conllu", b"# a\n1\tword\n")
    expect(page.locator("#text-error")).to_contain_text("text:2: ")
    expect(page.locator(".sentence")).to_have_count(0)
    open_file(page, "SAMPLE.CONLLU", b"\xef\xbb\xbf" + SAMPLE.read_bytes().replace(b"\n", b"\r\n"))
    sentence_count = SAMPLE.read_text("utf-8").count("\n\n")
    expect(page.locator("#status")).to_have_text(f"{sentence_count} sentences")
    expect(page.locator(".error:visible")).to_have_count(0)


def test_markup_stays_text(page):
    text = "<img src=x> </text><script>alert(1)</script> &amp; <b>bold</b>"
    page.select_option("#input-format", "tokens")
    parse_text(page, text)
    expect(page.locator("h2")).to_have_text([text])
    page.click(".toggle-table")
    page.click(".toggle-trace")
    expect(page.locator("td:nth-child(2)")).to_have_text(text.split())
    expect(page.locator(".buffer span").last).to_have_text("<b>bold</b>")
    expect(page.locator("#results :is(img, script, b)")).to_have_count(0)


def test_right_to_left_text_at_phone_width(page):
    page.set_viewport_size({"width": 360, "height": 740})
    words = "הילד הקטן אכל תפוח אדום בגינה של סבתא שלו אתמול בבוקר".split()  # noqa: SIM905
    page.select_option("#input-format", "tokens")
    parse_text(page, " ".join(words))
    expect(page.locator("#text-error")).to_contain_text("seems to be")
    page.select_option("#model", label="English")
    expect(page.locator("h2")).to_have_attribute("dir", "rtl")
    page.click(".toggle-table")
    page.click(".toggle-trace")
    expect(page.locator(".trace")).to_be_visible()
    first, last = (page.locator(".tree").get_by_text(words[i]).bounding_box() for i in (0, -1))
    assert last["x"] < 0 < 180 < first["x"] < 360
    assert page.evaluate("document.documentElement.scrollWidth") == 360


def test_long_text_is_drawn_one_page_at_a_time(page):
    text = "".join(f"She bought {number} books.\n\n" for number in range(1, 5001))
    open_file(page, "long.txt", text.encode())
    expect(page.locator("#status")).to_have_text("5,000 sentences")
    expect(page.locator(".sentence")).to_have_count(20)
    page.click("#next-page")
    expect(page.locator("h2").first).to_have_text("She bought 21 books.")
    search_sentences(page, 'pattern { N [form="4999"] }')
    expect(page.locator("h2")).to_have_text(["She bought 4999 books."])
