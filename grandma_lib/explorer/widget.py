"""The tree explorer: a sentence with its switches, above one view of it."""

import warnings
from bisect import bisect_right
from dataclasses import replace
from pathlib import Path
from typing import Any

import ipywidgets as w
import pandas as pd

from grandma_lib.core.errors import GrandmaError, GrandmaWarning, shortened
from grandma_lib.core.files import typed_path
from grandma_lib.core.settings import PARSERS
from grandma_lib.explorer.browser import CorpusBrowser
from grandma_lib.explorer.correction_list import CorrectionList
from grandma_lib.explorer.corrections import Corrections
from grandma_lib.explorer.document import Document
from grandma_lib.explorer.open_corpus import CorpusSource
from grandma_lib.explorer.view import Drawn
from grandma_lib.explorer.views import VIEWS
from grandma_lib.parsing.parser import get_parser
from grandma_lib.show.page import guarded, say
from grandma_lib.show.switches import Switches
from grandma_lib.show.widgets import Clickable, Live, download_link, link, pager, reveal, row
from grandma_lib.trees.pictures import Picture, live
from grandma_lib.trees.tree import ROOT, Tree


class Explorer(Live):
    """`shown` is the tree, the diff or the readings on view."""

    what = "The tree explorer"

    def __init__(
        self, text: str, corpus: CorpusSource, parser: str | Path, corrections: str | Path | None
    ) -> None:
        chosen = get_parser(parser)
        source = typed_path(corpus) if isinstance(corpus, str) else corpus
        self._corrections = _open_corrections(source, corrections)
        self.document = Document(text, chosen, self._corrections)
        self.shown: Any = Tree(ROOT)
        self._drawn: Drawn | None = None
        self._is_typed = True  # whether the user typed the document on view
        self._typed_earlier: list[Document] = []  # typed ones that a text of the corpus replaced
        self._redrawing = False
        self.views = {view.name: view(self._redraw) for view in VIEWS}

        narrow = {"width": "auto"}
        wide = {"width": "auto", "flex": "1"}
        self.text = w.Textarea(text, placeholder="Type or paste a text", rows=2, layout=wide)
        self.corpus_toggle = w.ToggleButton(description="Corpus", icon="search", layout=narrow)
        self.export = w.Button(description="Export", icon="download", layout=narrow)
        self.links = Clickable()
        self.browser = CorpusBrowser(source, chosen, self._corrections, self._open)
        self.browser.add_class("grandma-drawer")
        self.corrections_toggle = w.ToggleButton(icon="pencil", layout=narrow)
        self.correction_list = CorrectionList(self._corrections, self._show_tree, self._redraw)
        self.correction_list.add_class("grandma-drawer").add_class("grandma-corrections")
        self.switches = Switches(self._on_switch)
        self.pager = Clickable(page=self._show_page, back=lambda _: self._go_back())
        names = {Path(name).name: name for name in (*PARSERS, parser)}
        self.parser = w.Dropdown(options=names, value=parser, description="Parser", layout=narrow)
        self.roles = w.Checkbox(description="Roles", indent=False, layout=narrow)
        self.view = w.ToggleButtons(options=list(self.views)).add_class("grandma-tabs")
        self._controls = w.Box()
        self.picture = Clickable(fold=self._fold).add_class("grandma-view")

        self.text.observe(lambda _: self._on_typing(), "value")
        for control in (self.view, self.parser, self.roles):
            control.observe(lambda _: self._redraw(), "value")
        self.corpus_toggle.observe(lambda now: reveal(self.browser, now.new), "value")
        self.corrections_toggle.observe(lambda _: self._list_corrections(), "value")
        self.export.on_click(lambda _: self._offer_files())
        self.corpus_toggle.value = isinstance(corpus, str | Path)
        reveal(self.browser, self.corpus_toggle.value)
        buttons = w.HBox([self.text, self.corpus_toggle, self.corrections_toggle, self.export])
        top = [buttons, self.links, self.correction_list, self.browser]
        tabs = row(self.view, self.parser, self.roles).add_class("grandma-bar")
        super().__init__([*top, self.switches, self.pager, tabs, self._controls, self.picture])
        self._redraw()

    def still(self) -> str:
        """The tree on view."""
        return self.picture.value

    @property
    def hits(self) -> pd.DataFrame:
        """The results of the last query on the corpus."""
        return self.browser.results.rows

    def _list_corrections(self) -> None:
        reveal(self.correction_list, self.corrections_toggle.value)
        if self.corrections_toggle.value:
            self.correction_list.draw()
        count = len(self._corrections.trees)
        self.corrections_toggle.description = f"Corrections ({count:,})" if count else "Corrections"

    def _show_tree(self, tree: Tree) -> None:
        """Show a corrected sentence with its own tokens, whatever text it came from."""
        document = Document(tree, self.document.parser, self._corrections, is_gold=False)
        self._open(document, "Trees")

    def _on_typing(self) -> None:
        if not self._redrawing:
            self.document = self.document.retyped(self.text.value)
            self._is_typed = True
            self._redraw()

    def _on_switch(self) -> None:
        self.document.word = self.switches.word
        self._redraw()

    def _show_page(self, number: str) -> None:
        pages = self.document.pages()
        self.document.word = pages[min(int(number), len(pages) - 1)].words.start
        self._redraw()

    def _fold(self, phrase: str) -> None:
        self.document.folded ^= {phrase}
        self._redraw()

    def _open(self, document: Document, view: str) -> None:
        if self._is_typed:
            self._typed_earlier.append(self.document)
        self._is_typed = False
        self.document = document
        self._redraw(view, document.parser.roles)

    def _go_back(self) -> None:
        if self._is_typed:
            self._typed_earlier.insert(0, self.document)
        self.document = self._typed_earlier.pop()
        self._is_typed = True
        self._redraw()

    def _redraw(self, view: str = "", roles: bool = False) -> None:
        """Make every part show the document. The controls that this sets do not redraw again."""
        if self._redrawing:
            return
        self._redrawing = True
        try:
            self._choose_parser(roles)
            self.text.value = self.document.text
            names = tuple(name for name, tab in self.views.items() if tab.suits(self.document))
            view = view or self.view.value
            if names != self.view.options:
                self.view.options = names
            self.view.value = view if view in names else names[0]
            self._drawn = None
            self.picture.value = guarded(self._draw_page)
            self.export.disabled = self._drawn is None
            self.links.value = ""
            self.switches.board = self.document.board
            self.switches.word = self.document.word
            self.switches.draw()
            self._list_corrections()
            self.browser.check_staleness()
        finally:
            self._redrawing = False

    def _choose_parser(self, roles: bool) -> None:
        chosen = get_parser(self.parser.value)
        self.roles.disabled = not chosen.knows_roles
        self.roles.value = roles or self.roles.value  # it stays ticked while it is disabled
        self.document.use(replace(chosen, roles=self.roles.value and chosen.knows_roles))
        self.browser.use(chosen)

    def _draw_page(self) -> str:
        view = self.views[self.view.value]
        self._controls.children = view.controls
        back = link("Back to what you typed", "back") if self._typed_earlier else ""
        with self.pager.hold_sync():
            self.pager.value = back  # in case `pages` raises an error
            pages = self.document.pages()
            number = bisect_right([page.words.stop for page in pages[:-1]], self.document.word)
            self.pager.value = pager("Sentence", number, len(pages)) + back
        page = pages[number]
        if self.switches.in_view and self.switches.in_view.start != page.words.start:
            self.document.folded.clear()  # a phrase's key counts the words of its own page
        self.switches.in_view = page.words
        self._drawn = view.draw(self.document, page)
        self.shown = self._drawn.shown
        return live(self._drawn.picture, self._drawn.above)

    def _offer_files(self) -> None:
        if self.links.value:  # a second click hides the links
            self.links.value = ""
        elif self._drawn:
            self.links.value = _download_links(self._drawn.picture)


def explore(
    text: str = "Let's eat, grandma!",
    corpus: CorpusSource | None = None,
    parser: str | Path = "base",
    corrections: str | Path | None = None,
) -> Explorer:
    """Open the tree explorer in JupyterLab.

    Args:
        text: The text to start with.
        corpus: What to step through and to search: a name, a path, a corpus, or a list of texts.
            A `.mrg` file or folder, or a list of trees, opens with its own trees, and long text
            files open as paragraphs.
        parser: The one to start with, as for `parse`.
        corrections: A Penn file, such as "mine.mrg", to which each corrected tree is written at
            once. If it exists, its trees are used in place of the parser's.

    Returns:
        The widget. Its `shown` is the tree, the diff or the readings on view, and its `hits` are
        what the last search found.
    """
    return Explorer(text, [] if corpus is None else corpus, parser, corrections)


def _open_corrections(corpus: CorpusSource, path: str | Path | None) -> Corrections:
    if not isinstance(path, str | Path | None):
        raise GrandmaError(f"corrections is {shortened(path)}; give a path, such as 'mine.mrg'.")
    file = typed_path(path) if isinstance(path, str) else path
    corrections = Corrections(file or None)
    if isinstance(corpus, str | Path) and Path(corpus).expanduser().resolve() == corrections.path:
        raise GrandmaError(
            f"{str(path)!r} is the corpus itself, and undoing a correction would delete its tree. "
            "Give another file as `corrections`."
        )
    return corrections


_FORMAT_NAMES = {".tex": "LaTeX", ".mrg": "Penn brackets", ".conllu": "CoNLL-U", ".txt": "Text"}


def _download_links(picture: Picture) -> str:
    """A link for each format, and a notice of whatever one of them cannot hold."""
    links = []
    notices = []
    for ending in picture.endings:
        name = _FORMAT_NAMES.get(ending, ending.removeprefix(".").upper())
        with warnings.catch_warnings(record=True) as caught:
            warnings.simplefilter("always", GrandmaWarning)
            try:
                data = picture.file(ending)
            except GrandmaError as error:
                notices.append(f"{name}: {error}")
                continue
        notices += [f"{name}: {note.message}" for note in caught if note.category is GrandmaWarning]
        links.append(download_link(name, f"tree{ending}", data))
    caution = say("Some files differ from the view.", *dict.fromkeys(notices)).html
    return f"<p>Save this view as {' '.join(links)}</p>{caution if notices else ''}"
