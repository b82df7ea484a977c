"""Every setting of an experiment, and the three profiles that fill them in."""

import math
import numbers
import re
from dataclasses import dataclass, fields, replace
from importlib import metadata
from os import PathLike, fspath
from typing import Any

from grandma_lib import __version__
from grandma_lib.core.errors import GrandmaError, choose, whole_number
from grandma_lib.core.hub import BERT_BASE, MINILM, MULTILINGUAL

# Part of every run's key and settings: raise it when the same settings would compute otherwise.
ARITHMETIC = 2
PAPER_WORDS = 128  # how much of a text the paper's models read
TOKEN_RULES = 2  # `text/scanner.py` says what the first rules did otherwise
SCHEDULER_VARIABLE = "GRANDMA_SCHEDULER"  # hands a kernel the address, with its password
PARSERS = ("base", "masc")  # the package's own: the accurate one, and the quick one
GIVEN = "given"  # as a parser: the corpus's own trees
RECIPE_NAMES = ["plain", "steady"]  # `learn/recipes.py` says what each does


@dataclass(frozen=True)
class Settings:
    """The defaults are the paper profile's."""

    profile: str = "paper"
    rows: int | None = None  # the notebooks' sample of a corpus
    splits: int = 10
    seed: int = 0
    margin: float = 0.01
    max_words: int | None = PAPER_WORDS  # None reads whole texts
    token_rules: int = TOKEN_RULES  # 1 in the published study, and in models of formats 1 and 2
    language: str = "en"  # a sweep takes its corpus's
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
    negative_slope: float = 0.0  # of the classifier's activation: 0 is a ReLU, more a leaky ReLU
    recipe: str = "steady"  # or "plain", the paper's
    dropout: float = 0.3
    batch_size: int = 32
    epochs: int = 8
    patience: int = 2
    warmup_steps: int = 0  # an epoch that ends before this step is kept only if it is the last
    lr: float = 1e-3
    encoder_lr: float = 2e-5

    def departures(self) -> list[str]:
        """How these settings differ from the paper's, a phrase each."""
        paper = Settings()
        stated = (
            "splits max_words vectors encoder text_size tree_size fusion_size hidden_size".split()
        )
        found = [
            f"{name} is {getattr(self, name) or 'all'} (paper: {getattr(paper, name)})"
            for name in stated
            if getattr(self, name) != getattr(paper, name)
        ]
        if not self.finetune:
            found.append("BERT is frozen (paper: fine-tuned when joined to the tree)")
        source = "the corpus" if self.parser == GIVEN else f"the benepar parser {self.parser}"
        return [*found, f"trees come from {source} (paper: “spaCy”)"]


_CLASS = Settings(
    profile="class",
    rows=4000,
    splits=5,
    max_words=None,
    vectors="minilm",
    encoder=MINILM,
    text_size=64,
    tree_size=32,
    fusion_size=128,
    hidden_size=32,
    negative_slope=0.1,  # with a plain ReLU, a whole layer sometimes dies and stays at chance
    epochs=6,
    warmup_steps=50,  # a few dozen validation texts can make an untrained network look best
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
    negative_slope=0.0,
    warmup_steps=0,
    epochs=2,
)
PROFILES = {"smoke": _SMOKE, "class": _CLASS, "paper": Settings()}
SETTING_NAMES: list[str] = [field.name for field in fields(Settings)]


def settings_for(profile: str = "class", **changes: Any) -> Settings:
    """A profile with some settings changed. None leaves a setting as the profile has it."""
    base = PROFILES[choose("profile", profile, PROFILES)]
    for name in changes:
        choose("setting", name, SETTING_NAMES)
    checked = {name: _checked(name, value) for name, value in changes.items() if value is not None}
    if checked.get("language", "en") != "en":
        base = replace(base, vectors="multilingual", encoder=MULTILINGUAL)
    return replace(base, **checked)


def versions() -> dict[str, str]:
    """Ours, and those of the packages that a result depends on."""
    packages = ["torch", "transformers", "spacy", "benepar", "scikit-learn", "numpy"]
    return {"grandma": __version__} | {name: metadata.version(name) for name in packages}


def without_password(address: str) -> str:
    """An address less the user's name and password, and any query, which may hold a token."""
    return re.sub(r"^(\w+://)?.*@|\?.*", lambda found: found[1] or "", address)


def parse_flag(name: str, value: object) -> bool:
    """A yes or no, however a command line spelt it."""
    spellings = {"true": True, "yes": True, "1": True, "false": False, "no": False, "0": False}
    if str(value).lower() not in spellings:
        raise GrandmaError(f"{name} is {value!r}; give true or false.")
    return spellings[str(value).lower()]


def parse_names(name: str, value: object) -> list[str]:
    """A list of distinct names, from a list or from "a,b" or "['a', 'b']"."""
    if isinstance(value, str):
        value = [part.strip("'\"") for part in value.strip("[]() ").replace(",", " ").split()]
    if not isinstance(value, list | tuple) or not value:
        raise GrandmaError(f"{name} is {value!r}; give one or more names, separated by commas.")
    return list(dict.fromkeys(map(str, value)))


def _checked(name: str, value: Any) -> Any:
    default = PAPER_WORDS if name == "max_words" else getattr(_CLASS, name)
    if isinstance(default, bool):
        return parse_flag(name, value)
    if name == "recipe":
        return choose(name, value, RECIPE_NAMES)
    if isinstance(default, str):
        if not isinstance(value, str | PathLike):
            raise GrandmaError(f"{name} is {value!r}; give a name or a path.")
        return fspath(value)
    if name in ("rows", "max_words") and value == "all":
        return None
    if name == "token_rules":
        return int(choose(name, str(value), ["1", "2"]))
    try:
        number = float(value) if isinstance(value, str) else value
    except ValueError:
        raise GrandmaError(f"{name} is {value!r}; give a number.") from None
    if isinstance(default, int):
        number = int(number) if isinstance(number, float) and number.is_integer() else number
        return whole_number(name, number, least=0 if name in ("seed", "warmup_steps") else 1)
    least = 0.0 if name in ("dropout", "margin", "negative_slope") else math.ulp(0)
    if not isinstance(number, numbers.Real) or not least <= float(number) < 1:
        raise GrandmaError(f"{name} is {value!r}; give a number between 0 and 1.")
    return float(number)
