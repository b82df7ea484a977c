"""The tree explorer: a sentence with its switches, above one view of it."""

import warnings
from pathlib import Path
from typing import Any

import ipywidgets as w
import pandas as pd

from grandma_lib.core.errors import GrandmaError, GrandmaWarning, shortened
from grandma_lib.core.files import typed_path
from grandma_lib.core.settings import PARSERS
from grandma_lib.explorer.browser import CorpusBrowser
from grandma_lib.explorer.corrections import Corrections
from grandma_lib.explorer.ledger import CorrectionList
from grandma_lib.explorer.passage import Passage
from grandma_lib.explorer.shelf import Opened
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
        self, text: str, corpus: Opened | None, parser: str | Path, corrections: str | Path | None
    ) -> None:
        chosen = get_parser(parser)
        opened = typed_path(corpus) if isinstance(corpus, str) else corpus
        self._corrections = _corrections_beside(opened, corrections)
        self.passage = Passage(text, chosen, self._corrections)
        self.shown: Any = Tree(ROOT)
        self._drawn: Drawn | None = None
        self._own: Passage | None = self.passage  # the one that the user typed, if it is on view
        self._set_aside: list[Passage] = []  # those that gave way to a text of the corpus
        self._redrawing = False
        self.views = {view.name: view(self._redraw) for view in VIEWS}

        wide = {"flex": "1", "width": "auto"}
        self.text = w.Textarea(text, placeholder="Type or paste a text", rows=2, layout=wide)
        self.drawer = w.ToggleButton(description="Corpus", icon="search", layout={"width": "auto"})
        self.export = w.Button(description="Export", icon="download", layout={"width": "auto"})
        self.links = Clickable()
        self.browser = CorpusBrowser(opened, chosen, self._corrections, self._open)
        self.browser.add_class("grandma-drawer")
        self.listing = w.ToggleButton(icon="pencil", layout={"width": "auto"})
        self.ledger = CorrectionList(self._corrections, self._open_correction, self._redraw)
        self.ledger.add_class("grandma-drawer").add_class("grandma-corrections")
        self.switches = Switches(self._switched)
        self.turner = Clickable(page=self._turn, back=lambda _: self._go_back())
        names = {Path(name).name: name for name in (*PARSERS, parser)}
        self.parser = w.Dropdown(options=names, value=parser, description="Parser")
        self.parser.layout.width = "auto"
        self.roles = w.Checkbox(description="Roles", indent=False, layout={"width": "auto"})
        self.view = w.ToggleButtons(options=list(self.views)).add_class("grandma-tabs")
        self._controls = w.Box()
        self.picture = Clickable(fold=self._fold).add_class("grandma-view")

        self.text.observe(lambda _: self._retyped(), "value")
        for control in (self.view, self.parser, self.roles):
            control.observe(lambda _: self._redraw(), "value")
        self.drawer.observe(lambda now: reveal(self.browser, now.new), "value")
        self.listing.observe(lambda _: self._list_corrections(), "value")
        self.export.on_click(lambda _: self._offer_files())
        self.drawer.value = isinstance(corpus, str | Path)
        reveal(self.browser, self.drawer.value)
        buttons = w.HBox([self.text, self.drawer, self.listing, self.export])
        top = [buttons, self.links, self.ledger, self.browser]
        tabs = row(self.view, self.parser, self.roles).add_class("grandma-bar")
        super().__init__([*top, self.switches, self.turner, tabs, self._controls, self.picture])
        self._redraw()

    def still(self) -> str:
        """The tree on view."""
        return self.picture.value

    @property
    def hits(self) -> pd.DataFrame:
        """The rows that the last question of the corpus found."""
        return self.browser.results.rows

    def _list_corrections(self) -> None:
        reveal(self.ledger, self.listing.value)
        if self.listing.value:
            self.ledger.draw()
        count = len(self._corrections.trees)
        self.listing.description = f"Corrections ({count:,})" if count else "Corrections"

    def _open_correction(self, tree: Tree) -> None:
        """Show a corrected sentence with its own tokens, whatever text it came from."""
        passage = Passage(tree, self.passage.parser, self._corrections, is_gold=False)
        self._open(passage, "Trees")

    def _retyped(self) -> None:
        if not self._redrawing:
            self.passage = self._own = self.passage.retyped(self.text.value)
            self._redraw()

    def _switched(self) -> None:
        self.passage.word = self.switches.word
        self._redraw()

    def _turn(self, place: str) -> None:
        pages = self.passage.pages()
        self.passage.word = pages[min(int(place), len(pages) - 1)].words.start
        self._redraw()

    def _fold(self, phrase: str) -> None:
        self.passage.folded ^= {phrase}
        self._redraw()

    def _open(self, passage: Passage, view: str) -> None:
        if self._own:
            self._set_aside.append(self._own)
        self._own = None
        self.passage = passage
        self._redraw(view, passage.parser.roles)

    def _go_back(self) -> None:
        if self._own:
            self._set_aside.insert(0, self._own)
        self.passage = self._own = self._set_aside.pop()
        self._redraw()

    def _redraw(self, view: str = "", roles: bool = False) -> None:
        """Make every part show the passage. The controls that this sets do not redraw again."""
        if self._redrawing:
            return
        self._redrawing = True
        try:
            self._choose_parser(roles)
            self.text.value = self.passage.text
            names = tuple(name for name, one in self.views.items() if one.suits(self.passage))
            view = view or self.view.value
            if names != self.view.options:
                self.view.options = names
            self.view.value = view if view in names else names[0]
            self._drawn = None
            self.picture.value = guarded(self._page_on_view)
            self.export.disabled = self._drawn is None
            self.links.value = ""
            self.switches.board = self.passage.board
            self.switches.word = self.passage.word
            self.switches.draw()
            self._list_corrections()
            self.browser.note_corrections()
        finally:
            self._redrawing = False

    def _choose_parser(self, roles: bool) -> None:
        chosen = get_parser(self.parser.value)
        self.roles.disabled = not chosen.knows_roles
        self.roles.value = roles or self.roles.value  # it stays ticked while it is disabled
        self.passage.use(get_parser(self.parser.value, self.roles.value and chosen.knows_roles))
        self.browser.use(chosen)

    def _page_on_view(self) -> str:
        view = self.views[self.view.value]
        self._controls.children = view.controls
        back = link("Back to what you typed", "back") if self._set_aside else ""
        with self.turner.hold_sync():
            self.turner.value = back  # stays so if the text is refused
            pages = self.passage.pages()
            place = sum(page.words.stop <= self.passage.word for page in pages[:-1])
            if len(pages) > 1:
                self.turner.value = pager("Sentence", place, len(pages), "page") + back
        if self.switches.in_view and self.switches.in_view.start != pages[place].words.start:
            self.passage.folded.clear()  # a phrase's key counts the words of its own page
        self.switches.in_view = pages[place].words
        self._drawn = view.draw(self.passage, pages[place])
        self.shown = self._drawn.shown
        return live(self._drawn.picture, self._drawn.above)

    def _offer_files(self) -> None:
        offering = self._drawn and not self.links.value  # a second click puts the links away
        self.links.value = download_links(self._drawn.picture) if self._drawn and offering else ""


def explore(
    text: str = "Let's eat, grandma!",
    corpus: Opened | None = None,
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
    return Explorer(text, corpus, parser, corrections)


def _corrections_beside(corpus: Opened | None, path: str | Path | None) -> Corrections:
    if not isinstance(path, str | Path | None):
        raise GrandmaError(f"corrections is {shortened(path)}; give a path, such as 'mine.mrg'.")
    corrections = Corrections((typed_path(path) or None) if isinstance(path, str) else path)
    if isinstance(corpus, str | Path) and Path(corpus).expanduser().resolve() == corrections.path:
        raise GrandmaError(
            f"{str(path)!r} is the corpus itself, and undoing a correction would delete its tree. "
            "Give another file as `corrections`."
        )
    return corrections


_NAMES = {".tex": "LaTeX", ".mrg": "Penn brackets", ".conllu": "CoNLL-U", ".txt": "Text"}


def download_links(picture: Picture) -> str:
    """A link for each format, and a notice of whatever one of them cannot hold."""
    links = []
    notices = []
    for ending in picture.endings:
        name = _NAMES.get(ending, ending.removeprefix(".").upper())
        with warnings.catch_warnings(record=True) as caught:
            warnings.simplefilter("always", GrandmaWarning)
            try:
                data = picture.file(ending)
            except GrandmaError as error:
                notices.append(f"{name}: {error}")
                continue
        notices += [f"{name}: {one.message}" for one in caught if one.category is GrandmaWarning]
        links.append(download_link(name, f"tree{ending}", data))
    caution = say("Some files differ from the view.", *dict.fromkeys(notices)).html
    return f"<p>Save this view as {' '.join(links)}</p>{caution if notices else ''}"
