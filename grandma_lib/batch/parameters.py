"""Parameters as they were meant, however a command line or a YAML file spelt them."""

import ast
import json
import re
from typing import Any

import yaml  # type: ignore[import-untyped]

from grandma_lib.batch.record import PATH_PARAMETERS
from grandma_lib.core.decoding import text_file
from grandma_lib.core.errors import GrandmaError
from grandma_lib.core.files import existing_path

_VERBATIM = (
    *PATH_PARAMETERS,
    "text",
    "label",
    "group",
    "split",
    "encoding",
    "trees",
    "language",
    "sentence",
)
_LABELS = ("mapping", "labels")  # in these, `yes` and `010` are names
_YAML_WORDS = {"yes": "true", "on": "true", "no": "false", "off": "false"}


def meant(name: str, value: str) -> Any:
    """`false`, `1e-4` and `[1, 2]` as what they spell. Names and paths stay text."""
    if name in _VERBATIM:
        return value
    if re.fullmatch(r"\d{1,3}(,\d{3})+", value):
        raise GrandmaError(
            f"{name} is {value!r}, which could be one number or a list. Write "
            f"{value.replace(',', '')}, or [{value.replace(',', ', ')}]."
        )
    if re.fullmatch("-?[0-9]+", value):
        return int(value)
    try:
        found = ast.literal_eval(
            value.title() if value.lower() in ("true", "false", "none") else value
        )
        json.dumps(found)  # a set is no parameter
    except (ValueError, SyntaxError, TypeError):
        return value
    return found


def read_parameters(file: str) -> dict[str, Any]:
    """A YAML file's parameters. YAML's own reading makes `010` eight, and lets a key come twice."""
    text = text_file(existing_path(file, "file of parameters")).read()
    remedy = "Write a line for each parameter, such as `corpus: reviews.csv`."
    try:
        root = yaml.compose(text, yaml.SafeLoader)
    except yaml.YAMLError as error:
        raise GrandmaError(
            f"{file} is not YAML ({' '.join(str(error).split())}). {remedy}"
        ) from None
    if root is not None and not isinstance(root, yaml.MappingNode):
        raise GrandmaError(f"{file} holds no names with values. {remedy}")
    return {} if root is None else _value(root, file, None)


def _value(node: Any, file: str, name: str | None) -> Any:
    if isinstance(node, yaml.SequenceNode):
        return [_value(item, file, name) for item in node.value]
    if isinstance(node, yaml.MappingNode):
        found = {}
        for key, item in node.value:
            if str(key.value) in found:
                raise GrandmaError(
                    f"{file}, line {key.start_mark.line + 1}: {key.value!r} is given twice. Keep "
                    "one."
                )
            found[str(key.value)] = _value(item, file, name or str(key.value))
        return found
    if node.tag.endswith(":null"):
        return None
    if node.style or name in (*_LABELS, *_VERBATIM):  # in quotes, or a name
        return node.value
    return meant(str(name), _YAML_WORDS.get(node.value.lower(), node.value))
