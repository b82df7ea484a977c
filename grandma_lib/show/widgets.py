"""The building blocks of our widgets, chiefly HTML that tells Python what was clicked."""

import base64
from collections.abc import Callable
from html import escape
from pathlib import Path
from typing import Any

import anywidget
import ipywidgets as w
import traitlets

from grandma_lib.show.page import aside


class Clickable(anywidget.AnyWidget):
    """A click on `data-click="fold NP 0 2"` calls the action "fold" with "NP 0 2"."""

    _esm = Path(__file__).with_name("widgets.js").read_text("utf-8")
    _css = Path(__file__).with_name("widgets.css").read_text("utf-8")
    value = traitlets.Unicode().tag(sync=True)

    def __init__(self, **actions: Callable[[str], object]) -> None:
        super().__init__()
        self.actions = actions
        self.add_class("grandma-clickable")
        self.on_msg(lambda _widget, message, _buffers: self.click(message))

    def click(self, message: str) -> None:
        """Do what a click on an element with this `data-click` does."""
        action, _, argument = message.partition(" ")
        if action in self.actions:
            self.actions[action](argument)


class Live(w.VBox):
    """A widget that shows its first view as a picture, wherever widgets cannot run."""

    what: str  # as in "The playground"

    def still(self) -> str:
        """The HTML of what is on view."""
        raise NotImplementedError

    def __repr__(self) -> str:
        return f"{self.what} is live in JupyterLab."

    def _repr_mimebundle_(self, **options: Any) -> dict[str, Any]:
        why = aside(
            f"{self.what} is shown as a picture, because this page has no running notebook or",
            "cannot show widgets. It is live in the JupyterLab that is installed with Grandma.",
        )
        return {**super()._repr_mimebundle_(**options), "text/html": self.still() + why}


def link(words: str, message: str, enabled: bool = True) -> str:
    """A button that looks like a link."""
    state = "" if enabled else " disabled"
    attributes = f'class="grandma-link" data-click="{escape(message)}"{state}'
    return f"<button {attributes}>{escape(words)}</button>"


def download_link(words: str, name: str, data: bytes) -> str:
    """A link that saves some bytes as a file of this name."""
    address = f"data:application/octet-stream;base64,{base64.b64encode(data).decode()}"
    return f'<a download="{escape(name)}" href="{address}">{escape(words)}</a>'


def pager(noun: str, position: int, count: int) -> str:
    """Links such as "‹ Previous  Page 2 of 9  Next ›", which call the action "page"."""
    if count <= 1:
        return ""
    back = link("‹ Previous", f"page {position - 1}", position > 0)
    forward = link("Next ›", f"page {position + 1}", position + 1 < count)
    return f"{back} {noun} {position + 1:,} of {count:,} {forward}"


def row(*children: w.Widget) -> w.HBox:
    """Controls in a line, which wraps in a narrow pane."""
    return w.HBox(children, layout={"flex_flow": "row wrap", "align_items": "center"})


def reveal(widget: w.DOMWidget, visible: bool) -> None:
    """Show or hide a widget, which keeps its contents."""
    widget.layout.display = None if visible else "none"


def on_enter(box: w.Text, action: Callable[[], object]) -> None:
    """Act when Enter is pressed in a box. Observing its value would also act on leaving it."""
    box.on_msg(lambda _widget, message, _buffers: message.get("event") == "submit" and action())
