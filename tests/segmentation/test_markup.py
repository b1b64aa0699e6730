import html

import pytest
from hypothesis import example, given
from hypothesis import strategies as st

from parser import InputError
from parser.segmentation.batch_builder import Numbering
from parser.segmentation.markup_html import extract_html_prose
from parser.segmentation.markup_markdown import extract_markdown_prose
from tests.segmentation.support import create_segmenter, get_row_forms

MARKDOWN = """\
---
title: Skipped
---
# The *first* heading #

Read [the guide](the/guide.md "the title") and the **FAQ**,
then run `pip install x` &amp; wait\\!  
![logo](logo.png) See <https://example.org/a%20b>.[^1]

```python
print("skipped")
```

> 1. Quoted
>    item
> 2. [x] Done <b>now</b><!-- skipped -->

| Name | Value |
|---|---|
| Name | a \\| b |

<details><summary>More
text</summary><script>skipped()</script></details>

    skipped = True
"""  # noqa: W291
HTML = """<!DOCTYPE html>
<html><head><title>A page</title><style>p { color: red }</style></head>
<BODY><h1>Caf&eacute; &#x26; AT&T</h1>
<p>It is <em>very</em>
   good.<br>Run <code>ls <b>-l</b></code>.<p>Next<!-- skipped -->
<pre><code>skipped()</code></pre><script>if (a < b) "<p>"</script>
<ul><li>One<li>Two</ul>
"""
FRAGMENTS = [
    *"*_`[]()<>|\\&#!- \t\n\r\0é😀",
    *["\n\n", "\r\n", "> ", "1. ", "word", "```", "&amp;", "&#65;", "&x", "<p>", "</p>", "<code>"],
    *["<br>", "<!--", "-->", "<script>", "</script>", "|a|b|\n|-|-|\n", "](x)", "<a:b>", "<div>"],
]
SOURCES = st.lists(st.sampled_from(FRAGMENTS), max_size=30).map("".join)


def get_source_text(source, prose, text):
    start = prose.text.index(text)
    return source[prose.source_spans[start, 0] : prose.source_spans[start + len(text) - 1, 1]]


@pytest.mark.parametrize(("prefix", "line_break"), [("", "\n"), ("\ufeff", "\r\n")])
def test_markdown_prose_omits_markup_and_code_blocks(prefix, line_break):
    source = prefix + MARKDOWN.replace("\n", line_break)
    prose = extract_markdown_prose(source)
    assert prose.text.split("\n\n") == [
        "The first heading",
        "Read the guide and the FAQ, then run pip install x & wait!\nSee https://example.org/a%20b.",
        *["Quoted item", "Done now", "Name", "Value", "Name", "a | b", "More text"],
    ]
    assert (
        get_source_text(source, prose, "guide and the")
        == 'guide](the/guide.md "the title") and the'
    )
    assert get_source_text(source, prose, "& wait!") == "&amp; wait\\!"
    assert (
        get_source_text(source, prose, "Value\n\nName")
        == source[source.index("Value") : source.index(" | a")]
    )
    assert [prose.text[start:end] for start, end in prose.code_spans] == ["pip install x"]


@pytest.mark.parametrize(("prefix", "line_break"), [("", "\n"), ("\ufeff", "\r\n")])
def test_html_prose_omits_markup_scripts_and_styles(prefix, line_break):
    source = prefix + HTML.replace("\n", line_break)
    prose = extract_html_prose(source)
    assert prose.text.split("\n\n") == [
        "A page",
        "Café & AT&T",
        "It is very good.\nRun ls -l.",
        "Next",
        "One",
        "Two",
    ]
    assert get_source_text(source, prose, "Café") == "Caf&eacute;"
    assert [prose.text[start:end] for start, end in prose.code_spans] == ["ls -l"]


@pytest.mark.parametrize("extract_prose", [extract_markdown_prose, extract_html_prose])
@given(source=SOURCES)
@example(source="> <div>\r\n>  indented")
def test_each_prose_character_maps_to_its_source(extract_prose, source):
    prose, previous_start = extract_prose(source), 0
    for character, (start, end) in zip(prose.text, prose.source_spans.tolist(), strict=True):
        assert previous_start <= start <= end <= len(source)
        original, previous_start = source[start:end], start
        if not character.isspace():
            assert character in original + html.unescape(original).replace("\0", "\ufffd")


@pytest.mark.parametrize("tag", ["script", "pre", "select", "textarea", "svg", "math", "code"])
def test_tag_mentioned_in_markdown_is_a_token(tag):
    prose = extract_markdown_prose(f"Put it in <{tag}> tags.\n\nThe end.</{tag}>")
    assert prose.text == f"Put it in <{tag}> tags.\n\nThe end."
    assert [prose.text[start:end] for start, end in prose.code_spans] == [f"<{tag}>"]


def test_unclosed_element_ends_with_its_block():
    assert extract_html_prose("<p>One.<math><mi>x</mi></p><p>Two.</p>").text == "One.\n\nTwo."
    assert extract_markdown_prose("<svg>\n<text>x</text>\n\nTwo.").text == "Two."


def test_deeply_nested_markdown_is_complete_or_rejected():
    def create_list(depth):
        return "".join("  " * level + "- item\n" for level in range(depth)) + "\nThe end."

    assert extract_markdown_prose(create_list(45)).text == "item\n\n" * 45 + "The end."
    assert extract_markdown_prose(">" * 90 + " Quoted.").text == "Quoted."
    for source in create_list(50), ">" * 100 + " Quoted.":
        with pytest.raises(InputError, match="fewer than 100 levels"):
            extract_markdown_prose(source)


def test_inline_code_is_one_token(nlp):
    prose = extract_markdown_prose("Café: run `a.b(c, d)`, not x`y`z.\n\nUse `é. B`.")
    segmenter, forms = create_segmenter(nlp), []
    second_block = prose.text.index("Use")
    for start, end in (0, second_block), (second_block, len(prose.text)):
        chunk = prose.text[start:end]
        spans = prose.get_code_byte_spans(start, chunk)
        forms += get_row_forms(
            segmenter.segment_batch([chunk.encode()], "text", Numbering(), spans)
        )
    assert forms == [
        ["Café", ":", "run", "a.b(c, d)", ",", "not", "x", "y", "z", "."],
        ["Use", "é. B", "."],
    ]
