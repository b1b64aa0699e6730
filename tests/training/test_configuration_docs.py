import json
import re

import msgspec
import yaml

from parser.pipeline.config import DEFAULT_CONFIG, load_config
from tests.support import ROOT


def flatten_sections(value, key=""):
    if not isinstance(value, dict):
        return {key: value}
    parts = (flatten_sections(item, f"{key}.{name}".lstrip(".")) for name, item in value.items())
    return {name: item for part in parts for name, item in part.items()}


def read_documented_values():
    """A table has a column `Default`, or a column for each section that has its keys."""
    values, text = {}, (ROOT / "docs" / "configuration.md").read_text("utf-8")
    for table in re.findall(r"(?m)(?:^\|.*\n)+", text):
        header, _, *rows = (
            [cell.strip(" `") for cell in line.split("|")[1:-2]] for line in table.splitlines()
        )
        for key, *cells in rows:
            for section, cell in zip(header[1:], cells, strict=True):
                full_key = key if section == "Default" else f"{section}.{key}"
                values |= flatten_sections(yaml.safe_load(cell), full_key)
    return values


def test_every_key_is_documented_with_the_value_that_train_uses():
    default, biaffine, transformer = (
        json.loads(msgspec.json.encode(load_config(name)))
        for name in (DEFAULT_CONFIG, "biaffine", "transformer")
    )
    default |= {"graph": biaffine["graph"], "transformer": transformer["transformer"]}
    assert read_documented_values() == flatten_sections(default)
