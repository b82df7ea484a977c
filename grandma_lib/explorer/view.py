"""What every view of the explorer is given, and what it gives back."""

from collections.abc import Callable
from typing import Any, NamedTuple

import ipywidgets as w

from grandma_lib.explorer.passage import Page, Passage
from grandma_lib.trees.pictures import Picture


class Drawn(NamedTuple):
    """The picture is shown under `above`, which is HTML, and is what Export writes."""

    picture: Picture
    shown: Any
    above: str = ""


class View:
    """One tab. It lives as long as the explorer, so it can remember what the user did in it."""

    name = ""

    def __init__(self, redraw: Callable[[], None]) -> None:
        self.redraw = redraw
        self.controls: list[w.Widget] = []

    def suits(self, passage: Passage) -> bool:
        """Whether the tab is offered for this text."""
        return True

    def draw(self, passage: Passage, page: Page) -> Drawn:
        """The page in this view. A `GrandmaError` is shown in its place."""
        raise NotImplementedError
