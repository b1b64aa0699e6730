import re
import shutil
import subprocess
from xml.etree import ElementTree

import pytest
from hypothesis import given

from parser import InputError
from parser.display.arcs import DiagramEdge, DiagramNode
from parser.display.latex import to_latex_document, to_tikz_dependency
from parser.display.svg import draw_arcs, to_svg
from tests.support import sentence_of, trees


def get_text_positions(svg):
    return {
        node.text: float(node.get("x"))
        for node in ElementTree.fromstring(svg).iterfind(".//{*}text")
    }


def test_terminal_diagram_shows_crossing_arcs():
    assert sentence_of([3, 0, 2, 2]).to_tree().splitlines() == [
        "    ╭───▶ r1  X  w1",
        "╶─┬─┼─┬─▶ r2  X  w2",
        "  │ ╰─┴─▶ r3  X  w3",
        "  ╰─────▶ r4  X  w4",
    ]


@given(trees())
def test_an_svg_has_each_word_in_order_and_each_label_between_its_words(heads):
    positions = get_text_positions(sentence_of(heads).to_svg())
    words = [positions[f"w{word}"] for word in range(1, len(heads) + 1)]
    assert words == sorted(words)
    for word, head in enumerate(heads, 1):
        ends = sorted([words[word - 1], words[(head or word) - 1]])
        assert ends[0] <= positions[f"r{word}"] <= ends[1]


def test_right_to_left_text_starts_on_the_right(nlp):
    positions = get_text_positions(nlp.parse(["אני", "אוכל", "דג"])._repr_svg_())
    assert positions["אני"] > positions["אוכל"] > positions["דג"]


def test_markup_and_control_characters_are_escaped(nlp):
    document = nlp("<script>alert(1)</script> &amp; ]]> \x1b[2J", input_format="tokens")
    assert {"<script>alert(1)</script>", "&amp;", "]]>"} < get_text_positions(
        document.to_svg()
    ).keys()
    assert "<script>" not in document.to_html()
    assert "\x1b" not in document.to_tree()


def test_sentence_over_word_limit_is_rejected(nlp):
    with pytest.raises(InputError, match="supports at most 2,000"):
        nlp.parse(["a"] * 2001).to_tree()


NODES = [
    DiagramNode("She", "PRON", 2, "nsubj"),
    DiagramNode("sang", "VERB", 0, "root"),
    DiagramNode("and", "CCONJ", 4, "cc"),
    DiagramNode("left", "VERB", 2, "conj"),
]
EXTRA_EDGES = [DiagramEdge(4, 1, "nsubj:shared"), DiagramEdge(0, 2, "root")]
SPECIAL_FORMS = [r"\input{x}", "a&b", r"\&", "[1]", "|x|", "50%", "$_^#~", "--", "}{", "<<", "é"]


def test_highlights_uncertain_arcs_and_extra_edges():
    drawing = draw_arcs(NODES, highlighted_ids={4}, uncertain_ids={2, 3}, extra_edges=EXTRA_EDGES)
    root = ElementTree.fromstring(to_svg([drawing]))
    texts = {node.text: node for node in root.iterfind(".//{*}text")}
    (box,) = root.iterfind(".//*[@class='highlight']")
    center = float(box.get("x")) + float(box.get("width")) / 2
    assert center == pytest.approx(float(texts["left"].get("x")), abs=1)
    assert root.find(".//*[@class='uncertain']").get("d").count("M") == 2
    assert root.find(".//*[@class='extra']").get("d").count("M") == 1
    assert float(texts["PRON"].get("y")) < float(texts["nsubj:shared"].get("y")) < drawing.height


def test_latex_has_one_command_per_edge():
    source = to_tikz_dependency(NODES, extra_edges=EXTRA_EDGES)
    assert sorted(re.findall(r"\\dep(?:edge|root)\[.*?\](.*)", source)) == [
        *["{2}{1}{nsubj}", "{2}{4}{conj}", "{2}{root}", "{4}{1}{nsubj:shared}", "{4}{3}{cc}"]
    ]
    assert source.count("edge below") == 1


def test_latex_wider_than_the_tex_limit_is_rejected():
    with pytest.raises(InputError, match="too large for LaTeX"):
        to_tikz_dependency([DiagramNode("word", "X", None, "")] * 1000)


@pytest.mark.skipif(
    not (shutil.which("pdflatex") and shutil.which("pdftotext")),
    reason="needs pdflatex with tikz-dependency, and pdftotext",
)
def test_latex_compiles_and_prints_special_characters(tmp_path):
    nodes = [DiagramNode(form, form, index, form) for index, form in enumerate(SPECIAL_FORMS)]
    figures = map(to_tikz_dependency, [NODES, nodes])
    (tmp_path / "a.tex").write_text("".join(to_latex_document(figures)), "utf-8")
    for command in ["pdflatex", "-halt-on-error", "a.tex"], ["pdftotext", "-raw", "a.pdf"]:
        subprocess.run(command, cwd=tmp_path, check=True, capture_output=True)
    _, page, _ = (tmp_path / "a.txt").read_text("utf-8").split("\f")
    assert all(page.count(form) >= 3 for form in SPECIAL_FORMS)


def test_latex_escapes_special_characters():
    source = to_tikz_dependency([DiagramNode(r"\input{a&b}%", "[", 0, "x_y")])
    assert r"\textbackslash{}input\{a\symbol{38}b\}\% \\" in source
    assert r"{[}" in source
    assert r"{x\_y}" in source
