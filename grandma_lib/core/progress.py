"""Progress bars for people, and quiet logs for batch runs."""

import sys
from typing import Any

from tqdm.auto import tqdm


def watched() -> bool:
    """Whether someone is at a terminal or a live notebook. Batch runners refuse input."""
    shell = sys.modules["IPython"].get_ipython() if "IPython" in sys.modules else None
    if kernel := getattr(shell, "kernel", None):
        return bool(kernel.get_parent().get("content", {}).get("allow_stdin"))
    return sys.stderr.isatty()


def progress(total: float | None, description: str, **style: Any) -> tqdm:
    """A bar that appears once the work has taken a second, and goes when it is done."""
    hidden = total == 0 or not watched()
    return tqdm(total=total, desc=description, disable=hidden, delay=1, leave=False, **style)


def tell(message: str) -> None:
    """A note for whoever is waiting. It goes to standard error."""
    print(message, file=sys.stderr, flush=True)
