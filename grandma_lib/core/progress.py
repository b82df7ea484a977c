"""Progress bars for people, and quiet logs for batch runs."""

import sys
from typing import Any

from tqdm import tqdm


class _Line:
    """A line of a notebook's output that rewrites itself.

    tqdm's own bar for notebooks is a widget, which shows as an error once the page is reloaded.
    """

    encoding = "utf-8"

    def __init__(self) -> None:
        self._handle: Any = None

    def write(self, text: str) -> None:
        from IPython.display import display

        shown = {"text/plain": text.strip()}
        if self._handle:
            self._handle.update(shown, raw=True)
        elif text.strip():
            self._handle = display(shown, raw=True, display_id=True)

    def flush(self) -> None:
        pass


def _kernel() -> Any:
    shell = sys.modules["IPython"].get_ipython() if "IPython" in sys.modules else None
    return getattr(shell, "kernel", None)


def is_interactive() -> bool:
    """Whether someone is at a terminal or a live notebook. Batch runners refuse input."""
    if kernel := _kernel():
        return bool(kernel.get_parent().get("content", {}).get("allow_stdin"))
    return sys.stderr.isatty()


def progress(total: float | None, description: str, **style: Any) -> tqdm:
    """A bar that appears once the work has taken a second, and goes when it is done."""
    hidden = total == 0 or not is_interactive()
    if _kernel():
        style |= {"file": _Line(), "ncols": 80}
    return tqdm(total=total, desc=description, disable=hidden, delay=1, leave=False, **style)


def tell(message: str) -> None:
    """A note for whoever is waiting. In a batch run it goes to the terminal, not into the page."""
    in_a_batch = _kernel() and not is_interactive()
    print(message, file=sys.__stderr__ if in_a_batch else sys.stderr, flush=True)
