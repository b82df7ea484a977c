"""The table of notebook parameters, which the command line, the record and `gl.start` all use.

A notebook declares a parameter with a line in its parameters cell. The parameter needs a line here
only if it is more than a plain value. `values.py` converts the values.
"""

from collections.abc import Callable, Collection
from enum import Enum, auto
from typing import NamedTuple

from grandma_lib.batch.loader_options import LOADER_PARAMETERS
from grandma_lib.core.settings import GIVEN, PARSERS
from grandma_lib.data.named import CORPORA
from grandma_lib.study.records import SCORES
from grandma_lib.text.conditions import CONDITIONS


class ValueKind(Enum):
    """How a parameter's value is written."""

    PLAIN = auto()  # a number, true or false, a list, or else text
    TEXT = auto()  # text, even if it looks like a number
    PATH = auto()  # a file, a folder or a pattern
    LABELS = auto()  # plain, except that in YAML `yes` and `010` are the names of labels
    NAMES = auto()  # a list, which may be written "a,b"
    FLAG = auto()
    LANGUAGE = auto()


class Parameter(NamedTuple):
    """What the library needs to know about a parameter."""

    kind: ValueKind = ValueKind.PLAIN
    choices: Callable[[], Collection[str]] | None = None  # for a path: the names that are not paths
    files: str = "*"  # which files it reads, if its value is a folder
    makes_report: bool = False  # giving it turns a lesson into a report on the user's material
    is_external: bool = False  # it names a user's code or a hub model, which may change unnoticed
    affects_results: bool = True


def _models() -> Collection[str]:
    from grandma_lib.learn.models import neural_models  # loads torch

    return neural_models()


# The loader's parameters are text, unless they have a line of their own.
PARAMETERS = dict.fromkeys(LOADER_PARAMETERS, Parameter(ValueKind.TEXT)) | {
    "corpus": Parameter(ValueKind.PATH, lambda: CORPORA, makes_report=True),
    "mapping": Parameter(ValueKind.LABELS),
    "language": Parameter(ValueKind.LANGUAGE),
    "unit": Parameter(),
    "parser": Parameter(ValueKind.PATH, lambda: (*PARSERS, GIVEN)),
    "sentence": Parameter(ValueKind.TEXT),
    "vectors": Parameter(ValueKind.PATH, lambda: ("glove", "minilm", "multilingual")),
    "encoder": Parameter(ValueKind.PATH, is_external=True),
    "models": Parameter(ValueKind.NAMES, _models),
    "conditions": Parameter(ValueKind.NAMES, lambda: CONDITIONS),
    "score": Parameter(choices=lambda: SCORES),
    "controls": Parameter(ValueKind.FLAG),
    "encoders": Parameter(ValueKind.NAMES, is_external=True),
    "items": Parameter(ValueKind.PATH),
    "pairs": Parameter(ValueKind.PATH),
    "recompute": Parameter(ValueKind.FLAG),
    "runs": Parameter(ValueKind.PATH, files="*runs.csv", makes_report=True),
    "examples": Parameter(ValueKind.PATH, lambda: CORPORA),
    "model": Parameter(ValueKind.PATH, makes_report=True, is_external=True),
    "labels": Parameter(ValueKind.LABELS),
    "workers": Parameter(affects_results=False),
    "scheduler": Parameter(affects_results=False),
    "out": Parameter(affects_results=False),
}


def parameter_named(name: str) -> Parameter:
    """A parameter's line in the table. One that has no line is a plain value."""
    return PARAMETERS.get(name, Parameter())
