"""The one exception that bad input raises, and the checks that most callers share."""

import difflib
import numbers
import re
from collections.abc import Iterable


class GrandmaError(ValueError):
    """Bad input or a missing resource. The message gives the value, the cause and the remedy."""

    def _render_traceback_(self) -> list[str]:
        # IPython shows this in place of a traceback.
        return [f"GrandmaError: {self}"]


class GrandmaWarning(UserWarning):
    """The work was done, but not quite as asked."""


def shortened(value: object, longest: int = 80) -> str:
    """A value as a message quotes it."""
    shown = repr(value)
    return shown if len(shown) <= longest else f"{shown[: longest - 20]}…{shown[-19:]}"


def counted(number: int, thing: str) -> str:
    """As in "1 row" and "2,000 rows"."""
    return f"1 {thing}" if number == 1 else f"{number:,} {thing}s"


def choose(what: str, value: object, options: Iterable[str]) -> str:
    """Return `value` if it is one of `options`; otherwise name the nearest one."""
    known = list(options)
    if isinstance(value, str) and value in known:
        return value
    near = difflib.get_close_matches(str(value), known, n=1, cutoff=0.5)
    hint = f" Did you mean {near[0]!r}?" if near else ""
    raise GrandmaError(f"Unknown {what} {shortened(value)}.{hint} Choose from: {', '.join(known)}.")


def whole_number(name: str, value: object, least: int = 1) -> int:
    """Return `value` as an int of at least `least`."""
    if isinstance(value, bool) or not isinstance(value, numbers.Integral) or int(value) < least:
        raise GrandmaError(f"{name} is {value!r}; give a whole number of at least {least}.")
    return int(value)


def require_name(what: str, name: object, taken: Iterable[str]) -> str:
    """Return `name` if a user's own model or condition may be called that."""
    if not isinstance(name, str) or not re.fullmatch(r"\w[\w.-]*", name):
        raise GrandmaError(
            f"A {what} cannot be called {shortened(name)}. Use letters, digits and _."
        )
    if name in taken:
        raise GrandmaError(f"{name!r} is one of the package's own {what}s. Choose another name.")
    return name


def require_text(value: object) -> str:
    """Return `value` if it is a string."""
    if not isinstance(value, str):
        raise GrandmaError(f"Expected a text, got a {type(value).__name__}; pass one string.")
    return value
