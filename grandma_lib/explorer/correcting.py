"""The views in which a tree can be corrected: Readings, Force a bracket, and Brackets."""

from collections.abc import Callable
from itertools import combinations
from typing import NamedTuple

import ipywidgets as w

from grandma_lib.core.errors import GrandmaError
from grandma_lib.explorer.corrections import Tokens, aligned, edges_of, part_of, rooted
from grandma_lib.explorer.passage import Page, Passage, Side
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
from grandma_lib.trees.treebank import as_said, without_roles

_TALLEST = 18  # lines of the box of brackets


class _Drawing(NamedTuple):
    """What was last drawn. A correction is of that tree, whatever has happened since."""

    passage: Passage
    page: Page
    tree: Tree

    @classmethod
    def of(cls, passage: Passage, page: Page) -> "_Drawing":
        return cls(passage, page, passage.tree_of(page))

    def correct(self, new: Tree, continued: bool = False) -> None:
        self.passage.correct(self.page, self.tree, new, continued)


class _OfferingView(View):
    """A view whose `offers` are links, each of which accepts one of its trees."""

    def __init__(self, redraw: Callable[[], None]) -> None:
        super().__init__(redraw)
        self.offers = Clickable(accept=lambda place: self._accept(int(place)))
        self._drawing: _Drawing | None = None
        self._offered: list[Tree] = []

    def _offer(self, passage: Passage, page: Page, trees: dict[str, Tree]) -> None:
        """Offer each tree under its name, unless it is the page's tree already."""
        self._drawing = _Drawing.of(passage, page)
        self._offered = list(trees.values())
        current = phrases(_shape(as_said(self._drawing.tree)))
        links = []
        for place, (name, tree) in enumerate(trees.items()):
            if phrases(_shape(tree)) != current:
                links.append(link(f"Accept {name}", f"accept {place}"))
            elif passage.is_corrected(page):
                links.append(f" <b>You accepted {name}.</b> ")
        self.offers.value = "".join(links)

    def _accept(self, place: int) -> None:
        if not self._drawing or place >= len(self._offered):
            return  # the view was drawn anew while this click was on its way
        failure = ""
        try:
            self._drawing.correct(self._offered[place])
        except GrandmaError as error:
            failure = say(str(error)).html
        self.redraw()
        self.offers.value += failure


class ReadingsView(_OfferingView):
    """The parser's best few trees, after the user's own if that is none of them."""

    name = "Readings"

    def __init__(self, redraw: Callable[[], None]) -> None:
        super().__init__(redraw)
        self.count = w.BoundedIntText(5, min=1, max=20, description="How many")
        self.count.layout.width = "160px"
        self.count.observe(lambda _: redraw(), "value")
        self.controls = [row(self.count, self.offers)]

    def draw(self, passage: Passage, page: Page) -> Drawn:
        found = readings_of(passage.parser, page.edited.sentences, self.count.value, passage.known)
        trees = {"reading 1": found[0].tree}
        for rank, rival in enumerate(found[1:], 2):
            trees[f"reading {rank}"] = _merged(page.edited, rival.tree)
        self._offer(passage, page, trees)
        is_own = passage.is_corrected(page) and all(one.tree != page.edited.tree for one in found)
        note = (
            "Boxes show where each rival differs from the best tree. At a cost of 2.3 the parser "
            "finds it ten times less likely, and at 4.6 a hundred times."
        )
        if len(found) < self.count.value:
            note += " No other grammatical reading was found; Force a bracket can try your own."
        picture = found.picture(passage.folded, page.edited.tree if is_own else None)
        return Drawn(picture, found, aside(note))


def _merged(side: Side, rival: Tree) -> Tree:
    """A rival reading, with the user's corrections in the sentences that it leaves alone."""
    tops: list[Tree] = []
    for parsed, own, theirs in aligned(side.parsed, side.tree, rival):
        tops += own.children if theirs == parsed else theirs.children
    return Tree(ROOT, tuple(tops))


class ForcingView(_OfferingView):
    """A forced phrase is remembered by its words, and comes back wherever they do."""

    name = "Force a bracket"

    def __init__(self, redraw: Callable[[], None]) -> None:
        super().__init__(redraw)
        self._words: list[str] = []
        self._chosen: list[tuple[int, list[str]]] = []  # each phrase's start and words, newest last
        self.first = w.Dropdown(description="From")
        self.last = w.Dropdown(description="to")
        self.label = w.Dropdown(description="as")
        for control in (self.first, self.last, self.label):
            control.observe(lambda _: redraw(), "value")
        self.controls = [row(self.first, self.last, self.label, self.offers)]

    def draw(self, passage: Passage, page: Page) -> Drawn:
        if not self.label.options:
            labels = [(name, name) for name in phrase_labels(passage.parser.labels)]
            self.label.options = [("any phrase", ""), ("no phrase", NO_PHRASE), *labels]
            self.label.value = ""
        if (words := words_of(page.edited.tree)) != self._words:
            self._list(words)
        first = self.first.value or 0
        end = (self.last.value or 0) + 1
        if first < end <= len(words) and (first, end) != self._recalled(words):
            self._chosen.append((first, words[first:end]))
        span = _tokens_of(page.edited.tree, first, end) if first < end <= len(words) else (0, 0)
        bracket = Bracket(*span, self.label.value or None)
        self._offer(passage, page, {})
        pair, whole = _forced(passage, page, bracket)
        self._offer(passage, page, {"the forced tree": whole})
        return Drawn(pair.picture(passage.folded), pair)

    def _list(self, words: list[str]) -> None:
        self._words = words
        self.first.options = self.last.options = [(f"{i + 1}  {x}", i) for i, x in enumerate(words)]
        if words:
            first, end = self._recalled(words)
            self.first.value = first
            self.last.value = end - 1

    def _recalled(self, words: list[str]) -> tuple[int, int]:
        """The newest forced phrase that occurs in these words; else their first two."""
        for start, phrase in reversed(self._chosen):
            places = [i for i in range(len(words)) if words[i : i + len(phrase)] == phrase]
            if places:
                nearest = min(places, key=lambda place: abs(place - start))
                return nearest, nearest + len(phrase)
        return 0, min(2, len(words))


def _forced(passage: Passage, page: Page, bracket: Bracket) -> tuple[Diff, Tree]:
    """The bracket's sentence before and after it is forced, and the page's tree with the latter."""
    tree = page.edited.tree
    size = len(tree.leaves())
    if not passage.is_corrected(page):
        forced = force_bracket(passage.parser, page.edited.sentences, bracket, passage.known)
        pair = forced.diff
        start, end = _span_around(tree, bracket, forced.best.tokens())
    else:  # a second bracket must not undo the first
        start, end = _span_around(tree, bracket)
        own = part_of(tree, start, end)
        inside = Bracket(bracket.start - start, bracket.end - start, bracket.label)
        pair = Diff(own, force_into(passage.parser, own, inside), ("as you corrected it", "forced"))
    before = part_of(tree, 0, start).children
    return pair, Tree(ROOT, before + pair.b.children + part_of(tree, end, size).children)


def _span_around(tree: Tree, bracket: Bracket, wanted: list[str] | None = None) -> tuple[int, int]:
    """The shortest run of sentences that holds a bracket and, if any are `wanted`, those tokens."""
    tokens = tree.tokens()
    spans = [
        (start, end)
        for start, end in combinations(edges_of(tree), 2)
        if start <= bracket.start < bracket.end <= end and wanted in (None, tokens[start:end])
    ]
    if not spans:
        raise GrandmaError("A bracket must start before it ends. Move one of its ends.")
    return min(spans, key=lambda span: span[1] - span[0])


def _tokens_of(tree: Tree, first: int, end: int) -> tuple[int, int]:
    """The tokens of some words. If the tree has them as a phrase, that phrase's marks go too."""
    for in_words, span in zip(over_words(tree), tree.spans(), strict=True):
        if span.parent and span.node.children and (in_words.start, in_words.end) == (first, end):
            return span.start, span.end
    places = [i for i, token in enumerate(tree.tokens()) if not is_mark(token)]
    return places[first], places[end - 1] + 1


class _Draft(NamedTuple):
    """What the user typed for a sentence, and why it is refused, if it is."""

    text: str
    refusal: str


class BracketsView(View):
    """An edit is a correction as soon as it is sound. Until then, what was typed is kept."""

    name = "Brackets"

    def __init__(self, redraw: Callable[[], None]) -> None:
        super().__init__(redraw)
        self._drafts: dict[Tokens, _Draft] = {}
        self._drawing: _Drawing | None = None
        self._tokens: Tokens = ()
        self._filled = ""  # what this view last put into the box
        self.brackets = w.Textarea(layout={"width": "auto"}).add_class("grandma-code")
        self.brackets.observe(lambda _: self._edited(), "value")
        self.offers = Clickable(discard=lambda _: self._discard(), retry=lambda _: self._submit())
        self.controls = [w.VBox([self.brackets, self.offers], layout={"width": "100%"})]

    def draw(self, passage: Passage, page: Page) -> Drawn:
        self._drawing = _Drawing.of(passage, page)
        self._tokens = tuple(page.edited.tree.tokens())
        tree = self._drawing.tree
        draft = self._drafts.get(self._tokens)
        if draft and not draft.refusal and _shape(read_tree(draft.text)) != _shape(tree):
            del self._drafts[self._tokens]  # it was saved, and has since been undone or replaced
            draft = None
        self._filled = draft.text if draft else indented(tree)
        self.brackets.value = self._filled
        self.brackets.rows = min(_TALLEST, indented(tree).count("\n") + 2)
        if draft and draft.refusal:
            links = link("Discard what I typed", "discard") + link("Try again", "retry")
            self.offers.value = f"Not saved. {links}"
            raise GrandmaError(draft.refusal)
        help_ = "Edit the brackets, labels or tags. Each sound change is kept as a correction."
        self.offers.value = "This is your own tree." if passage.is_corrected(page) else aside(help_)
        return Drawn(picture_of_trees([tree], folded=passage.folded), tree)

    def _edited(self) -> None:
        if self.brackets.value != self._filled:
            self._submit()

    def _submit(self) -> None:
        if not self._drawing:
            return
        text = self.brackets.value
        refusal = ""
        try:
            self._drawing.correct(read_tree(text), continued=self._tokens in self._drafts)
        except GrandmaError as error:
            refusal = str(error)
        self._drafts[self._tokens] = _Draft(text, refusal)
        self.redraw()

    def _discard(self) -> None:
        self._drafts.pop(self._tokens, None)
        self.redraw()


def _shape(tree: Tree) -> Tree:
    """A tree as it is whether or not the parser's roles have been added to it."""
    return without_roles(rooted(tree))
