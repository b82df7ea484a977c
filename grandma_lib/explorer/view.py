"""The base class of the explorer's views."""

from collections.abc import Callable
from typing import Any, NamedTuple

import ipywidgets as w

from grandma_lib.explorer.document import Document, Page
from grandma_lib.trees.pictures import Picture


class Drawn(NamedTuple):
    """What a view returns."""

    picture: Picture  # which is also what Export writes
    shown: Any  # the explorer's `shown`, such as a tree or a diff
    above: str = ""  # HTML to put above the picture


class View:
    """One tab. It lives as long as the explorer, so it can remember what the user did in it."""

    name = ""

    def __init__(self, redraw: Callable[[], None]) -> None:
        self.redraw = redraw
        self.controls: list[w.Widget] = []

    def suits(self, document: Document) -> bool:
        """Whether the tab is offered for this text."""
        return True

    def draw(self, document: Document, page: Page) -> Drawn:
        """Draw a page. If this raises a `GrandmaError`, the explorer shows its message instead."""
        raise NotImplementedError
