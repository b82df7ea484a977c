"""The text that is open in the explorer: its switches, its trees, and the part that is on view."""

from collections.abc import Sequence
from itertools import accumulate, pairwise
from typing import NamedTuple

from grandma_lib.core.errors import GrandmaError
from grandma_lib.explorer.corrections import Corrections, part_of
from grandma_lib.parsing.parser import Parser
from grandma_lib.show.switches import Switchboard
from grandma_lib.text.marks import is_mark
from grandma_lib.text.scanner import Token
from grandma_lib.text.tokens import Sentences, sentences, tokenize
from grandma_lib.trees.diff import words_of
from grandma_lib.trees.tree import ROOT, Tree
from grandma_lib.trees.treebank import as_parsed, plain_label

MAX_TOKENS = 3000
_SHOWN_WHOLE = 14  # words; a longer text is shown a sentence at a time


class Side(NamedTuple):
    """A page as typed, or as switched. `offset` counts the text's tokens before it.

    `parsed` is the parser's tree, and `tree` the same with the user's corrections.
    """

    tree: Tree
    sentences: Sentences
    offset: int
    parsed: Tree


class Page(NamedTuple):
    """A sentence; or several, where a switch has joined them. `words` are places in the text."""

    words: range
    typed: Side
    edited: Side

    @property
    def switched(self) -> bool:
        """Whether a mark has been switched here."""
        return self.typed.sentences != self.edited.sentences


class Passage:
    """One text. A tree brings its own tokens and, if it is a treebank's, is the `gold` tree."""

    def __init__(
        self, source: str | Tree, parser: Parser, corrections: Corrections, is_gold: bool = True
    ) -> None:
        self.parser = parser
        self.corrections = corrections
        self.known = isinstance(source, Tree)  # whether the text is known to be one sentence
        self._gold = source if isinstance(source, Tree) and is_gold else None
        if isinstance(source, Tree):
            tokens = [Token(token) for token in as_parsed(source).tokens()]
            self.text = " ".join(token.text for token in tokens)
        else:
            tokens = tokenize(source)
            self.text = source
        self.board = Switchboard(tokens)
        self.word = 0  # the page that holds this word is on view
        self.folded: set[str] = set()
        self.match: tuple[str, int, int] | None = None  # a hit's label, over the typed tokens
        self._trees: dict[tuple[str, ...], Tree] = {}

    @property
    def gold(self) -> Tree | None:
        """The treebank's tree, as corrected."""
        return self._gold and self.corrections.of_gold(self._gold)

    def tree_of(self, page: Page) -> Tree:
        """The tree that stands for a page: the user's, or else the treebank's or the parser's."""
        return self.gold if self.gold and not page.switched else page.edited.tree

    def is_corrected(self, page: Page) -> bool:
        """Whether the `tree_of` a page is the user's."""
        original = self._gold if self._gold and not page.switched else page.edited.parsed
        return self.tree_of(page) != original

    def correct(self, page: Page, shown: Tree, new: Tree, continued: bool = False) -> None:
        """Put a new tree in place of the `tree_of` a page, which the user saw as `shown`."""
        if self._gold and not page.switched:
            self.corrections.correct_gold(self._gold, shown, new, continued)
        else:
            self.corrections.correct(page.edited.parsed, shown, new, continued)

    def retyped(self, text: str) -> "Passage":
        """The next state of this text as it is typed, with the first change on view."""
        new = Passage(text, self.parser, self.corrections)
        pairs = enumerate(zip(new.board.typed, self.board.typed, strict=False))
        shared = min(len(new.board.typed), len(self.board.typed))
        new.word = new.board.word_at(next((i for i, (a, b) in pairs if a != b), shared))
        if len(new.board.typed) <= MAX_TOKENS:
            new.board.adopt(self.board)
        if not self.known:
            said = set(map(tuple, sentences(new.board.typed)))
            new._trees = {key: tree for key, tree in self._trees.items() if key in said}
        return new

    def use(self, parser: Parser) -> None:
        """Go on with this parser. The switches stay."""
        if parser != self.parser:
            self.parser = parser
            self._trees.clear()

    def mark(self, tree: Tree, place: int) -> None:
        """Bring a hit into view: the node at this place in the pre-order of this text's tree."""
        node, start, end, _ = tree.spans()[place]
        self.match = (plain_label(node.label), start, end)
        self.word = self.board.word_at(start)

    def matched(self, tree: Tree, offset: int) -> set[int]:
        """The hit's place in a tree that starts at this typed token, if it is there."""
        spans = (
            (plain_label(s.node.label), s.start + offset, s.end + offset) for s in tree.spans()
        )
        return set([place for place, span in enumerate(spans) if span == self.match][:1])

    def pages(self) -> list[Page]:
        """The text, cut wherever a sentence ends both as typed and as switched."""
        if (count := len(self.board.typed)) > MAX_TOKENS:
            raise GrandmaError(f"{count:,} tokens are too many; paste up to {MAX_TOKENS:,}.")
        self.corrections.refresh()
        typed = self._side(self.board.typed)
        edited = self._side(self.board.edited)
        total = len(words_of(typed.tree))
        if self.known or total <= _SHOWN_WHOLE:
            return [Page(range(max(1, total)), typed, edited)]
        trees = (typed.tree, typed.parsed, edited.tree, edited.parsed)
        shared = set.intersection(*(set(_ends(tree)) for tree in trees))
        cuts = sorted(shared | {0})
        pages = zip(pairwise(cuts), _cut(typed, cuts), _cut(edited, cuts), strict=True)
        return [Page(range(*words), a, b) for words, a, b in pages]

    def _side(self, tokens: Sequence[Token]) -> Side:
        split = [[token.text for token in tokens]] if self.known else sentences(tokens)
        if missing := [one for one in split if tuple(one) not in self._trees]:
            parsed = self.parser.trees([[one] for one in missing], self.known)
            self._trees |= zip(map(tuple, missing), parsed, strict=True)
        tops = (top for one in split for top in self._trees[tuple(one)].children)
        whole = Tree(ROOT, tuple(tops))
        return Side(self.corrections.applied(whole), split, 0, whole)


def _ends(tree: Tree) -> list[int]:
    """How many words there are up to the end of each of the root's children."""
    return list(accumulate(sum(not is_mark(t) for t in top.tokens()) for top in tree.children))


def _cut(whole: Side, cuts: list[int]) -> list[Side]:
    tops = list(zip(whole.parsed.children, _ends(whole.parsed), strict=True))
    starts = list(accumulate(map(len, whole.sentences), initial=0))
    sides = []
    offset = 0
    for first, last in pairwise(cuts):
        parsed = Tree(ROOT, tuple(top for top, end in tops if first < max(1, end) <= last))
        stop = offset + len(parsed.leaves())
        tree = part_of(whole.tree, offset, stop)
        parts = (
            sentence[max(0, offset - start) : max(0, stop - start)]
            for sentence, start in zip(whole.sentences, starts, strict=False)
        )
        sides.append(Side(tree, [part for part in parts if part], offset, parsed))
        offset = stop
    return sides
