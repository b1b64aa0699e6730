"""Parses YAML safely, and reports every failure as an InputError with a line number."""

from typing import Any

import yaml

from parser.errors import InputError, Location


class _Loader(yaml.SafeLoader):
    def construct_object(self, node: yaml.Node, deep: bool = False) -> Any:
        try:
            value = super().construct_object(node, deep)
            if isinstance(value, str):
                value.encode()  # Rejects an escaped surrogate.
        # PyYAML passes on whatever its conversion of a scalar raises.
        except ValueError, LookupError, ArithmeticError, AttributeError:
            problem = f"{node.value!r:.40} is not a valid {node.tag.rpartition(':')[2]}"
            raise yaml.MarkedYAMLError(problem=problem, problem_mark=node.start_mark) from None
        return value


def _construct_string(loader: _Loader, node: yaml.ScalarNode) -> Any:
    return loader.construct_scalar(node)


# No setting is a date, so a scalar that looks like one is a string.
_Loader.add_constructor("tag:yaml.org,2002:timestamp", _construct_string)


def parse_yaml(text: str, name: str) -> Any:
    """Return the value of the YAML document `text`. Errors are located in the file `name`."""
    return parse_yaml_with_nodes(text, name)[0]


def parse_yaml_with_nodes(text: str, name: str) -> tuple[Any, yaml.Node | None]:
    """Also return the document's root node, which has the line numbers and duplicate keys."""
    try:
        # Composed separately, because constructing the value merges `<<` keys into the nodes.
        return yaml.load(text, _Loader), yaml.compose(text, _Loader)
    except yaml.MarkedYAMLError as error:
        problem, line = error.problem, error.problem_mark and error.problem_mark.line + 1
    except yaml.reader.ReaderError as error:
        problem = f"the character U+{error.character:04X} is not allowed"
        line = text.count("\n", 0, error.position) + 1
    except RecursionError:
        problem, line = "nested too deeply", None
    except (ValueError, OverflowError) as error:
        problem, line = f"invalid escape sequence or directive ({error})", None
    raise InputError(f"not YAML: {problem}", Location(name, line or None))
