"""A widget that shows what some classifiers make of two sentences, as the user types them."""

import asyncio
from collections.abc import Sequence
from functools import lru_cache

import ipywidgets as w
import pandas as pd

from grandma_lib.core.errors import GrandmaError
from grandma_lib.learn.classifier import Classifier, Inspection
from grandma_lib.parsing.parser import parse_all
from grandma_lib.probe.moves import COLUMNS, distances
from grandma_lib.show.page import aside, guarded, shaded, table
from grandma_lib.show.switches import Switchboard, Switches
from grandma_lib.show.widgets import Clickable, Live, reveal
from grandma_lib.text.marks import is_mark
from grandma_lib.text.tokens import join, tokenize, tokens_of
from grandma_lib.trees.diff import diff
from grandma_lib.trees.pictures import Picture, live, picture_of_trees
from grandma_lib.trees.tree import Tree

PAUSE = 0.003  # seconds; keystrokes that have queued up behind a slow drawing are skipped


class Playground(Live):
    """Type `a` and switch its marks to make `b`, or type `b` too. Neither is ever overwritten."""

    what = "The playground"

    def __init__(self, a: str, b: str, models: Sequence[Classifier]) -> None:
        self._models = models
        self._read = lru_cache(maxsize=32)(self._inspect)
        self._waiting: asyncio.TimerHandle | None = None
        self.a = w.Text(a, description="a", layout={"width": "98%"})
        self.b = w.Text(description="b", layout={"width": "98%"})
        self.picture = Clickable().add_class("grandma-view")
        self.switches = Switches(self._draw)
        self.switches.board = Switchboard(tokenize(a))
        if not _switch_to(self.switches.board, b):
            self.b.value = b
        self.a.observe(lambda _: self._on_typing(), "value")
        self.b.observe(lambda _: self._draw_after_a_pause(), "value")
        super().__init__([self.a, self.switches, self.b, self.picture])
        self._draw()

    def still(self) -> str:
        """The trees, the attention and the distances."""
        return self.picture.value

    def _on_typing(self) -> None:
        self.switches.board = Switchboard(tokenize(self.a.value))
        self._draw_after_a_pause()

    def _draw_after_a_pause(self) -> None:
        if self._waiting:
            self._waiting.cancel()
        try:
            self._waiting = asyncio.get_running_loop().call_later(PAUSE, self._draw)
        except RuntimeError:  # no kernel, so no keystrokes are waiting
            self._draw()

    def _draw(self) -> None:
        board = self.switches.board
        switched = self.a.value if board.edited == board.typed else join(board.edited)
        self.b.placeholder = f"{switched}   (from the switches; or type a sentence here)"
        reveal(self.switches, not self.b.value)
        self.switches.draw()
        self.picture.value = guarded(lambda: self._view(self.a.value, self.b.value or switched))

    def _inspect(self, text: str) -> tuple[Tree, list[Inspection]]:
        [tree] = parse_all([text], parser=self._models[0].settings.parser)
        return tree, [model.read([text])[0] for model in self._models]

    def _view(self, a: str, b: str) -> str:
        tree_a, read_a = self._read(a)
        tree_b, read_b = self._read(b)
        html = live(_picture_of(tree_a, tree_b))
        for model, first, second in zip(self._models, read_a, read_b, strict=True):
            if first.attention is not None:  # only the first model with attention is shown
                html += aside(f"The attention of {model.model}:")
                html += shaded(first.tokens, first.attention).html
                html += shaded(second.tokens, second.attention).html
                break
        html += aside("How far each vector moves from a to b, and how much probability does:")
        rows = list(map(distances, self._models, read_a, read_b))
        return html + table(pd.DataFrame(rows, columns=COLUMNS)).html


def playground(a: str, b: str, models: Sequence[Classifier]) -> Playground:
    """Open a widget that shows all that some models make of two sentences.

    Args:
        a: One sentence.
        b: Another, usually with the same words and different marks.
        models: Classifiers from `train`.

    Returns:
        The widget.
    """
    return Playground(a, b, models)


def _switch_to(board: Switchboard, text: str) -> bool:
    """Switch off the marks that this text lacks, if it differs in no other way."""
    wanted = tokens_of(text)
    for item in board.items:
        if wanted[:1] == [item.token.text]:
            del wanted[0]
        elif is_mark(item.token.text):
            item.on = False
    if [token.text for token in board.edited] == tokens_of(text):
        return True
    board.restart(on=True)
    return False


def _picture_of(a: Tree, b: Tree) -> Picture:
    try:
        return diff(a, b, ("a", "b")).picture()
    except GrandmaError:  # as in man-eating against man eating
        drawings = [picture_of_trees([a], ["a"]).whole(), picture_of_trees([b], ["b"]).whole()]
        return Picture(drawings, "The words differ, so no phrases are boxed.")
