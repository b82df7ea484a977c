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
class TokenSwitch:
    """A token and its switch."""

    token: Token
    on: bool = True
    added: bool = False


class Switchboard:
    """`typed` is the text's tokens, and `edited` the same after the switches."""

    def __init__(self, typed: list[Token]) -> None:
        self.typed = typed
        self.items: list[TokenSwitch] = []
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
        self.items = [TokenSwitch(token, on or not is_mark(token.text)) for token in tokens]

    def adopt(self, earlier: "Switchboard") -> None:
        """Take over another board's switches, wherever its tokens are still in the text."""
        if all(item.on and not item.added for item in earlier.items):
            return
        before = [token.text for token in earlier.typed]
        now = [token.text for token in self.typed]
        blocks = SequenceMatcher(None, before, now, autojunk=False).get_matching_blocks()
        old_position = {new + i: old + i for old, new, size in blocks for i in range(size)}
        if 2 * len(old_position) <= len(before):  # the two texts have little in common
            return
        groups: list[list[TokenSwitch]] = [[]]  # each typed token, with the marks added after it
        for item in earlier.items:
            if not item.added:
                groups.append([])
            groups[-1].append(item)
        self.items = groups.pop(0)  # the marks that were added at the start
        for position, token in enumerate(self.typed):
            if position in old_position:
                old, *added = groups[old_position[position]]
                self.items += [TokenSwitch(token, old.on), *added]
            else:
                self.items.append(TokenSwitch(token))

    def click(self, position: int, mark: str) -> None:
        """Switch the mark at this position, or add `mark` after the word there. -1 is the start."""
        if position < 0 or not is_mark(self.items[position].token.text):
            self.items.insert(position + 1, TokenSwitch(Token(mark, ""), added=True))
        elif self.items[position].added:
            del self.items[position]
        else:
            self.items[position].on = not self.items[position].on

    def word_at(self, position: int) -> int:
        """The index among the words of this token or, for a mark, of the word before it."""
        return max(0, sum(not is_mark(item.token.text) for item in self.items[: position + 1]) - 1)


class Switches(w.VBox):
    """Shows a `board`, and calls `changed` after each click.

    `word` is the word that was last clicked on or after. Words outside `in_view` are dimmed, and
    a click on one of them adds no mark. If `adds` is false, no click adds a mark.
    """

    def __init__(self, changed: Callable[[], None], adds: bool = True) -> None:
        self._changed = changed
        self._adds = adds
        self.board = Switchboard([])
        self.word = 0
        self.in_view: range | None = None
        self.sentence = Clickable(token=lambda position: self.click(int(position)))
        self.mark = w.Dropdown(options=list(',.!?;:—…"()'), layout={"width": "50px"})
        hint = Clickable()
        hint.value = "Click a mark to switch it off."
        if adds:
            hint.value += " Click a word to put this after it:"
        reveal(self.mark, adds)
        self.tools = Clickable(restart=lambda on: self._restart(on == "on"))
        self.tools.value = link("All marks off", "restart off") + link("Reset", "restart on")
        tools = row(hint.add_class("grandma-quiet"), self.mark, self.tools)
        super().__init__([self.sentence, tools])

    def click(self, position: int) -> None:
        """Switch the mark at this position, or add one after the word there. -1 is the start."""
        if position >= len(self.board.items):
            return  # the text was changed while this click was on its way
        self.word = self.board.word_at(position)
        takes_a_mark = self._adds and (position < 0 or self._is_in_view(self.word))
        if takes_a_mark or (position >= 0 and is_mark(self.board.items[position].token.text)):
            self.board.click(position, self.mark.value)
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
        buttons = []
        if self._adds:
            buttons.append(_button(-1, "▸", "word grandma-quiet", "Put a mark at the start"))
        words = 0
        for position, item in enumerate(self.board.items):
            text = item.token.text
            if is_mark(text):
                state = "on" if item.on else "off"
                hint = f"This mark is {state}"
            else:
                words += 1
                state = "word"
                hint = "Put a mark after this" if self._adds else ""
            in_view = self._is_in_view(max(0, words - 1))
            if state == "word" and not in_view:
                hint = "Show this sentence"
            where = "focus" if in_view else "elsewhere"
            buttons.append(_button(position, text, f"{state} grandma-{where}", hint))
        return f'<div class="grandma-sentence grandma-scroll">{"".join(buttons)}</div>'


def _button(position: int, text: str, style: str, hint: str) -> str:
    attributes = f'class="grandma-{style}" data-click="token {position}" title="{hint}"'
    return f"<button {attributes}>{escape(text)}</button>"
