"""The views in which a tree can be corrected: Readings, Force a bracket, and Brackets."""

from collections.abc import Callable
from itertools import combinations
from typing import NamedTuple

import ipywidgets as w

from grandma_lib.core.errors import GrandmaError
from grandma_lib.explorer.corrections import (
    Tokens,
    align_sentences,
    sentence_edges,
    sentences_between,
)
from grandma_lib.explorer.document import Document, Page, Version
from grandma_lib.explorer.view import Drawn, View
from grandma_lib.parsing.chart import NO_PHRASE, Bracket, phrase_labels
from grandma_lib.parsing.forcing import force_bracket, force_into
from grandma_lib.parsing.readings import readings_of
from grandma_lib.show.page import aside, say
from grandma_lib.show.widgets import Clickable, link, row
from grandma_lib.text.marks import is_mark
from grandma_lib.trees.brackets import indented, read_tree
from grandma_lib.trees.diff import Diff, over_words, phrases, words_of
from grandma_lib.trees.pictures import picture_of_trees
from grandma_lib.trees.tree import ROOT, Tree
from grandma_lib.trees.treebank import under_root, without_roles, without_traces

_MAX_LINES = 18  # of the box of brackets


class _EditingView(View):
    """A view that saves corrections. Its `offers` are links such as "Accept reading 2"."""

    def __init__(self, redraw: Callable[[], None]) -> None:
        super().__init__(redraw)
        self.offers = Clickable(accept=lambda position: self._accept(int(position)))
        # A correction applies to the page that was last drawn, whatever has happened since.
        self._target: tuple[Document, Page] | None = None
        self._offered: list[Tree] = []

    def _correct(self, new: Tree, continued: bool = False) -> None:
        assert self._target
        document, page = self._target
        document.correct(page, new, continued)

    def _offer(self, document: Document, page: Page, trees: dict[str, Tree]) -> None:
        """Offer each tree under its name, unless it is the page's tree already."""
        self._target = (document, page)
        self._offered = list(trees.values())
        current = phrases(_normalise(without_traces(page.current.tree)))
        links = []
        for position, (name, tree) in enumerate(trees.items()):
            if phrases(_normalise(tree)) != current:
                links.append(link(f"Accept {name}", f"accept {position}"))
            elif page.current.is_corrected:
                links.append(f" <b>You accepted {name}.</b> ")
        self.offers.value = "".join(links)

    def _accept(self, position: int) -> None:
        if position >= len(self._offered):
            return  # the view was redrawn while this click was on its way
        failure = ""
        try:
            self._correct(self._offered[position])
        except GrandmaError as error:
            failure = say(str(error)).html
        self.redraw()
        self.offers.value += failure


class ReadingsView(_EditingView):
    """The parser's best few trees, after the user's own if that is none of them."""

    name = "Readings"

    def __init__(self, redraw: Callable[[], None]) -> None:
        super().__init__(redraw)
        self.count = w.BoundedIntText(5, min=1, max=20, description="How many")
        self.count.layout.width = "160px"
        self.count.observe(lambda _: redraw(), "value")
        self.controls = [row(self.count, self.offers)]

    def draw(self, document: Document, page: Page) -> Drawn:
        count = self.count.value
        readings = readings_of(document.parser, page.edited.sentences, count, document.known)
        trees = {"reading 1": readings[0].tree}
        for rank, rival in enumerate(readings[1:], 2):
            trees[f"reading {rank}"] = _merge(page.edited, rival.tree)
        self._offer(document, page, trees)
        is_listed = any(reading.tree == page.edited.tree for reading in readings)
        corrected = page.edited.tree if page.current.is_corrected and not is_listed else None
        note = (
            "Boxes show where each rival differs from the best tree. At a cost of 2.3 the parser "
            "finds it ten times less likely, and at 4.6 a hundred times."
        )
        if len(readings) < count:
            note += " No other grammatical reading was found; Force a bracket can try your own."
        return Drawn(readings.picture(document.folded, corrected), readings, aside(note))


def _merge(version: Version, rival: Tree) -> Tree:
    """A rival reading, with the user's corrections in the sentences that it leaves alone."""
    tops: list[Tree] = []
    for original, corrected, theirs in align_sentences(version.original, version.tree, rival):
        tops += corrected.children if theirs == original else theirs.children
    return Tree(ROOT, tuple(tops))


class ForcingView(_EditingView):
    """The best tree with a chosen bracket. The choice is remembered by its words."""

    name = "Force a bracket"

    def __init__(self, redraw: Callable[[], None]) -> None:
        super().__init__(redraw)
        self._words: list[str] = []
        self._history: list[tuple[int, list[str]]] = []  # each forced phrase's start and words
        self.first = w.Dropdown(description="From")
        self.last = w.Dropdown(description="to")
        self.label = w.Dropdown(description="as")
        for control in (self.first, self.last, self.label):
            control.observe(lambda _: redraw(), "value")
        self.controls = [row(self.first, self.last, self.label, self.offers)]

    def draw(self, document: Document, page: Page) -> Drawn:
        if not self.label.options:
            labels = [(name, name) for name in phrase_labels(document.parser.labels)]
            self.label.options = [("any phrase", ""), ("no phrase", NO_PHRASE), *labels]
            self.label.value = ""
        words = words_of(page.edited.tree)
        if words != self._words:
            self._fill_menus(words)
        first = self.first.value or 0
        end = (self.last.value or 0) + 1
        self._offer(document, page, {})  # in case of an error below
        if not first < end <= len(words):
            raise GrandmaError("A bracket must start before it ends. Move one of its ends.")
        if (first, end) != self._recall(words):
            self._history.append((first, words[first:end]))
        bracket = Bracket(*_token_span(page.edited.tree, first, end), self.label.value or None)
        pair, whole = _force(document, page, bracket)
        self._offer(document, page, {"the forced tree": whole})
        return Drawn(pair.picture(document.folded), pair)

    def _fill_menus(self, words: list[str]) -> None:
        self._words = words
        self.first.options = self.last.options = [(f"{i + 1}  {x}", i) for i, x in enumerate(words)]
        if words:
            first, end = self._recall(words)
            self.first.value = first
            self.last.value = end - 1

    def _recall(self, words: list[str]) -> tuple[int, int]:
        """The span of the newest forced phrase that occurs in these words, or of the first two."""
        for start, phrase in reversed(self._history):
            positions = [i for i in range(len(words)) if words[i : i + len(phrase)] == phrase]
            if positions:
                nearest = min(positions, key=lambda position: abs(position - start))
                return nearest, nearest + len(phrase)
        return 0, min(2, len(words))


def _force(document: Document, page: Page, bracket: Bracket) -> tuple[Diff, Tree]:
    """The bracket's sentence before and after it is forced, and the page's tree with the latter."""
    tree = page.edited.tree
    size = len(tree.leaves())
    if not page.current.is_corrected:
        forced = force_bracket(document.parser, page.edited.sentences, bracket, document.known)
        pair = forced.diff
        start, end = _span_around(tree, bracket, forced.best.tokens())
    else:  # a second bracket must not undo the first
        start, end = _span_around(tree, bracket)
        own = sentences_between(tree, start, end)
        inside = Bracket(bracket.start - start, bracket.end - start, bracket.label)
        titles = ("as you corrected it", "forced")
        pair = Diff(own, force_into(document.parser, own, inside), titles)
    before = sentences_between(tree, 0, start).children
    return pair, Tree(ROOT, before + pair.b.children + sentences_between(tree, end, size).children)


def _span_around(tree: Tree, bracket: Bracket, wanted: list[str] | None = None) -> tuple[int, int]:
    """The shortest run of sentences that holds a bracket and, if any are `wanted`, those tokens."""
    tokens = tree.tokens()
    spans = [
        (start, end)
        for start, end in combinations(sentence_edges(tree), 2)
        if start <= bracket.start < bracket.end <= end and wanted in (None, tokens[start:end])
    ]
    if not spans:
        raise GrandmaError("A bracket must lie within one sentence. Move one of its ends.")
    return min(spans, key=lambda span: span[1] - span[0])


def _token_span(tree: Tree, first: int, end: int) -> tuple[int, int]:
    """The tokens of some words. If the tree has them as a phrase, that phrase's marks go too."""
    for in_words, span in zip(over_words(tree), tree.spans(), strict=True):
        if span.is_phrase and (in_words.start, in_words.end) == (first, end):
            return span.start, span.end
    positions = [i for i, token in enumerate(tree.tokens()) if not is_mark(token)]
    return positions[first], positions[end - 1] + 1


class _Draft(NamedTuple):
    """What the user typed for a sentence, and the reason if it could not be saved."""

    text: str
    error: str


class BracketsView(_EditingView):
    """An edit is saved as soon as it is a valid tree. Until then, it is kept as a draft."""

    name = "Brackets"

    def __init__(self, redraw: Callable[[], None]) -> None:
        super().__init__(redraw)
        self._drafts: dict[Tokens, _Draft] = {}
        self._tokens: Tokens = ()
        self._filled = ""  # what this view last put into the box
        self.brackets = w.Textarea(layout={"width": "auto"}).add_class("grandma-code")
        self.brackets.observe(lambda _: self._on_edit(), "value")
        self.offers = Clickable(discard=lambda _: self._discard(), retry=lambda _: self._submit())
        self.controls = [w.VBox([self.brackets, self.offers], layout={"width": "100%"})]

    def draw(self, document: Document, page: Page) -> Drawn:
        self._target = (document, page)
        self._tokens = tuple(page.edited.tree.tokens())
        tree = page.current.tree
        draft = self._drafts.get(self._tokens)
        if draft and not draft.error and _normalise(read_tree(draft.text)) != _normalise(tree):
            del self._drafts[self._tokens]  # it was saved, and has since been undone or replaced
            draft = None
        self._filled = draft.text if draft else indented(tree)
        self.brackets.value = self._filled
        self.brackets.rows = min(_MAX_LINES, indented(tree).count("\n") + 2)
        if draft and draft.error:
            links = link("Discard what I typed", "discard") + link("Try again", "retry")
            self.offers.value = f"Not saved. {links}"
            raise GrandmaError(draft.error)
        hint = "Edit the brackets, labels or tags. Each valid change is saved as a correction."
        self.offers.value = "This is your own tree." if page.current.is_corrected else aside(hint)
        return Drawn(picture_of_trees([tree], folded=document.folded), tree)

    def _on_edit(self) -> None:
        if self.brackets.value != self._filled:
            self._submit()

    def _submit(self) -> None:
        text = self.brackets.value
        message = ""
        try:
            self._correct(read_tree(text), continued=self._tokens in self._drafts)
        except GrandmaError as error:
            message = str(error)
        self._drafts[self._tokens] = _Draft(text, message)
        self.redraw()

    def _discard(self) -> None:
        self._drafts.pop(self._tokens, None)
        self.redraw()


def _normalise(tree: Tree) -> Tree:
    """A tree under ROOT and without roles, since a saved correction may gain either."""
    return without_roles(under_root(tree))
