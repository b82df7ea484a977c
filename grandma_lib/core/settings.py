"""Every setting of an experiment, and the three profiles that fill them in."""

import math
import numbers
import re
from dataclasses import asdict, dataclass, replace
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

# A run does not depend on these settings, or identifies them by their contents.
_NEVER_RECORDED = "profile rows splits margin parser vectors encoder".split()
# Runs have recorded these since the first release. Do not add to them: see `Settings.recorded`.
_ALWAYS_RECORDED = """seed max_words token_rules finetune freeze_vectors closing spaced_tokens
    text_size tree_size fusion_size hidden_size recipe dropout batch_size epochs patience lr
    encoder_lr""".split()
_BELOW_ONE = ("margin", "dropout", "negative_slope", "lr", "encoder_lr")


@dataclass(frozen=True)
class Settings:
    """The defaults are the paper profile's.

    To add a setting, add a field whose default does what the code did before. Existing runs then
    keep their keys, and saved models still open.
    """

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
    recipe: str = "steady"  # or "plain", the paper's; see `learn/steady.py`
    dropout: float = 0.3
    batch_size: int = 32
    epochs: int = 8
    patience: int = 2
    warmup_steps: int = 0  # an epoch that ends before this step is kept only if it is the last
    lr: float = 1e-3
    encoder_lr: float = 2e-5

    def recorded(self) -> dict[str, Any]:
        """The settings that a run's key and its row hold. A new one counts only if changed."""
        recorded = {}
        for name, value in asdict(self).items():
            is_changed = name in RECORDED_IF_CHANGED and value != DEFAULTS[name]
            if is_changed or name in _ALWAYS_RECORDED:
                recorded[name] = value
        if (self.max_words, self.token_rules) == (PAPER_WORDS, 1):  # as in formats 1 and 2
            del recorded["max_words"], recorded["token_rules"]
        return recorded | {"arithmetic": ARITHMETIC}

    def departures(self) -> list[str]:
        """How these settings differ from the paper's, a phrase each."""
        stated = "splits max_words vectors encoder text_size tree_size fusion_size hidden_size"
        found = [
            f"{name} is {getattr(self, name) or 'all'} (paper: {DEFAULTS[name]})"
            for name in stated.split()
            if getattr(self, name) != DEFAULTS[name]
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
DEFAULTS = asdict(Settings())
SETTING_NAMES = list(DEFAULTS)
RECORDED_IF_CHANGED = [name for name in DEFAULTS if name not in _NEVER_RECORDED + _ALWAYS_RECORDED]


def settings_for(profile: str = "class", **changes: Any) -> Settings:
    """A profile with some settings changed. None leaves a setting as the profile has it."""
    base = PROFILES[choose("profile", profile, PROFILES)]
    parsed = {}
    for name, value in changes.items():
        choose("setting", name, SETTING_NAMES)
        if value is not None:
            parsed[name] = _parse_setting(name, value)
    if parsed.get("language", "en") != "en":
        base = replace(base, vectors="multilingual", encoder=MULTILINGUAL)
    return replace(base, **parsed)


def versions() -> dict[str, str]:
    """Ours, and those of the packages that a result depends on."""
    packages = ["torch", "transformers", "spacy", "benepar", "scikit-learn", "numpy"]
    return {"grandma": __version__} | {name: metadata.version(name) for name in packages}


def without_password(address: str) -> str:
    """An address without the user's name and password, and any query, which may hold a token."""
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


def _parse_setting(name: str, value: Any) -> Any:
    """A value as the type of the setting's default."""
    if name == "recipe":
        return choose(name, value, ["plain", "steady"])
    if name == "token_rules":
        return int(choose(name, str(value), ["1", "2"]))
    if name in ("rows", "max_words"):
        return None if value == "all" else _parse_number(name, value, default=1)
    default = DEFAULTS[name]
    if isinstance(default, bool):
        return parse_flag(name, value)
    if isinstance(default, int | float):
        return _parse_number(name, value, default)
    if not isinstance(value, str | PathLike):
        raise GrandmaError(f"{name} is {value!r}; give a name or a path.")
    return fspath(value)


def _parse_number(name: str, value: Any, default: float) -> float:
    try:
        number = float(value) if isinstance(value, str) else value
    except ValueError:
        raise GrandmaError(f"{name} is {value!r}; give a number.") from None
    may_be_zero = default == 0 or name in ("dropout", "margin")
    if isinstance(default, int):
        if isinstance(number, float) and number.is_integer():
            number = int(number)
        return whole_number(name, number, least=0 if may_be_zero else 1)
    least = 0.0 if may_be_zero else math.ulp(0)
    limit = 1 if name in _BELOW_ONE else math.inf
    if not isinstance(number, numbers.Real) or not least <= float(number) < limit:
        raise GrandmaError(f"{name} is {value!r}; give a number between 0 and {limit}.")
    return float(number)
