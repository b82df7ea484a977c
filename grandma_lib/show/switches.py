"""A row of a text's tokens, in which each mark is a switch and each gap can take a new mark."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial

import ipywidgets as w

from grandma_lib.core.marks import is_mark
from grandma_lib.data.tokens import Token, tokenize

STYLE = """<style>
.grandma-token {width:auto; min-width:26px; padding:0 5px; margin:1px; font-size:14px;
  background:none; color:var(--jp-content-font-color1)}
.grandma-on {background:#0072b2; color:#fff; font-weight:bold}
.grandma-off {border:1px dashed #d55e00; text-decoration:line-through; opacity:.7}
.grandma-view .widget-html-content {line-height:1.4; width:100%}
.grandma-view td, .grandma-view th {padding:2px 8px}
</style>"""


@dataclass
class _Item:
    token: Token
    on: bool = True
    added: bool = False


class Switches(w.VBox):
    """`typed` is the text's tokens, and `edited` the same after the switches."""

    def __init__(self, changed: Callable[[], None]) -> None:
        self._changed = changed
        self.typed = list[Token]()
        self._items: list[_Item] = []
        self._buttons: list[w.Button] = []  # reused, because making a widget is slow
        self._row = w.Box(layout={"flex_flow": "row wrap"})
        self.mark = w.Dropdown(options=list(',.!?;:—…"()'), layout={"width": "60px"})
        strip = w.Button(description="All marks off")
        reset = w.Button(description="Reset")
        strip.on_click(lambda _: self._restart(on=False))
        reset.on_click(lambda _: self._restart(on=True))
        hint = w.Label("Click a mark to switch it. Click a word to put this after it:")
        tools = w.HBox([hint, self.mark, strip, reset], layout={"flex_flow": "row wrap"})
        super().__init__([self._row, tools, w.HTML(STYLE, layout={"display": "none"})])

    @property
    def edited(self) -> list[Token]:
        """The tokens that are switched on."""
        gaps = [True, *(item.on for item in self._items)]  # a dropped mark leaves a space
        rows = (pair for pair in zip(self._items, gaps, strict=False) if pair[0].on)
        return [i.token if joined or i.token.gap else Token(i.token.text) for i, joined in rows]

    def show(self, text: str) -> None:
        """Start again from this text."""
        self.typed = tokenize(text)
        self._restart(on=True)

    def click(self, place: int) -> None:
        """Switch the mark at this place, or add one after the word there. -1 is the first gap."""
        if place < 0 or not is_mark(self._items[place].token.text):
            self._items.insert(place + 1, _Item(Token(self.mark.value, ""), added=True))
        elif self._items[place].added:
            del self._items[place]
        else:
            self._items[place].on = not self._items[place].on
        self._refresh()

    def _restart(self, on: bool) -> None:
        # With no marks there are no paragraphs either, as in the stripped condition.
        tokens = self.typed if on else [Token(token.text) for token in self.typed]
        self._items = [_Item(token, on or not is_mark(token.text)) for token in tokens]
        self._refresh()

    def _refresh(self) -> None:
        self._changed()  # the drawing first: it is what the user waits for
        items = [_Item(Token("▸")), *self._items]
        while len(self._buttons) < len(items):
            self._buttons.append(w.Button())
            self._buttons[-1].on_click(partial(self._clicked, len(self._buttons) - 2))
        for button, item in zip(self._buttons, items, strict=False):
            state = ("on" if item.on else "off") if is_mark(item.token.text) else "word"
            with button.hold_sync():
                button.description = item.token.text
                button.tooltip = "Put a mark after this" if state == "word" else f"Mark is {state}"
                button._dom_classes = ("grandma-token", f"grandma-{state}")
        self._row.children = self._buttons[: len(items)]

    def _clicked(self, place: int, _: w.Button) -> None:
        self.click(place)
