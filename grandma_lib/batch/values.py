"""Parameters' values: parsing them, validating them, and finding the files that they name."""

import ast
import json
import os
import re
from glob import glob
from pathlib import Path
from typing import Any

import yaml  # type: ignore[import-untyped]

from grandma_lib.batch.parameters import ValueKind, parameter_named
from grandma_lib.core.decoding import text_file
from grandma_lib.core.errors import GrandmaError, choose
from grandma_lib.core.files import existing_path, typed_path, visible_files
from grandma_lib.core.settings import parse_flag, parse_names, without_password
from grandma_lib.text.languages import parse_language

_VERBATIM = (ValueKind.TEXT, ValueKind.PATH, ValueKind.LANGUAGE)
_YAML_FLAGS = {"yes": "true", "on": "true", "no": "false", "off": "false"}


def parse_value(name: str, text: str) -> Any:
    """The value that a piece of text stands for, such as `false`, `1e-4` or `[1, 2]`."""
    if parameter_named(name).kind in _VERBATIM:
        return text
    if re.fullmatch(r"\d{1,3}(,\d{3})+", text):
        raise GrandmaError(
            f"{name} is {text!r}, which could be one number or a list. Write "
            f"{text.replace(',', '')}, or [{text.replace(',', ', ')}]."
        )
    if re.fullmatch("-?[0-9]+", text):  # Python's own syntax refuses 010
        return int(text)
    literal = text.title() if text.lower() in ("true", "false", "none") else text
    try:
        value = ast.literal_eval(literal)
        json.dumps(value)  # the record cannot hold a set, for example
    except (ValueError, SyntaxError, TypeError):
        return text
    return value


def read_yaml(file: str) -> dict[str, Any]:
    """The parameters in a YAML file, with their values parsed as on the command line.

    YAML's own rules would read `010` as eight, and would accept a name that is given twice.
    """
    text = text_file(existing_path(file, "file of parameters")).read()
    remedy = "Write a line for each parameter, such as `corpus: reviews.csv`."
    try:
        root = yaml.compose(text, yaml.SafeLoader)
    except yaml.YAMLError as error:
        cause = " ".join(str(error).split())
        raise GrandmaError(f"{file} is not YAML ({cause}). {remedy}") from None
    if root is None:
        return {}
    if not isinstance(root, yaml.MappingNode):
        raise GrandmaError(f"{file} holds no names with values. {remedy}")
    return _yaml_value(root, file, "")


def _yaml_value(node: Any, file: str, name: str) -> Any:
    """The value of a node that belongs to the parameter `name`. At the root the name is empty."""
    if isinstance(node, yaml.SequenceNode):
        return [_yaml_value(item, file, name) for item in node.value]
    if isinstance(node, yaml.MappingNode):
        mapping = {}
        for key_node, item in node.value:
            key = str(key_node.value)
            if key in mapping:
                line = key_node.start_mark.line + 1
                raise GrandmaError(f"{file}, line {line}: {key!r} is given twice. Keep one.")
            mapping[key] = _yaml_value(item, file, name or key)
        return mapping
    if node.tag.endswith(":null"):
        return None
    is_quoted = bool(node.style)
    if is_quoted or parameter_named(name).kind in (*_VERBATIM, ValueKind.LABELS):
        return node.value
    return parse_value(name, _YAML_FLAGS.get(node.value.lower(), node.value))


def validate_value(name: str, value: Any) -> Any:
    """A value in the form that a notebook's cells expect, however it reached the notebook."""
    if value is None:
        return None
    parameter = parameter_named(name)
    match parameter.kind:
        case ValueKind.PATH:
            return typed_path(value) if is_path(name, value) else value
        case ValueKind.FLAG:
            return parse_flag(name, value)
        case ValueKind.LANGUAGE:
            return parse_language(value)
        case ValueKind.NAMES if parameter.choices:
            choices = parameter.choices()
            singular = name.removesuffix("s")
            return [choose(singular, item, choices) for item in parse_names(name, value)]
        case ValueKind.NAMES if isinstance(value, str):  # a list may also hold functions
            return parse_names(name, value)
    return choose(name, value, parameter.choices()) if parameter.choices else value


def is_path(name: str, value: Any) -> bool:
    """Whether a value is a path, and not a built-in name such as `glove`."""
    parameter = parameter_named(name)
    if parameter.kind is not ValueKind.PATH or not isinstance(value, str):
        return False
    return parameter.choices is None or value not in parameter.choices()


def canonical(name: str, value: Any) -> Any:
    """A value in a form that is equal for all the ways of writing one path."""
    if not is_path(name, value):
        return value
    return os.path.normcase(os.path.realpath(os.path.expanduser(typed_path(value))))


def as_recorded(values: dict[str, Any]) -> dict[str, Any]:
    """Parameters as a record stores them: as JSON, and with no password."""
    recorded = json.loads(json.dumps(values, default=str))
    if isinstance(recorded.get("scheduler"), str):
        recorded["scheduler"] = without_password(recorded["scheduler"])
    return recorded


def input_files(values: dict[str, Any]) -> dict[str, list[str]]:
    """The files that these values name, under the value that names them."""
    files = {}
    for name, value in values.items():
        if not parameter_named(name).affects_results:
            continue
        for item in value if isinstance(value, list) else [value]:
            if isinstance(item, str) and (named := _files_named(name, item)):
                files[item] = named
    return files


def _files_named(name: str, value: str) -> list[str]:
    parameter = parameter_named(name)
    path = os.path.expanduser(typed_path(value))
    if parameter.kind is not ValueKind.PATH:  # in a user's notebook, any parameter may name a file
        return [path] if os.path.isfile(path) else []
    if not is_path(name, value):
        return []
    if os.path.isfile(path):
        return [path]
    if os.path.isdir(path):
        return [str(file) for file in visible_files(Path(path), parameter.files)]
    return [file for file in sorted(glob(path, recursive=True)) if os.path.isfile(file)]
