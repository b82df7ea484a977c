"""A sentence in which each mark can be switched off and each gap can take a new mark."""

from collections.abc import Callable
from dataclasses import dataclass
from difflib import SequenceMatcher
from html import escape

import ipywidgets as w

from grandma_lib.show.page import guarded
from grandma_lib.show.widgets import Clickable, link, reveal, row
from grandma_lib.text.marks import is_mark
from grandma_lib.text.scanner import Token


@dataclass
class Item:
    """A token and its switch."""

    token: Token
    on: bool = True
    added: bool = False


class Switchboard:
    """`typed` is the text's tokens, and `edited` the same after the switches."""

    def __init__(self, typed: list[Token]) -> None:
        self.typed = typed
        self.items: list[Item] = []
        self.restart(on=True)

    @property
    def edited(self) -> list[Token]:
        """The tokens that are switched on. A mark that is off leaves a space."""
        tokens = []
        after_a_drop = False
        for item in self.items:
            if item.on:
                needs_a_space = after_a_drop and not item.token.gap
                tokens.append(Token(item.token.text) if needs_a_space else item.token)
            after_a_drop = not item.on
        return tokens

    def restart(self, on: bool) -> None:
        """Take out the added marks, and switch all the others on or off."""
        # With no marks there are no paragraphs either, as in the stripped condition.
        tokens = self.typed if on else [Token(token.text) for token in self.typed]
        self.items = [Item(token, on or not is_mark(token.text)) for token in tokens]

    def adopt(self, earlier: "Switchboard") -> None:
        """Take over another board's switches, wherever its tokens are still in the text."""
        off = set()
        added: dict[int, list[Item]] = {}  # by the typed token that they follow; -1 is the start
        place = -1
        for item in earlier.items:
            place += not item.added
            if item.added:
                added.setdefault(place, []).append(item)
            elif not item.on:
                off.add(place)
        if not off and not added:
            return
        before, now = ([token.text for token in board.typed] for board in (earlier, self))
        blocks = SequenceMatcher(None, before, now, autojunk=False).get_matching_blocks()
        was = {new + i: old + i for old, new, size in blocks for i in range(size)}
        if 2 * len(was) <= len(before):  # this is another text, which shares a stop by chance
            return
        self.items = list(added.get(-1, []))
        for place, token in enumerate(self.typed):
            self.items.append(Item(token, was.get(place) not in off))
            self.items += added.get(was[place], []) if place in was else []

    def click(self, place: int, mark: str) -> None:
        """Switch the mark at this place, or add `mark` after the word there. -1 is the start."""
        if place < 0 or not is_mark(self.items[place].token.text):
            self.items.insert(place + 1, Item(Token(mark, ""), added=True))
        elif self.items[place].added:
            del self.items[place]
        else:
            self.items[place].on = not self.items[place].on

    def word_at(self, place: int) -> int:
        """Counted from 0, the word at this place or, for a mark, the last word before it."""
        return max(0, sum(not is_mark(item.token.text) for item in self.items[: place + 1]) - 1)


class Switches(w.VBox):
    """Shows a `board`, and calls `changed` after each click.

    `word` is the word that was last clicked on or after. Words outside `in_view` are dimmed, and
    a click on one of them adds no mark. Unless it `adds`, a click on a word never does.
    """

    def __init__(self, changed: Callable[[], None], adds: bool = True) -> None:
        self._changed = changed
        self._adds = adds
        self.board = Switchboard([])
        self.word = 0
        self.in_view: range | None = None
        self.sentence = Clickable(token=lambda place: self.click(int(place)))
        self.mark = w.Dropdown(options=list(',.!?;:—…"()'), layout={"width": "50px"})
        hint = Clickable()
        hint.value = "Click a mark to switch it off." + " Click a word to put this after it:" * adds
        reveal(self.mark, adds)
        self.tools = Clickable(restart=lambda on: self._restart(on == "on"))
        self.tools.value = link("All marks off", "restart off") + link("Reset", "restart on")
        tools = row(hint.add_class("grandma-quiet"), self.mark, self.tools)
        super().__init__([self.sentence, tools])

    def click(self, place: int) -> None:
        """Switch the mark at this place, or add one after the word there. -1 is the first gap."""
        if place >= len(self.board.items):
            return  # the text was changed while this click was on its way
        self.word = self.board.word_at(place)
        takes_a_mark = self._adds and (place < 0 or self._is_in_view(self.word))
        if takes_a_mark or (place >= 0 and is_mark(self.board.items[place].token.text)):
            self.board.click(place, self.mark.value)
        self._changed()
        self.draw()

    def draw(self) -> None:
        """Show the board as it stands."""
        self.sentence.value = guarded(self._html)

    def _restart(self, on: bool) -> None:
        self.board.restart(on)
        self._changed()
        self.draw()

    def _is_in_view(self, word: int) -> bool:
        return self.in_view is None or word in self.in_view

    def _html(self) -> str:
        buttons = [_button(-1, "▸", "word grandma-quiet", "Put a mark at the start")] * self._adds
        words = 0
        for place, item in enumerate(self.board.items):
            text = item.token.text
            words += not is_mark(text)
            here = self._is_in_view(max(0, words - 1))
            if is_mark(text):
                state = "on" if item.on else "off"
                hint = f"This mark is {state}"
            else:
                state = "word"
                hint = "Put a mark after this" * self._adds if here else "Show this sentence"
            where = "focus" if here else "elsewhere"
            buttons.append(_button(place, text, f"{state} grandma-{where}", hint))
        return f'<div class="grandma-sentence grandma-scroll">{"".join(buttons)}</div>'


def _button(place: int, text: str, look: str, hint: str) -> str:
    attributes = f'class="grandma-{look}" data-click="token {place}" title="{hint}"'
    return f"<button {attributes}>{escape(text)}</button>"
