"""Grandma: does punctuation matter to a sentence representation?

Each name is imported on first use, so importing the package costs nothing.
"""

from importlib import import_module
from typing import Any

__version__ = "0.1.0"

_MODULES = {
    "core.errors": "GrandmaError GrandmaWarning",
    "core.marks": "is_mark",
    "trees.tree": "Tree",
    "trees.brackets": "read_tree read_mrg",
    "trees.diff": "diff",
    "trees.export": "export",
    "trees.search": "search concordance most_changed",
    "data.conditions": "strip CONDITIONS",
    "data.corpus": "Corpus load_corpus load_texts",
    "parsing.parser": "parse parse_all",
    "parsing.readings": "force",
    "learn.inputs": "MODELS",
    "learn.classifier": "Classifier load_model",
    "study.sweep": "sweep train train_each",
    "study.results": "load_runs",
    "study.records": "predictions histories",
    "study.statistics": "compare",
    "study.contrasts": "contrasts summary",
    "study.marks": "plant",
    "study.pairs": "load_pairs",
    "study.probe": "probe",
    "show.exercises": "check",
    "show.notebook": "start",
    "show.explorer": "explore",
}
_HOME = {name: module for module, names in _MODULES.items() for name in names.split()}
__all__ = sorted(_HOME)


def __getattr__(name: str) -> Any:
    if name not in _HOME:
        raise AttributeError(f"module 'grandma_lib' has no attribute {name!r}")
    return getattr(import_module(f"grandma_lib.{_HOME[name]}"), name)


def __dir__() -> list[str]:
    return __all__
