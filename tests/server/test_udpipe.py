import urllib.parse

import conllu
import pytest

from tests.server.support import ALL_COMPONENTS, TEXT, start_server
from tests.support import SAMPLE


def get_filled_columns(result):
    words = [word for sentence in conllu.parse(result) for word in sentence]
    names = "lemma", "upos", "xpos", "feats", "head", "deprel"
    return [name for name in names if any(word[name] not in (None, "_") for word in words)]


def test_models_lists_components_and_default(client):
    components = list(ALL_COMPONENTS)
    expected = {"models": {"en": components, "cs": components}, "default_model": "en"}
    assert client.send_request("/models").decode_json() == expected
    assert client.send_request("/models", b"").decode_json() == expected


def test_all_request_encodings_give_the_command_output(client, run_parse_command, nlp):
    parts = [f'name="{name}"\r\nContent-Transfer-Encoding: 8bit\r\n\r\n' for name in ALL_COMPONENTS]
    parts += ['name="input"\r\n\r\nconllu', f'name="data"; filename="a.txt"\r\n\r\n\ufeff{TEXT}']
    body = "".join(f"--==1==\r\nContent-Disposition: form-data; {part}\r\n" for part in parts)
    headers = {"Content-Type": 'multipart/form-data; boundary="==1=="'}
    replies = [
        client.send_request(f"/process?tokenizer&tagger&parser&data={urllib.parse.quote(TEXT)}"),
        client.post_form(data=TEXT, model="", **ALL_COMPONENTS),
        client.post_form(data=TEXT, tokenizer="yes", tagger="1", parser="true"),
        client.post_form(data=TEXT, input="tokenizer", tagger="", parser=""),
        client.send_request("/process", f"tokenizer=&tagger=&parser=&data={TEXT}".encode()),
        client.send_request("/process?tokenizer&tagger&parser", f"data={TEXT}".encode()),
        client.send_request("/process", f"{body}--==1==--\r\n".encode(), headers),
    ]
    credits = list(filter(None, [nlp.info()["credit"]]))
    expected = {"model": "en", "acknowledgements": credits, "result": run_parse_command(TEXT)}
    assert [reply.decode_json() for reply in replies] == [expected] * len(replies)


@pytest.mark.parametrize(
    ("components", "expected"),
    [
        ([], []),
        (["tagger"], ["lemma", "upos", "xpos", "feats"]),
        (["parser"], ["head", "deprel"]),
    ],
)
def test_absent_component_predicts_nothing(client, components, expected):
    result = client.process_data(TEXT, tokenizer="", **dict.fromkeys(components, ""))
    assert get_filled_columns(result) == expected


def test_conllu_input_keeps_the_columns_of_absent_components(client, run_parse_command):
    gold = SAMPLE.read_text("utf-8")
    options = "--input-format", "conllu"
    assert client.process_data(gold) == gold
    assert client.process_data(gold, parser="") == run_parse_command(gold, *options)
    retagged = run_parse_command(gold, *options, "--retag")
    assert client.process_data(gold, tagger="", parser="") == retagged
    tagged = client.process_data(gold, tagger="")
    for rows in zip(*map(str.splitlines, (tagged, retagged, gold)), strict=True):
        result_row, retagged_row, gold_row = (row.split("\t") for row in rows)
        assert result_row == retagged_row[:6] + gold_row[6:]


@pytest.mark.parametrize(
    ("fields", "options"),
    [
        ({"tokenizer": "presegmented"}, ["--input-format", "lines"]),
        ({"tokenizer": "ranges"}, ["--offsets"]),
        ({"tokenizer": "ranges;presegmented"}, ["--offsets", "--input-format", "lines"]),
        ({"parser": "beam_search=4"}, ["--beam", "4"]),
    ],
)
def test_options_equal_the_command_options(client, run_parse_command, fields, options):
    assert client.process_data(TEXT, **ALL_COMPONENTS | fields) == run_parse_command(TEXT, *options)


def test_normalized_spaces_keeps_only_standard_items(client):
    result = client.process_data(" Spaces  matter.\n", tokenizer="normalized_spaces;ranges")
    assert [word["misc"] for word in conllu.parse(result)[0]] == [
        {"TokenRange": "1:7"},
        {"SpaceAfter": "No", "TokenRange": "9:15"},
        {"TokenRange": "15:16"},
    ]


@pytest.mark.parametrize(
    ("input_format", "data"),
    [
        ("horizontal", "\ufeffin New\xa0York\r\n\r\n#  don't\tgo\n"),
        ("vertical", "\ufeff\nin\tADP\r\nNew York \r\n\r\n \n#\ndon't\ngo"),
    ],
)
def test_pretokenized_input(client, input_format, data):
    sentences = conllu.parse(client.process_data(data, input=input_format, tagger="", parser=""))
    forms = [[word["form"] for word in sentence] for sentence in sentences]
    assert forms == [["in", "New York"], ["#", "don't", "go"]]
    assert all("newpar" in sentence.metadata and sentence.to_tree() for sentence in sentences)


@pytest.mark.parametrize(
    ("output", "expected"),
    [
        ("horizontal", "I ran .\nWe sat .\nIt is n't\n"),
        ("horizontal=paragraphs", "I ran .\nWe sat .\n\nIt is n't\n"),
        ("vertical", "I\nran\n.\n\nWe\nsat\n.\n\nIt\nis\nn't\n\n"),
        ("plaintext", "I  ran. We sat.\n\nIt isn't"),
        ("plaintext=normalized_spaces", "I ran.\nWe sat.\nIt isn't\n"),
    ],
)
def test_output_formats(client, output, expected):
    data = "I  ran. We sat.\n\nIt isn't"
    assert client.process_data(data, tokenizer="", output=output) == expected
    assert client.process_data("", output=output, **ALL_COMPONENTS) == ""


@pytest.mark.parametrize(
    ("fields", "expected"),
    [
        ({"tokenizer": "joint_with_parsing"}, "'joint_with_parsing' is not supported"),
        ({"tokenizer": "", "tagger": "templates=x"}, "tagger option 'templates'"),
        ({"tokenizer": "", "parser": "single_root=0"}, "parser option 'single_root'"),
        ({"tokenizer": "", "parser": "beam_search=33"}, "from 1 to 32, got 33"),
        ({"tokenizer": "", "parser": "beam_search=wide"}, "got 'wide'"),
        ({"tokenizer": "", "output": "matxin"}, "got 'matxin'"),
        ({"tokenizer": "", "output": "conllu=v1"}, "option 'v1'"),
        ({"input": "generic_tokenizer"}, "got 'generic_tokenizer'"),
        ({"tokeniser": ""}, "got 'tokeniser'"),
        ({"parser": ""}, "add the parameter 'tokenizer'"),
        ({"data": "# a\n1\tword\n"}, "data:2: "),
        ({"tokenizer": "", "data": b"ok\ncaf\xe9"}, "data:2: "),
        ({"tokenizer": "", "model": "english-gum"}, "one of en, cs, got 'english-gum'"),
    ],
)
def test_invalid_request_gets_plain_text_error(client, fields, expected):
    reply = client.post_form(**{"data": "Hello."} | fields)
    assert (reply.status, reply.headers.get_content_type()) == (400, "text/plain")
    assert expected in reply.text


@pytest.mark.parametrize(
    ("content_type", "body", "expected"),
    [
        ("application/x-www-form-urlencoded", b"tokenizer", "'data' is required"),
        ("application/x-www-form-urlencoded", b"a&" * 100, "at most 32 fields"),
        ("application/json", b"{}", "Content-Type must be"),
        ("multipart/form-data", b"text", "malformed"),
        ("multipart/form-data; boundary=b", b"--b\r\nContent-Disposition: form-data", "boundary"),
    ],
)
def test_malformed_body_is_rejected(client, content_type, body, expected):
    reply = client.send_request("/process", body, {"Content-Type": content_type})
    assert (reply.status, expected in reply.text) == (400, True)


def test_model_names_match_as_in_udpipe(client):
    expected = dict.fromkeys(["en", "eng", "English", "english-ewt-ud-2.15-241121"], "en")
    expected |= dict.fromkeys(["cs", "ces", "cze", "czech", "czech-ud-1.2-160523"], "cs")
    assert {
        name: client.post_form(data="", model=name).decode_json()["model"] for name in expected
    } == expected


def test_request_cannot_name_a_path(client, small_model_path):
    for name in str(small_model_path), "../en", "en.model":
        assert "model must be one of en, cs" in client.post_form(data="", model=name).text


def test_first_provided_model_is_the_default(model_directory, small_model_path):
    (corrupt_path := model_directory / "de.model").write_text("corrupt")
    with start_server(small_model_path, "cs") as client:
        models = client.send_request("/models").decode_json()
        reply = client.post_form(data="", model="de")
    corrupt_path.unlink()
    assert list(models["models"]) == ["english-small", "cs", "de", "en"]
    assert (models["default_model"], models["models"]["de"]) == ("english-small", [])
    assert (reply.status, "de.model" in reply.text) == (400, True)


def test_language_is_checked_only_without_a_model_name(client):
    data = "Der Hund läuft schnell über die Straße und sucht seinen Knochen im Garten."
    reply = client.post_form(data=data, **ALL_COMPONENTS)
    assert reply.status == 400
    assert "seems to be German" in reply.text
    assert reply.text.endswith("or model=en to parse it as English\n")
    assert "\troot\t" in client.process_data(data, model="en", **ALL_COMPONENTS)
