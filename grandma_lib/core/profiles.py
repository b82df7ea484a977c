"""Every setting of an experiment, and the three profiles that fill them in."""

import math
import numbers
import re
from dataclasses import dataclass, fields, replace
from os import PathLike, fspath, path
from typing import Any

from grandma_lib.core.errors import GrandmaError, choose, whole_number
from grandma_lib.core.hub import BERT_BASE, MINILM

MAX_WORDS = 128
RECIPE_NAMES = ["plain", "steady"]  # `learn/recipes.py` says what each does


@dataclass(frozen=True)
class Settings:
    """The defaults are the paper profile's."""

    profile: str = "paper"
    rows: int | None = None  # the notebooks' sample of a corpus
    splits: int = 10
    seed: int = 0
    margin: float = 0.01
    parser: str = "masc"
    vectors: str = "glove"
    encoder: str = BERT_BASE
    finetune: bool = False
    freeze_vectors: bool = False
    closing: bool = False  # closing brackets in the traversal
    spaced_tokens: bool = False  # the hub's encoder reads "is n't", as in models of format 1
    text_size: int = 256
    tree_size: int = 128
    fusion_size: int = 512  # and the classifier's first layer
    hidden_size: int = 128  # the classifier's second layer
    recipe: str = "steady"  # or "plain", the paper's
    dropout: float = 0.3
    batch_size: int = 32
    epochs: int = 8
    patience: int = 2
    lr: float = 1e-3
    encoder_lr: float = 2e-5

    def places(self) -> dict[str, str]:
        """The vectors, parser and encoder, named so that they are found from any working folder."""
        found = {}
        for kind in ("vectors", "parser", "encoder"):
            name = getattr(self, kind)
            built_in = any(name == getattr(profile, kind) for profile in PROFILES.values())
            found[kind] = path.realpath(name) if path.exists(name) and not built_in else name
        return found

    def departures(self) -> list[str]:
        """How these settings differ from the paper's, a phrase each."""
        paper = Settings()
        stated = "splits vectors encoder text_size tree_size fusion_size hidden_size".split()
        found = [
            f"{name} is {getattr(self, name)} (paper: {getattr(paper, name)})"
            for name in stated
            if getattr(self, name) != getattr(paper, name)
        ]
        if not self.finetune:
            found.append("BERT is frozen (paper: fine-tuned when joined to the tree)")
        return [*found, f"trees come from the benepar parser {self.parser} (paper: “spaCy”)"]


_CLASS = Settings(
    profile="class",
    rows=4000,
    splits=5,
    vectors="minilm",
    encoder=MINILM,
    text_size=64,
    tree_size=32,
    fusion_size=128,
    hidden_size=32,
    epochs=6,
    lr=2e-3,
)
_SMOKE = replace(
    _CLASS,
    profile="smoke",
    rows=200,
    splits=2,
    text_size=8,
    tree_size=8,
    fusion_size=16,
    hidden_size=8,
    epochs=2,
)
PROFILES = {"smoke": _SMOKE, "class": _CLASS, "paper": Settings()}
SETTING_NAMES = [field.name for field in fields(Settings)]


def settings_for(profile: str = "class", **changes: Any) -> Settings:
    """A profile with some settings changed. None leaves a setting as the profile has it."""
    base = PROFILES[choose("profile", profile, PROFILES)]
    for name in changes:
        choose("setting", name, SETTING_NAMES)
    checked = {name: _checked(name, value) for name, value in changes.items() if value is not None}
    return replace(base, **checked)


def as_flag(name: str, value: object) -> bool:
    """A yes or no, however a command line spelt it."""
    spellings = {"true": True, "yes": True, "1": True, "false": False, "no": False, "0": False}
    if str(value).lower() not in spellings:
        raise GrandmaError(f"{name} is {value!r}; give true or false.")
    return spellings[str(value).lower()]


def as_names(name: str, value: object) -> list[str]:
    """A list of distinct names, from a list or from "a,b" or "['a', 'b']"."""
    if isinstance(value, str):
        value = [part.strip("'\"") for part in value.strip("[]() ").replace(",", " ").split()]
    if not isinstance(value, list | tuple) or not value:
        raise GrandmaError(f"{name} is {value!r}; give one or more names, separated by commas.")
    return list(dict.fromkeys(map(str, value)))


def assigned_names(cell: str) -> list[str]:
    """The names that a notebook's parameters cell sets."""
    return list(dict.fromkeys(re.findall(r"(?m)^([^\W\d]\w*) *(?::[^=\n]+)?=(?!=)", cell)))


def _checked(name: str, value: Any) -> Any:
    default = getattr(_CLASS, name)
    if isinstance(default, bool):
        return as_flag(name, value)
    if name == "recipe":
        return choose(name, value, RECIPE_NAMES)
    if isinstance(default, str):
        if not isinstance(value, str | PathLike):
            raise GrandmaError(f"{name} is {value!r}; give a name or a path.")
        return fspath(value)
    if name == "rows" and value == "all":
        return None
    try:
        number = float(value) if isinstance(value, str) else value
    except ValueError:
        raise GrandmaError(f"{name} is {value!r}; give a number.") from None
    if isinstance(default, int):
        number = int(number) if isinstance(number, float) and number.is_integer() else number
        return whole_number(name, number, least=0 if name == "seed" else 1)
    least = 0.0 if name in ("dropout", "margin") else math.ulp(0)
    if not isinstance(number, numbers.Real) or not least <= float(number) < 1:
        raise GrandmaError(f"{name} is {value!r}; give a number between 0 and 1.")
    return float(number)
