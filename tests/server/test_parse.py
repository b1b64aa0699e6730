import json
from concurrent.futures import ThreadPoolExecutor

import pytest

from parser.corpus.chunking import TEXT_CHUNK_BYTES
from parser.server import limits
from tests.server.support import ALL_COMPONENTS, SENTENCES, TEXT


def decode_json_lines(text):
    return list(map(json.loads, text.splitlines()))


def test_options_equal_the_command_options(client, run_parse_command):
    flags = "confidence", "enhanced", "offsets", "retag"
    reply = client.post_json(text=TEXT, beam=4, input_format="lines", **dict.fromkeys(flags, True))
    options = ["--format=json", "--beam=4", "--input-format=lines", *(f"--{f}" for f in flags)]
    expected = decode_json_lines(run_parse_command(TEXT, *options))
    assert reply.decode_json() == {"model": "en", "sentences": expected}


@pytest.mark.parametrize("output_format", ["conllu", "csv", "tsv", "svg", "html"])
def test_formats_equal_the_command_formats(client, run_parse_command, output_format):
    result = client.post_json(text=TEXT, format=output_format).decode_json()["result"]
    assert result == run_parse_command(TEXT, "--format", output_format)


def test_texts_equal_json_lines_input(client, run_parse_command):
    texts = [TEXT, "", "Dogs bark."]
    records = "".join(json.dumps({"text": text}) + "\n" for text in texts)
    output = run_parse_command(records, file_name="texts.jsonl")
    expected = [record["cubeparse"] for record in decode_json_lines(output)]
    assert client.post_json(texts=texts).decode_json()["documents"] == expected
    assert list(map(len, expected)) == [3, 0, 1]


def test_empty_input_gives_empty_result(client):
    assert client.post_json(text=" \n").decode_json()["sentences"] == []
    assert client.post_json(texts=[]).decode_json()["documents"] == []


def test_input_of_several_chunks_equals_the_command(client, run_parse_command):
    paragraph = " ".join(SENTENCES) + "\n\n"
    text = paragraph * (TEXT_CHUNK_BYTES // len(paragraph) + 2)
    result = client.process_data(text, **ALL_COMPONENTS | {"tokenizer": "ranges"})
    assert result.splitlines() == run_parse_command(text, "--offsets").splitlines()


def test_concurrent_clients_get_the_command_output(client, run_parse_command):
    texts = [" ".join([f"Item {index}.", *SENTENCES[index % 7 :][:9]]) for index in range(64)]
    expected = [
        run_parse_command(text, f"--beam={1 + index % 2}") for index, text in enumerate(texts)
    ]

    def send_requests(index):
        assert client.post_form(data="1\tbroken\n", parser="").status == 400
        reply = client.post_json(text=texts[index], beam=1 + index % 2, format="conllu")
        return reply.decode_json()["result"]

    with ThreadPoolExecutor(64) as pool:
        assert list(pool.map(send_requests, range(64))) == expected


@pytest.mark.parametrize(
    ("fields", "expected"),
    [
        ({}, "exactly one of text and texts"),
        ({"text": "a", "texts": []}, "exactly one of text and texts"),
        ({"text": 1}, "$.text"),
        ({"text": "\ud800"}, "invalid request body"),
        ({"text": "a", "width": 2}, "unknown field `width`"),
        ({"text": "a", "beam": 33}, "beam must be an integer from 1 to 32, got 33"),
        ({"text": "a", "format": "svg", "offsets": True}, "use format=conllu"),
        ({"text": "1\ta\t_\t_\t_\t_\t_\t_\t_\t_\n"}, "give input_format=conllu"),
        ({"texts": ["a"], "input_format": "conllu"}, "texts cannot have"),
    ],
)
def test_invalid_request_gets_json_error(client, fields, expected):
    reply = client.post_json(**fields)
    assert reply.status == 400
    assert expected in json.loads(reply.text)["error"]


@pytest.mark.parametrize("output_format", ["json", "csv", "conllu"])
def test_result_size_is_limited(client, monkeypatch, output_format):
    monkeypatch.setattr(limits, "MAX_RESULT_BYTES", 100)
    reply = client.post_json(text=TEXT, format=output_format)
    assert (reply.status, "a result may have at most" in reply.text) == (400, True)


def test_openapi_describes_the_running_endpoints(client):
    description = client.send_request("/openapi.json").decode_json()
    schemas = description["components"]["schemas"]
    for path, method, reply in [
        ("/parse", "post", client.post_json(text="Hello.")),
        ("/process", "post", client.post_form(data="")),
        ("/models", "get", client.send_request("/models")),
        ("/health", "get", client.send_request("/health")),
    ]:
        content = description["paths"][path][method]["responses"]["200"]["content"]
        schema = schemas[content["application/json"]["schema"]["$ref"].rpartition("/")[2]]
        assert set(schema["required"]) <= reply.decode_json().keys() <= schema["properties"].keys()
