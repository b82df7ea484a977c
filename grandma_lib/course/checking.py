"""How an exercise is checked: on several cases, each of which knows the likely mistakes."""

import copy
import numbers
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np

from grandma_lib.core.errors import shortened
from grandma_lib.show.page import Shown, say

RETURNS_NOTHING = "Your function returns nothing. End it with `return`, not `print`."
NOT_TRIED = "Not tried yet."
Checker = Callable[[Any], str | None]  # returns a hint, or None for a correct answer


@dataclass(frozen=True, repr=False)
class CheckResult:
    """What a checker says about an answer. It is true only if the answer is correct."""

    correct: bool
    hint: str = ""  # empty if the answer is correct, or if there was no attempt

    def __bool__(self) -> bool:
        return self.correct

    def __repr__(self) -> str:
        return self._message().plain

    def _repr_html_(self) -> str:
        return self._message()._repr_html_()

    def _message(self) -> Shown:
        if self.hint:
            return say("Not yet.", self.hint)
        return say("Right." if self.correct else NOT_TRIED)


class Case(NamedTuple):
    """Some arguments, the expected result, and a hint for the result of each likely mistake."""

    arguments: tuple[Any, ...]
    expected: Any
    mistakes: Mapping[Any, str] = {}


def on_cases(advice: str, *cases: Case) -> Checker:
    """The checker of a function. `advice` is the hint for any mistake that no case lists."""

    def checker(function: Callable[..., Any]) -> str | None:
        for arguments, expected, mistakes in cases:
            result = function(*copy.deepcopy(arguments))
            if result is None:
                return RETURNS_NOTHING
            if not _matches(result, expected):
                hint = next(
                    (mistakes[wrong] for wrong in mistakes if _matches(result, wrong)), advice
                )
                given = ", ".join(map(_format, arguments))
                return f"{hint} For {given}, it gave {_format(result)}."
        return None

    return checker


def on_value(check_value: Checker) -> Checker:
    """The checker of one value, which may be given as a function that returns it."""

    def checker(answer: Any) -> str | None:
        value = answer() if callable(answer) else answer
        return RETURNS_NOTHING if value is None else check_value(value)

    return checker


def run_checker(checker: Checker, answer: Any) -> CheckResult:
    """A wrong answer gets a hint, and never raises an error."""
    if answer is None:
        return CheckResult(correct=False)
    try:
        hint = checker(answer)
    except NotImplementedError:
        return CheckResult(correct=False)
    except Exception as error:  # the student's own code may raise anything
        hint = f"Trying it raised {type(error).__name__}: {error}"
    return CheckResult(correct=not hint, hint=hint or "")


def _matches(result: Any, expected: Any) -> bool:
    """Numbers need only be close, and a list may be a tuple, an array or a generator."""
    if isinstance(expected, str):
        return isinstance(result, str) and result == expected
    if isinstance(expected, numbers.Real):
        number = np.asarray(float(result) if isinstance(result, numbers.Real) else result)
        is_number = number.shape == () and number.dtype.kind in "fiu"
        return bool(is_number and np.isclose(number, float(expected), rtol=2e-3, atol=1e-6))
    if isinstance(result, str) or not np.iterable(result):
        return False
    parts = list(result)
    return len(parts) == len(expected) and all(map(_matches, parts, expected))


def _format(value: Any) -> str:
    if callable(value):
        return "a model"
    plain = value.tolist() if isinstance(value, np.ndarray | np.generic) else value
    if isinstance(plain, list | tuple) and any(isinstance(part, float) for part in plain):
        return f"[{', '.join(map(_format, plain[:12]))}]"
    return f"{plain:.4g}" if isinstance(plain, float) else shortened(plain, 120)
