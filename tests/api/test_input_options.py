import json
import pickle

import pytest

from parser import InputError, Overrides, Parser

DOCUMENTS = {
    "markdown": "# Cats\n\nCall `f(x, y)` **now**.\n\n```\nskip()\n```\n\n- Fish &amp; chips\n",
    "html": "<h1>Cats</h1><p>Call <code>f(x, y)</code> <b>now</b>.</p><script>skip()</script>"
    "<li>Fish &amp; chips",
}
FORMS = [["Cats"], ["Call", "f(x, y)", "now", "."], ["Fish", "&", "chips"]]
SOURCE_TEXTS = ["Cats", "Call", "f(x, y)", "now", ".", "Fish", "&amp;", "chips"]


@pytest.mark.parametrize("input_format", DOCUMENTS)
def test_markup_gives_prose_with_source_offsets(nlp, input_format):
    source = DOCUMENTS[input_format]
    _, empty, document = nlp.pipe([source, "<br>", source], input_format=input_format)
    assert [[word.form for word in sentence] for sentence in document] == FORMS
    assert [source[w.start : w.end] for sentence in document for w in sentence] == SOURCE_TEXTS
    assert (document.text, len(empty), document[2][:2].text) == (source, 0, "Fish &")


@pytest.mark.parametrize(("name", "input_format"), [("a.MD", "markdown"), ("a.html", "html")])
def test_suffix_implies_markup_in_a_file_of_several_chunks(nlp, tmp_path, name, input_format):
    source = f"{DOCUMENTS[input_format]}\n" * 8000
    (tmp_path / name).write_text(source)
    nlp.parse_files(tmp_path / name, output := tmp_path / "out.jsonl")
    lines = output.read_text().splitlines()
    words = [word for line in lines for word in json.loads(line)["words"]]
    assert [source[word["start"] : word["end"]] for word in words] == SOURCE_TEXTS * 8000


def test_overrides_apply_in_python_and_survive_pickling(small_model_path):
    overrides = Overrides(tokens={"gimme": ["gim", "me"]}, lemmas={"data": "datum"})
    nlp = pickle.loads(pickle.dumps(Parser.load(small_model_path, overrides=overrides)))
    (sentence,) = nlp("Gimme the data.")
    assert ([word.form for word in sentence[:2]], sentence[3].lemma) == (["Gim", "me"], "datum")


def test_changed_overrides_invalidate_an_output_directory(cli, small_model_path, tmp_path):
    (text := tmp_path / "a.txt").write_text("We have data.")
    for lemma in "datum", "dataset":
        (path := tmp_path / "overrides.txt").write_text(f"[lemmas]\ndata = {lemma}\n")
        options = "--model", small_model_path, "--overrides", path, "--output-dir", tmp_path / "out"
        assert cli("parse", text, *options)[0] == 0
        assert f"\tdata\t{lemma}\t" in (tmp_path / "out/a.conllu").read_text()


def test_overrides_for_a_missing_stage_are_rejected(model_path):
    with pytest.raises(InputError, match="no lemmatizer"):
        Parser.load(model_path("paper"), overrides=Overrides(lemmas={"a": "b"}))
