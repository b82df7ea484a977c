"""The explorer's views. To add one, list its `View` in `VIEWS`, which has the order of the tabs."""

from html import escape

from grandma_lib.core.errors import GrandmaError
from grandma_lib.explorer.document import Document, Page
from grandma_lib.explorer.editing_views import BracketsView, ForcingView, ReadingsView
from grandma_lib.explorer.view import Drawn, View
from grandma_lib.parsing.dependencies import dependents
from grandma_lib.parsing.odds import odds_of
from grandma_lib.show.page import aside
from grandma_lib.trees.arcs import picture_of_arcs
from grandma_lib.trees.diff import Diff
from grandma_lib.trees.pictures import picture_of_trees
from grandma_lib.trees.scoring import score_trees
from grandma_lib.trees.treebank import as_parsed


class TreesView(View):
    """The sentence's tree; once a mark is switched, the trees before and after."""

    name = "Trees"

    def draw(self, document: Document, page: Page) -> Drawn:
        notes = [document.parser.note_on(page.edited.sentences, document.known) or ""]
        if not page.is_switched:
            tree = page.current.tree
            title = "the treebank's tree" if page.gold else ""
            if page.current.is_corrected:
                title = "as you corrected it"
            boxed = document.highlighted(page.current)
            notes.append("Point at a label to see what it means. Click a phrase to fold it.")
            picture = picture_of_trees([tree], [title], [boxed], folded=document.folded)
            return Drawn(picture, tree, aside(*notes))
        pair = Diff(page.typed.tree, page.edited.tree, ("as typed", "as switched"))
        if page.gold:
            titles = ("the treebank's tree", "the parser's, as switched")
            pair = Diff(as_parsed(page.gold.tree), as_parsed(page.edited.tree), titles)
        if not pair.change:
            notes.append("The Odds view shows whether the parser noticed the switch at all.")
        return Drawn(pair.picture(document.folded), pair, aside(*notes))


class GoldView(View):
    """A treebank's tree beside the parser's, for the same tokens."""

    name = "Gold"

    def suits(self, document: Document) -> bool:
        return document.gold is not None

    def draw(self, document: Document, page: Page) -> Drawn:
        assert page.gold
        gold = as_parsed(page.gold.tree)
        parsed = as_parsed(page.edited.original)
        if page.is_switched:
            score = score_trees([gold.pruned()], [parsed.pruned()])
        else:
            score = score_trees([gold], [parsed])
        pair = Diff(gold, parsed, ("gold", f"the parser: F1 {100 * score.f1:.0f}"))
        note = "Traces and function tags are left out, as they are in scoring."
        return Drawn(pair.picture(document.folded), pair, aside(note))


class OddsView(View):
    """The phrases that gain and lose by the switches."""

    name = "Odds"

    def draw(self, document: Document, page: Page) -> Drawn:
        if not page.is_switched:
            raise GrandmaError("Switch a mark off, or add one, to see which phrases gain and lose.")
        before = page.typed
        after = page.edited
        titles = (" ".join(before.tree.tokens()), " ".join(after.tree.tokens()))
        odds = odds_of(document.parser, before.sentences, after.sentences, titles, document.known)
        note = "These are the parser's own odds, which your corrections do not change."
        is_corrected = before.is_corrected or after.is_corrected
        return Drawn(odds.picture(), odds, aside(note) if is_corrected else "")


class DependenciesView(View):
    """spaCy's dependency parse."""

    name = "Dependencies"

    def draw(self, document: Document, page: Page) -> Drawn:
        picture = picture_of_arcs(dependents(page.edited.sentences))
        note = "An arrow runs from a word's head to the word. These come from spaCy's parser."
        if page.current.is_corrected:
            note += " Your corrections do not change them."
        return Drawn(picture, page.edited.tree, aside(note))


class TraversalView(View):
    """The sequence that the tree encoder reads, linked to the tree that it comes from."""

    name = "Traversal"

    def draw(self, document: Document, page: Page) -> Drawn:
        tree = page.edited.tree
        picture = picture_of_trees([tree], folded=document.folded, numbered=True)
        picture.texts[".txt"] = lambda: " ".join(tree.traversal()) + "\n"
        return Drawn(picture, tree, _linked_symbols(tree.traversal()))


def _linked_symbols(symbols: list[str]) -> str:
    """The numbered symbols. Pointing at one, or at its node in the tree, highlights both."""
    spans = (
        f'<span data-symbol="{i}" style="white-space:nowrap;margin-right:8px"><sub>{i + 1}</sub>'
        f"<code>{escape(symbol)}</code></span>"
        for i, symbol in enumerate(symbols)
    )
    selectors = (f'[data-symbol="{i}"]' for i in range(len(symbols)))
    hovered = ",".join(f".grandma-tied:has({selector}:hover) {selector}" for selector in selectors)
    style = f"<style>{hovered}{{outline:2px solid #d55e00;font-weight:bold}}</style>"
    return f'<p style="line-height:2">{" ".join(spans)}</p>{style}'


VIEWS: list[type[View]] = [
    TreesView,
    GoldView,
    ReadingsView,
    OddsView,
    ForcingView,
    DependenciesView,
    TraversalView,
    BracketsView,
]
