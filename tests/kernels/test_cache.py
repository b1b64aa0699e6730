"""The kernel cache, through separate processes."""

import json
import os
import subprocess
import sys

import pytest

from tests.support import FIXTURES, ROOT, SAMPLE

JIT_IMPORT = "from parser.kernels.jit import inlined, kernel\n"
# Each kernel reaches `leaf` in another way.
SOURCES = {
    "__init__": "from .leaf import get_value as reexported_value\n",
    "leaf": JIT_IMPORT
    + """
from typing import NamedTuple
import numpy as np
VALUE = 1
TABLE = np.array([VALUE])
Pair = NamedTuple("Pair", [("first", int), ("second", int)])
@inlined
def get_value(): return 1
@inlined
def call_get_value(): return get_value()
@kernel
def run_inner_kernel(): return 1
""",
    "kernels": JIT_IMPORT
    + """
import example.leaf
from example import leaf, reexported_value
from .leaf import TABLE, VALUE, call_get_value, get_value, run_inner_kernel
lazy from example.leaf import get_value as lazy_value
@kernel
def read_relative(): return get_value()
@kernel
def read_transitive(): return call_get_value()
@kernel
def read_reexported(): return reexported_value()
@kernel
def read_lazy(): return lazy_value()
@kernel
def read_attribute(): return leaf.get_value()
@kernel
def read_dotted_constant(): return example.leaf.VALUE
@kernel
def read_constant(): return VALUE
@kernel
def read_table(): return TABLE[0]
@kernel
def read_kernel(): return run_inner_kernel()
@kernel
def get_first(pair): return pair.first
def read_field(): return get_first(leaf.Pair(1, 2))
""",
}
MAIN = """
import json
from numba.core import event
from example import kernels
with event.install_recorder("numba:compile") as recorder:
    values = [getattr(kernels, name)() for name in dir(kernels) if name.startswith("read_")]
print(json.dumps([values, len(recorder.buffer)]))
"""
READER_COUNT = SOURCES["kernels"].count("def read_")


@pytest.fixture
def run_example(tmp_path):
    """Run the example's kernels in a new process. Returns their one value and a compiled flag."""
    (tmp_path / "example").mkdir()
    for name, source in SOURCES.items():
        (tmp_path / "example" / f"{name}.py").write_text(source)

    def run(preamble="", **variables):
        environment = os.environ | {"NUMBA_CACHE_DIR": str(tmp_path / "cache")} | variables
        environment["PYTHONPATH"] = str(ROOT)
        command = [sys.executable, "-B", "-c", preamble + MAIN]
        result = subprocess.run(
            command, cwd=tmp_path, env=environment, capture_output=True, check=False
        )
        assert result.stderr.decode() == ""
        values, event_count = json.loads(result.stdout)
        assert values == values[:1] * READER_COUNT
        return values[0], event_count > 0

    return run


def replace_text(path, *replacements):
    text = path.read_text()
    for old, new in replacements:
        assert old in text
        text = text.replace(old, new)
    path.write_text(text)


def test_edit_invalidates_cache_through_every_form_of_import(run_example, tmp_path):
    leaf = tmp_path / "example" / "leaf.py"
    assert run_example() == (1, True)
    replace_text(leaf, ("VALUE = 1", "# A comment.\nVALUE = 1"))
    assert run_example() == (1, False)
    replace_text(
        leaf,
        ("VALUE = 1", "VALUE = 2"),
        ("return 1", "return 2"),
        ('("first", int), ("second", int)', '("second", int), ("first", int)'),
    )
    assert run_example() == (2, True)


def test_corrupt_cache_files_are_replaced(run_example, tmp_path):
    run_example()
    # The inner kernel stays cached, so its caller must link against the cached bitcode.
    paths = sorted((tmp_path / "cache" / "kernels").glob("read_*"))
    assert len(paths) == READER_COUNT - 1
    for index, path in enumerate(paths):
        data = path.read_bytes()
        path.write_bytes(
            [b"", data[: len(data) // 2], data[:99] + b"corrupt" + data[106:]][index % 3]
        )
    assert run_example() == (1, True)
    assert run_example() == (1, False)


@pytest.mark.skipif(os.name != "posix", reason="needs a file size limit")
def test_kernels_run_when_cache_writes_fail(run_example, tmp_path):
    size_limit = "import resource; resource.setrlimit(resource.RLIMIT_FSIZE, (100, 100))"
    assert run_example(size_limit) == (1, True)
    assert not list((tmp_path / "cache" / "kernels").iterdir())


def test_kernels_run_when_cache_directory_cannot_be_created(run_example, tmp_path):
    (tmp_path / "cache").touch()
    assert run_example() == (1, True)


def test_disable_jit_variable_is_ignored(run_example):
    assert run_example(NUMBA_DISABLE_JIT="1") == (1, True)


def test_second_process_compiles_nothing(small_model_path):
    command = [sys.executable, "-m", "parser", "parse", "--model", small_model_path, "--confidence"]
    for _ in range(2):
        result = subprocess.run(command, input=b"I ate fish.", capture_output=True, check=True)
    assert b"\tfish\t" in result.stdout
    assert result.stderr == b""


COVERAGE_CHECK = """
import os, sys
from parser import Parser, read_conllu
from parser.cli import main
from parser.kernels.cache import KernelCache
model, text, conllu = sys.argv[1:]
assert main(["compile", "--model", model]) == 0
load_overload = KernelCache.load_overload
def report_load(cache, signature, context):
    print("not precompiled:", cache._dispatcher, signature)
    return load_overload(cache, signature, context)
KernelCache.load_overload = report_load
for path in text, conllu:
    for options in "", "--beam 4 --enhanced", "--retag --confidence", "--n-best 3 --format json":
        arguments = ["parse", path, "--model", model, "--output", os.devnull, *options.split()]
        assert main(arguments) == 0
nlp = Parser.load(model)
for sentence in *nlp("Dogs bark. So do I!"), *nlp.pipe(read_conllu(conllu)), nlp.parse(["Hi"]):
    [(word.lemma, word.head, word.start, word.subtree) for word in sentence]
"""


def test_compile_command_covers_parse_options(small_model_path):
    arguments = small_model_path, FIXTURES / "format1" / "text.txt", SAMPLE
    command = [sys.executable, "-c", COVERAGE_CHECK, *arguments]
    (line,) = subprocess.check_output(command, text=True).splitlines()
    assert line.startswith("compiled the kernels into ")


@pytest.mark.parametrize("name", ["linear", "graph-linear"])
def test_compile_command_accepts_models_without_tokenizer(cli, name):
    assert cli("compile", "--model", FIXTURES / "format1" / f"{name}.model")[0] == 0


def test_compile_command_fails_without_writable_cache(cli, small_model_path, tmp_path, monkeypatch):
    (tmp_path / "file").touch()
    monkeypatch.setattr("numba.config.CACHE_DIR", str(tmp_path / "file"))
    status, output, errors = cli("compile", "--model", small_model_path)
    assert (status, output) == (1, "")
    assert str(tmp_path / "file") in errors
