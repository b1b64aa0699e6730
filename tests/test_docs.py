import re
import runpy
import shutil

import pytest

import parser
from tests.support import ROOT

PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]


@pytest.mark.parametrize(
    ("page", "expected"),
    [
        ("README.md", "2 ate VERB 0 root"),
        ("docs/python.md", "2 ate VERB 0 root"),
        ("docs/cookbook.md", "committee    thank  the staff"),
        ("docs/enhanced.md", "Rome [(7, 'obl:in')]"),
        ("docs/search.md", "read a book"),
        ("docs/grammars.md", "1\n(NP (Det the) (Adj big) (Adj red) (N box))"),
        ("docs/meaning.md", "Agent(e,Mary)) leave True True"),
        ("docs/graph.md", "[3 0 2]\n[2 0 2]"),
    ],
)
def test_python_examples_run(page, expected, tmp_path, monkeypatch, capsys):
    shutil.copytree(ROOT / "examples", tmp_path / "examples")
    monkeypatch.chdir(tmp_path)
    blocks = re.findall(r"```python\n(.*?)```", (ROOT / page).read_text("utf-8"), re.DOTALL)
    exec("\n".join(blocks), {})
    assert expected in capsys.readouterr().out


def test_links_have_targets():
    links = [
        page.parent / target
        for page in PAGES
        for target in re.findall(r"\]\((?!http)([^)#]+)", page.read_text("utf-8"))
    ]
    assert len(links) > 20
    assert [link for link in links if not link.exists()] == []


def test_api_reference_is_current():
    assert [name for name in parser.__all__ if not getattr(parser, name).__doc__] == []
    script = runpy.run_path(ROOT / "scripts" / "generate_api_reference.py")
    assert script["generate_reference"]() == script["OUTPUT_PATH"].read_text("utf-8"), (
        "run python scripts/generate_api_reference.py"
    )
