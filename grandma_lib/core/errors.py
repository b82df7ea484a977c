"""The one exception that bad input raises, and the checks that most callers share."""

import difflib
import numbers
from collections.abc import Iterable


class GrandmaError(ValueError):
    """Bad input or a missing resource. The message gives the value, the cause and the remedy."""

    def _render_traceback_(self) -> list[str]:
        # IPython shows this in place of a traceback.
        return [f"GrandmaError: {self}"]


class GrandmaWarning(UserWarning):
    """The work was done, but not quite as asked."""


def choose(what: str, value: object, options: Iterable[str]) -> str:
    """Return `value` if it is one of `options`; otherwise name the nearest one."""
    known = list(options)
    if isinstance(value, str) and value in known:
        return value
    near = difflib.get_close_matches(str(value), known, n=1, cutoff=0.5)
    hint = f" Did you mean {near[0]!r}?" if near else ""
    raise GrandmaError(f"Unknown {what} {value!r}.{hint} Choose from: {', '.join(known)}.")


def whole_number(name: str, value: object, least: int = 1) -> int:
    """Return `value` as an int of at least `least`."""
    if isinstance(value, bool) or not isinstance(value, numbers.Integral) or int(value) < least:
        raise GrandmaError(f"{name} is {value!r}; give a whole number of at least {least}.")
    return int(value)


def require_text(value: object) -> str:
    """Return `value` if it is a string."""
    if not isinstance(value, str):
        raise GrandmaError(f"Expected a text, got a {type(value).__name__}; pass one string.")
    return value
