"""A notebook's parameters: finding them among its variables, and reading them as meant."""

import difflib
from collections.abc import Iterable
from typing import Any

from grandma_lib.batch.record import PATH_PARAMETERS
from grandma_lib.core.errors import choose
from grandma_lib.core.files import typed_path
from grandma_lib.core.settings import SETTING_NAMES, parse_flag, parse_names
from grandma_lib.data.named import CORPORA
from grandma_lib.study.records import SCORES
from grandma_lib.text import languages
from grandma_lib.text.conditions import CONDITIONS

READING = ("text", "label", "group", "mapping", "split", "encoding", "trees", "language", "unit")
_OTHERS = "models conditions encoders controls recompute labels sentence workers scheduler out"
_OTHERS += " score answers threshold corrections"
KNOWN = frozenset([*SETTING_NAMES, *PATH_PARAMETERS, *READING, *_OTHERS.split()])


def refuse_misspelt(namespace: dict[str, Any], names: Iterable[str]) -> None:
    """papermill only warns of a parameter that a notebook does not take, and adds it last."""
    taken = list(names)
    for name in reversed(list(namespace)):
        if name in taken:
            break
        is_plain = isinstance(namespace[name], str | int | float | list | dict)
        if is_plain and difflib.get_close_matches(name, taken, cutoff=0.8):
            choose("parameter", name, taken)


def checked(parameters: dict[str, Any]) -> dict[str, Any]:
    """Parameters as they were meant, however a command line spelt them."""
    found = dict(parameters)
    for name, value in parameters.items():
        if value is None:
            continue
        if name == "models":
            from grandma_lib.learn.models import neural_models  # loads torch

            found[name] = [
                choose("model", one, neural_models()) for one in parse_names(name, value)
            ]
        elif name == "conditions":
            names = parse_names(name, value)
            found[name] = [choose("condition", one, CONDITIONS) for one in names]
        elif name == "encoders" and isinstance(value, str):
            found[name] = parse_names(name, value)
        elif name in ("controls", "recompute"):
            found[name] = parse_flag(name, value)
        elif name == "language":
            found[name] = languages.parse_language(value)
        elif name == "score":
            choose(name, value, SCORES)
        elif name in PATH_PARAMETERS and isinstance(value, str) and value not in CORPORA:
            found[name] = typed_path(value)
    return found
