"""The tree explorer: one text, as typed and as edited, in several views."""

import base64
from collections.abc import Callable, Sequence
from functools import lru_cache
from pathlib import Path

import ipywidgets as w

from grandma_lib.core.errors import GrandmaError
from grandma_lib.data.corpus import Corpus
from grandma_lib.data.loading import Source
from grandma_lib.data.tokens import Token, sentences
from grandma_lib.parsing.chart import NO_PHRASE, Bracket, phrase_labels
from grandma_lib.parsing.parser import get_parser
from grandma_lib.parsing.readings import force_bracket
from grandma_lib.show import views
from grandma_lib.show.browser import CorpusBrowser
from grandma_lib.show.page import guarded, say
from grandma_lib.show.switches import Switches
from grandma_lib.trees.brackets import read_tree
from grandma_lib.trees.diff import Diff
from grandma_lib.trees.export import FORMATS, as_bytes
from grandma_lib.trees.svg import picture
from grandma_lib.trees.tree import Tree

MAX_TOKENS = 3000
_WIDE = {"width": "98%"}


class Explorer(w.VBox):
    """`shown` is the tree or diff on view, which is also what Export writes."""

    def __init__(
        self, text: str, corpus: Corpus | Source | Sequence[str] | None, parser: str | Path
    ) -> None:
        self._parser = get_parser(parser)
        self._busy = False
        self._tree = lru_cache(maxsize=64)(self._parse)
        self.shown: Tree | Diff = Tree("ROOT")
        self.text = w.Textarea(text, placeholder="Type or paste a text", rows=2, layout=_WIDE)
        self.switches = Switches(self._edited)
        self.first = w.Dropdown(description="From")
        self.last = w.Dropdown(description="to")
        labels = [("any phrase", None), ("no phrase", NO_PHRASE)]
        labels += [(name, name) for name in phrase_labels(self._parser.labels)]
        self.label = w.Dropdown(description="as", options=labels)
        self.brackets = w.Textarea(rows=4, layout=_WIDE)
        self._views: dict[str, tuple[Callable[[], str], list[w.Widget]]] = {
            "Trees": (self._trees, []),
            "Force a bracket": (self._forced, [self.first, self.last, self.label]),
            "Traversal": (lambda: views.traversal(self._show_edited(), linked=True).html, []),
            "Dependencies": (self._dependencies, []),
            "Brackets": (self._by_hand, [self.brackets]),
        }
        self.view = w.ToggleButtons(options=list(self._views), style={"button_width": "130px"})
        self._controls = w.Box(layout={"flex_flow": "row wrap"})
        self.picture = w.HTML(layout=_WIDE).add_class("grandma-view")
        self.export = w.Button(description="Export…")
        self.links = w.HTML()
        self.browser = CorpusBrowser(corpus, parser, lambda text: setattr(self.text, "value", text))

        self.text.observe(lambda _: self.switches.show(self.text.value), "value")
        self.view.observe(lambda _: self._edited(), "value")
        for control in (self.first, self.last, self.label, self.brackets):
            control.observe(lambda _: self._draw(self._view_at_hand), "value")
        self.export.on_click(lambda _: self._offer_files())
        super().__init__(
            [
                self.browser.stepper,
                self.text,
                self.switches,
                self.view,
                self._controls,
                self.picture,
                w.HBox([self.export, self.links]),
                self.browser,
            ]
        )
        self.switches.show(text)

    def __repr__(self) -> str:
        return "The tree explorer is live in JupyterLab."

    def _parse(self, tokens: tuple[Token, ...]) -> Tree:
        if len(tokens) > MAX_TOKENS:
            raise GrandmaError(f"{len(tokens):,} tokens are too many; paste up to {MAX_TOKENS:,}.")
        return self._parser.trees([sentences(tokens)])[0]

    def _edited(self) -> None:
        self._controls.children = self._views[self.view.value][1]
        self._draw(self._refilled)

    def _view_at_hand(self) -> str:
        return self._views[self.view.value][0]()

    def _refilled(self) -> str:
        """The view at hand, with its controls fitted to the edited text."""
        self._busy = True
        tokens = self.switches.edited
        try:
            if self.view.value == "Force a bracket":
                options = [(f"{i + 1}  {token.text}", i) for i, token in enumerate(tokens)]
                self.first.options = self.last.options = options
                if options:
                    self.first.value = 0
                    self.last.value = min(1, len(options) - 1)
            elif self.view.value == "Brackets":
                self.brackets.value = ""  # stays so if the text is refused
                self.brackets.value = str(self._show_edited())
        finally:
            self._busy = False
        return self._view_at_hand()

    def _draw(self, view: Callable[[], str]) -> None:
        if not self._busy:
            self.picture.value = guarded(view)
            self.links.value = ""

    def _show_edited(self) -> Tree:
        self.shown = self._tree(tuple(self.switches.edited))
        return self.shown

    def _trees(self) -> str:
        typed = self._tree(tuple(self.switches.typed))
        edited = self._show_edited()
        pair = Diff(typed, edited, ("as typed", "as switched"))
        self.shown = edited if typed is edited else pair
        note = self._parser.note_on(sentences(self.switches.edited))
        return views.side_by_side(pair) + (say(note).html if note else "")

    def _forced(self) -> str:
        bracket = Bracket(self.first.value or 0, (self.last.value or 0) + 1, self.label.value)
        self.shown = force_bracket(self._parser, sentences(self.switches.edited), bracket).diff
        return views.side_by_side(self.shown)

    def _dependencies(self) -> str:
        self._show_edited()
        return views.arcs(sentences(self.switches.edited), themed=True).html

    def _by_hand(self) -> str:
        self.shown = read_tree(self.brackets.value)
        return views.scrolling(picture(self.shown, themed=True))

    def _offer_files(self) -> None:
        links = []
        for ending, name in zip(FORMATS, ("SVG", "PNG", "LaTeX", "Penn brackets"), strict=True):
            data = base64.b64encode(as_bytes(self.shown, ending)).decode()
            address = f"data:application/octet-stream;base64,{data}"
            links.append(f'<a download="tree{ending}" href="{address}"><u>{name}</u></a>')
        self.links.value = " · ".join(links)


def explore(
    text: str = "Let's eat, grandma!",
    corpus: Corpus | Source | Sequence[str] | None = None,
    parser: str | Path = "masc",
) -> Explorer:
    """Open the tree explorer in JupyterLab.

    Args:
        text: The text to start with.
        corpus: A name, a path, a corpus or a list of texts, to step through and to search.
        parser: As for `parse`.

    Returns:
        The widget. Its `shown` is the tree or diff on view.
    """
    return Explorer(text, corpus, parser)
