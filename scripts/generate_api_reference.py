"""Write docs/api.md from the docstrings of the names that `parser` exports."""

import annotationlib
import functools
import inspect
import re
from collections.abc import Iterator
from pathlib import Path

import parser

OUTPUT_PATH = Path(__file__).parent.parent / "docs" / "api.md"

_HEADER = """# API reference

Generated from the docstrings by `python scripts/generate_api_reference.py`. Import each name from
`parser`. [Python](python.md) is the introduction.
"""
_SECTION = re.compile(r"^(Args|Attributes|Returns|Yields|Raises):\n((?:    .*\n?)+)", re.MULTILINE)


def format_section(match: re.Match[str]) -> str:
    """Convert one section of a Google-style docstring to Markdown."""
    title = match[1]
    entries = [" ".join(entry.split()) for entry in re.split(r"\n    (?! )", match[2])]
    if title in ("Returns", "Yields"):
        return f"*{title}:* {' '.join(entries)}\n"
    items = (re.sub(r"^([\w.*]+):", r"`\1`:", entry) for entry in entries)
    return f"*{title}:*\n\n" + "".join(f"- {item}\n" for item in items)


def format_docstring(value: object) -> str:
    return _SECTION.sub(format_section, inspect.cleandoc(value.__doc__)).strip()


def format_signature(name: str, function: object) -> str:
    signature = inspect.signature(function, annotation_format=annotationlib.Format.STRING)
    parameters = [
        item for item in signature.parameters.values() if item.name not in ("self", "cls")
    ]
    text = signature.replace(parameters=parameters).format(
        max_width=100 - len(name), quote_annotation_strings=False
    )
    return f"```text\n{name}{text}\n```"


def iterate_blocks(name: str, value: object) -> Iterator[str]:
    """A class member without a docstring is internal."""
    yield f"## {name}"
    if not inspect.isclass(value):
        yield format_signature(name, value)
    yield format_docstring(value)
    for member_name, member in vars(value).items() if inspect.isclass(value) else ():
        is_property = isinstance(member, property | functools.cached_property)
        function = getattr(member, "__func__", member)
        is_public = member_name == "__call__" or not member_name.startswith("_")
        if is_public and (is_property or inspect.isfunction(function)) and function.__doc__:
            yield f"### {name}.{member_name}"
            if not is_property:
                yield format_signature(member_name, function)
            yield format_docstring(function)


def generate_reference() -> str:
    names = sorted(parser.__all__)
    index = " · ".join(f"[{name}](#{name.lower()})" for name in names)
    blocks = (block for name in names for block in iterate_blocks(name, getattr(parser, name)))
    return "\n\n".join([_HEADER.strip(), index, *blocks]) + "\n"


if __name__ == "__main__":
    OUTPUT_PATH.write_text(generate_reference(), "utf-8")
