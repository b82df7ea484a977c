"""The list of a user's corrections, in which each can be shown, undone and restored."""

from collections.abc import Callable
from html import escape
from math import ceil

from grandma_lib.core.errors import counted
from grandma_lib.explorer.corrections import Corrections, Tokens
from grandma_lib.show.page import aside, guarded, shown_as
from grandma_lib.show.widgets import Clickable, download_link, link, pager
from grandma_lib.trees.tree import Tree

_ROWS = 6
_LONGEST = 110  # characters of a sentence


class CorrectionList(Clickable):
    """Calls `on_select` with a tree that the user picks, and `on_change` after undo or restore."""

    def __init__(
        self,
        corrections: Corrections,
        on_select: Callable[[Tree], None],
        on_change: Callable[[], None],
    ) -> None:
        super().__init__(
            page=self._show_page,
            show=lambda number: on_select(list(self._listed.values())[int(number)]),
            undo=lambda number: self._change(corrections.undo, number),
            restore=lambda number: self._change(corrections.restore, number),
        )
        self._corrections = corrections
        self._on_change = on_change
        self._page = 0
        # A row's number is its position here. None is ever removed, so that a late click cannot
        # reach another sentence.
        self._listed: dict[Tokens, Tree] = {}

    def draw(self, above: str = "") -> None:
        """Show the corrections as they stand, the newest first."""
        self.value = above + guarded(self._html)

    def _show_page(self, page: str) -> None:
        self._page = int(page)
        self.draw()

    def _change(self, change: Callable[[Tokens], None], number: str) -> None:
        def attempt() -> str:
            change(list(self._listed)[int(number)])
            return ""

        failure = guarded(attempt)
        self._on_change()
        self.draw(failure)

    def _html(self) -> str:
        corrections = self._corrections
        corrections.refresh()
        present = corrections.discarded | corrections.trees
        self._listed |= present
        numbered = [(i, tokens) for i, tokens in enumerate(self._listed) if tokens in present]
        numbered.reverse()
        pages = max(1, ceil(len(numbered) / _ROWS))
        self._page = min(self._page, pages - 1)
        rows = "".join(self._row(*row) for row in numbered[self._page * _ROWS :][:_ROWS])
        links = pager("Page", self._page, pages)
        return f'{self._heading()}<table class="grandma-hits">{rows}</table>{links}'

    def _heading(self) -> str:
        corrections = self._corrections
        count = "No corrections"
        if corrections.trees:
            count = counted(len(corrections.trees), "correction")
        if corrections.path:
            heading = f"{count} in {escape(str(corrections.path))}"
        else:
            heading = f'{count}. To keep them, open the explorer with corrections="mine.mrg".'
        if not corrections.trees:
            hint = "To correct a tree, use the view Readings, Force a bracket or Brackets."
            return f"<p>{heading}</p>{aside(hint)}"
        if not corrections.path:
            heading += download_link("Save these", "corrections.mrg", corrections.text.encode())
        return f"<p>{heading}</p>"

    def _row(self, number: int, tokens: Tokens) -> str:
        sentence = shown_as(" ".join(tokens), 0, _LONGEST)
        if tokens in self._corrections.trees:
            cells = [link(sentence, f"show {number}"), link("Undo", f"undo {number}")]
        else:
            cells = [f"<del>{escape(sentence)}</del>", ""]
        if tokens in self._corrections.discarded:
            cells[1] += link("Restore my earlier tree", f"restore {number}")
        return f"<tr><td>{cells[0]}</td><td>{cells[1]}</td></tr>"
